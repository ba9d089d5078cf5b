about: A kOps group carries the same kind of tag, and needs neither a mapping nor EKS's policies.
world:
  roles: {node: , nodes.prod.k8s.local: {policies: []}}
  clusters:
    prod: {nodegroups: {general: node}}
  asgs:
    kops-nodes: {role: nodes.prod.k8s.local, tags: {kubernetes.io/cluster/prod.k8s.local: owned}}
expect: []
looks_like:
  - rule: unmapped-node-role
    replace: {cluster/prod.k8s.local: cluster/prod}
  - rule: missing-node-permissions
    replace: {cluster/prod.k8s.local: cluster/prod}
