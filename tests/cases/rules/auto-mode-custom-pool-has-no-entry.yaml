about: With only custom pools, EKS makes no access entry for the role that Auto Mode's instances use.
source: https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3241
world:
  roles:
    auto-node: {policies: [AmazonEKSWorkerNodeMinimalPolicy, AmazonEC2ContainerRegistryPullOnly]}
  clusters:
    prod: {auth_mode: API, auto_mode: true, unmapped: [auto-node]}
  instances:
    custom-1: {cluster: prod, role: auto-node, auto_mode: true}
expect:
  - {rule: unmapped-node-role, severity: critical, cluster: prod, role: auto-node, mentions: {affected: [auto-mode]}}
