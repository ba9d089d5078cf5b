about: The row spells the role's name in lower case, and the comparison ignores case.
world:
  roles: {ProdNodeRole: }
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {general: ProdNodeRole}
      aws_auth:
        mapRoles: |
          - rolearn: arn:aws:iam::123456789012:role/prodnoderole
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
expect: []
looks_like:
  - rule: unmapped-node-role
    replace: {role/prodnoderole: role/prod-node-role}
