about: The launch template names no instance profile.
world:
  clusters: {prod: }
  asgs:
    workers: {cluster: prod}
expect:
  - {rule: missing-node-role, severity: critical, cluster: prod, mentions: {affected: [workers]}}
