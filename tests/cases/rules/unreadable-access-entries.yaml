about: One cluster's access entries are denied, and another cluster's fault must still be found.
world:
  roles: {node: , pod-exec: fargate}
  clusters:
    sealed: {auth_mode: API, nodegroups: {general: node}}
    web: {fargate_profiles: {default: pod-exec}, unmapped: [pod-exec]}
  faults:
    "eks:*AccessEntr*": {kind: AccessDenied, match: sealed}
expect:
  - {rule: audit-incomplete, severity: high, cluster: sealed, mentions: {summary: [AccessEntr]}}
  - {rule: unmapped-node-role, severity: critical, cluster: web, role: pod-exec}
