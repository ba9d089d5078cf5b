about: The nodes have their entry, and nobody knows who else is in aws-auth.
world:
  roles: {node: }
  clusters:
    prod: {kube: forbidden, nodegroups: {general: node}}
change: [auth-mode, prod, API]
expect:
  - {rule: audit-incomplete, cluster: prod}
