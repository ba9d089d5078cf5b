about: Auto Mode runs on its minimal policies in one cluster, and is on with no node role in another.
world:
  roles:
    auto-node: {policies: [AmazonEKSWorkerNodeMinimalPolicy, AmazonEC2ContainerRegistryPullOnly]}
  clusters:
    built-in: {auth_mode: API, auto_role: auto-node}
    custom: {auth_mode: API, auto_mode: true}
  instances:
    general-1: {cluster: built-in, role: auto-node, auto_mode: true}
expect: []
looks_like:
  - rule: wrong-node-identity
    set: {clusters/built-in/access_entries: {auto-node: EC2_LINUX}}
  - rule: missing-node-permissions
    set: {roles/auto-node/policies: [AmazonEKSWorkerNodeMinimalPolicy]}
