about: A pair of quotes or backticks in mapUsers or mapAccounts counts as empty.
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
        mapUsers: "``"
        mapAccounts: "''"
expect: []
looks_like:
  - rule: malformed-aws-auth
    set: {clusters/prod/aws_auth/mapUsers: "`"}
