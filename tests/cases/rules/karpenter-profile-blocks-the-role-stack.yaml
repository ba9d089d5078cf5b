about: A stack failed to delete its role, because Karpenter's own profile holds it and a node still runs.
source: https://github.com/awslabs/eksdemo/issues/148
world:
  roles: {KarpenterNodeRole-prod: }
  instance_profiles: {prod_1526385052746: KarpenterNodeRole-prod}
  clusters: {prod: }
  instances:
    default-x7k2p: {cluster: prod, profile: prod_1526385052746}
  stacks:
    karpenter-prod:
      status: DELETE_FAILED
      reason: "The following resource(s) failed to delete: [KarpenterNodeRole]."
      resources:
        KarpenterNodeRole:
          id: KarpenterNodeRole-prod
          status: DELETE_FAILED
          reason: Cannot delete entity, must remove roles from instance profile first.
expect:
  - {rule: stack-deletes-live-role, severity: critical, stack: karpenter-prod, role: KarpenterNodeRole-prod}
  - rule: stack-blocked-by-role
    severity: high
    stack: karpenter-prod
    role: KarpenterNodeRole-prod
    mentions: {summary: [prod_1526385052746]}
