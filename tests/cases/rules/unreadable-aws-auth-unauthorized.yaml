about: One cluster answers 401, as it would with aws-auth wiped, and another cluster's fault must still be found.
source: https://github.com/pulumi/pulumi-eks/issues/918
world:
  roles: {node: , pod-exec: fargate}
  clusters:
    sealed: {auth_mode: CONFIG_MAP, kube: unauthorized, nodegroups: {general: node}}
    web: {fargate_profiles: {default: pod-exec}, unmapped: [pod-exec]}
expect:
  - {rule: audit-incomplete, severity: high, cluster: sealed, mentions: {summary: [aws-auth]}}
  - {rule: unmapped-node-role, severity: critical, cluster: web, role: pod-exec}
