about: EKS would remove the row with the last managed group, and a self-managed group needs it.
source: https://github.com/aws/containers-roadmap/issues/755
world:
  roles: {shared: }
  clusters:
    prod: {auth_mode: CONFIG_MAP, nodegroups: {general: shared}}
  asgs:
    legacy-workers: {cluster: prod, role: shared, size: 3}
change: [delete-nodegroup, prod, general]
expect:
  - {rule: unmapped-node-role, severity: critical, cluster: prod, role: shared, mentions: {affected: [legacy-workers]}}
