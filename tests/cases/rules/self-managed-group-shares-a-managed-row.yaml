about: Deleting the managed group would take away the row that a self-managed group also needs.
source: https://github.com/aws/containers-roadmap/issues/755
world:
  roles: {shared: }
  clusters:
    prod: {auth_mode: CONFIG_MAP, nodegroups: {general: shared}}
  asgs:
    legacy-workers: {cluster: prod, role: shared}
expect:
  - {rule: shared-node-role, severity: medium, cluster: prod, role: shared, mentions: {affected: [legacy-workers]}}
