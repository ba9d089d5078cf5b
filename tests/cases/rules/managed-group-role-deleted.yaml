about: A running group's role is gone, while its row and its access entry remain.
world:
  deleted_roles: [node]
  clusters:
    prod: {nodegroups: {general: {role: node, size: 5}}}
expect:
  - {rule: missing-node-role, severity: critical, cluster: prod, role: node, mentions: {affected: [general]}}
