about: A Terraform module outputs an empty ARN for a role that the user brought, so the node row has no rolearn.
source: https://github.com/terraform-aws-modules/terraform-aws-eks/pull/1912
world:
  roles: {custom: , admin: {trust: none, policies: []}}
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {general: {role: custom, size: 3}}
      aws_auth:
        mapRoles: |
          - rolearn:
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - rolearn: ${flat_arn:admin}
            username: viewer:{{SessionName}}
            groups: [viewers]
expect:
  - rule: unmapped-node-role
    severity: critical
    cluster: prod
    role: custom
    mentions: {affected: [general], evidence: [rolearn]}
  - {rule: blank-role-arn, severity: high, cluster: prod}
