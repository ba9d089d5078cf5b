about: EKS reports a role problem on a Fargate profile of a cluster whose endpoint is out of reach.
world:
  roles: {pod-exec: fargate}
  clusters:
    prod:
      auth_mode: API
      kube: refused
      fargate_profiles:
        serverless: {role: pod-exec, health: {PodExecutionRoleAlreadyInUse: The role is in use by other nodes.}}
expect:
  - rule: unhealthy-node-group
    severity: high
    cluster: prod
    mentions: {affected: [serverless], summary: [PodExecutionRoleAlreadyInUse]}
