about: All of IAM is denied, which must not make a role look deleted or hide what aws-auth shows.
world:
  roles: {node: }
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {general: node}
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:node}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - rolearn:
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
  faults: {"iam:*": AccessDenied}
expect:
  - {rule: audit-incomplete, severity: high, subject: "iam:GetRole"}
  - {rule: audit-incomplete, severity: medium, subject: "iam:GetAccountAuthorizationDetails"}
  - {rule: audit-incomplete, severity: medium, subject: "iam:GetInstanceProfile"}
  - {rule: audit-incomplete, severity: medium, subject: "iam:ListInstanceProfiles"}
  - {rule: blank-role-arn, severity: high, cluster: prod}
