about: One role runs nodes in two clusters, and its malformed neighbour is not news.
world:
  roles: {node: , eks-undefined-node: }
  clusters:
    blue: {nodegroups: {general: node}}
    green: {auth_mode: API}
  asgs:
    workers: {cluster: green, role: node}
change: [delete-role, node]
expect:
  - {rule: missing-node-role, severity: critical, cluster: blue, role: node}
  - {rule: missing-node-role, severity: critical, cluster: green, mentions: {affected: [workers]}}
