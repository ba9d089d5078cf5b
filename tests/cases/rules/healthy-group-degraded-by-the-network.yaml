about: EKS reports trouble that has nothing to do with identity.
world:
  roles: {node: }
  clusters:
    prod:
      nodegroups:
        general: {role: node, status: DEGRADED, health: {NodeCreationFailure: Instances failed to join.}}
expect: []
looks_like:
  - rule: unhealthy-node-group
    replace: {NodeCreationFailure: AccessDenied}
