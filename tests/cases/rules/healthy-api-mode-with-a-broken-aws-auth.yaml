about: API mode does not consult aws-auth, however wrong it is.
world:
  roles: {node: }
  clusters:
    prod:
      auth_mode: API
      nodegroups: {general: node}
      aws_auth:
        mapRoles: |
          - rolearn:
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - rolearn: <node-role-arn>
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
expect: []
looks_like:
  - rule: blank-role-arn
    set: {clusters/prod/auth_mode: CONFIG_MAP}
  - rule: invalid-role-arn
    set: {clusters/prod/auth_mode: CONFIG_MAP}
