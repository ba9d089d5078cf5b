about: A row that matches an Identity Center permission set needs no rolearn.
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
          - sso: {permissionSetName: ViewOnlyAccess, accountID: "${account}", partition: aws}
            username: viewer:{{SessionName}}
            groups: [viewers]
expect: []
looks_like:
  - rule: blank-role-arn
    replace: {'sso: {permissionSetName: ViewOnlyAccess, accountID: "${account}", partition: aws}': "rolearn:"}
