about: The role was taken out of the instance profile of a kOps group.
world:
  instance_profiles: {nodes.shop.k8s.local: }
  asgs:
    nodes-a: {profile: nodes.shop.k8s.local, size: 2, tags: {kubernetes.io/cluster/shop.k8s.local: owned}}
expect:
  - {rule: missing-node-role, severity: critical, mentions: {summary: [nodes.shop.k8s.local], affected: [nodes-a]}}
