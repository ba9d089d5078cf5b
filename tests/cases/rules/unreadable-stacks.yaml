about: All of CloudFormation is denied, which loses only the stack checks, and a cluster's fault must still be found.
world:
  roles: {node: , pod-exec: fargate}
  clusters:
    sealed: {auth_mode: CONFIG_MAP, nodegroups: {general: node}}
    web: {fargate_profiles: {default: pod-exec}, unmapped: [pod-exec]}
  faults:
    "cloudformation:*": AccessDenied
expect:
  - {rule: audit-incomplete, severity: medium}
  - {rule: unmapped-node-role, severity: critical, cluster: web, role: pod-exec}
