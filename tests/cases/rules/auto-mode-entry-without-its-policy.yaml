about: The Auto Mode role's entry has the right type and no access policy.
world:
  roles:
    auto-node: {policies: [AmazonEKSWorkerNodeMinimalPolicy, AmazonEC2ContainerRegistryPullOnly]}
  clusters:
    prod: {auth_mode: API, auto_role: auto-node, access_entries: {auto-node: {type: EC2, policies: []}}}
  instances:
    general-1: {cluster: prod, role: auto-node, auto_mode: true}
expect:
  - rule: wrong-node-identity
    severity: critical
    cluster: prod
    role: auto-node
    mentions: {summary: [AmazonEKSAutoNodePolicy]}
