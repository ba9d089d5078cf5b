about: Each Terraform run replaces the row that EKS wrote with nothing, and two groups share the role.
source: https://github.com/terraform-aws-modules/terraform-aws-eks/issues/624
world:
  roles: {node: }
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {general: {role: node, size: 4}, batch: {role: node, size: 0}}
      aws_auth: {mapRoles: "\n\n"}
expect:
  - {rule: unmapped-node-role, severity: critical, cluster: prod, role: node, mentions: {affected: [general, batch]}}
