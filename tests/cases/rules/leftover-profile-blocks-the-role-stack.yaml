about: Karpenter and its cluster are gone, and its profile still holds the role.
world:
  roles: {KarpenterNodeRole-old: }
  instance_profiles: 
    old_123: {role: KarpenterNodeRole-old, path: /karpenter/us-east-1/old/1/}
  stacks:
    karpenter:
      status: DELETE_FAILED
      resources:
        Role:
          id: KarpenterNodeRole-old
          status: DELETE_FAILED
          reason: Cannot delete entity, must remove roles from instance profile first.
expect:
  - {rule: stack-blocked-by-role, severity: high, stack: karpenter, mentions: {summary: [old_123]}}
