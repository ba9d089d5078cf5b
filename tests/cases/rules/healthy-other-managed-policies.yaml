about: The CNI has its own role, and images are pulled under PullOnly or PowerUser.
source: https://github.com/eksctl-io/eksctl/issues/8768
world:
  roles:
    lean: {policies: [AmazonEKSWorkerNodePolicy, AmazonEC2ContainerRegistryPullOnly]}
    builder: {policies: [AmazonEKSWorkerNodePolicy, AmazonEC2ContainerRegistryPowerUser]}
  clusters:
    prod: {nodegroups: {general: lean, ci: builder}}
expect: []
looks_like:
  - rule: missing-node-permissions
    set: {roles/lean/policies: [AmazonEKSWorkerNodePolicy]}
