about: A module makes no entry for the cluster's creator, and nobody adds one for anyone else.
world:
  roles: {node: }
  clusters:
    prod: {admin: false, nodegroups: {general: node}}
expect:
  - {rule: no-administrator, severity: medium, cluster: prod, mentions: {fix: [runs these commands]}}
