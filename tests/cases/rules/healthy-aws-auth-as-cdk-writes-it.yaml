about: All three keys hold one-line JSON.
world:
  roles: {node: , admin: {trust: none, policies: []}}
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {general: node}
      aws_auth:
        mapRoles: >-
          [{"rolearn":"${arn:admin}","username":"${arn:admin}","groups":["system:masters"]},
          {"rolearn":"${arn:node}","username":"system:node:{{EC2PrivateDNSName}}",
          "groups":["system:bootstrappers","system:nodes"]}]
        mapUsers: "[]"
        mapAccounts: "[]"
expect: []
looks_like:
  - rule: malformed-aws-auth
    set: {clusters/prod/aws_auth/mapUsers: "["}
  - rule: privileged-node-role
    replace: {"system:bootstrappers": "system:masters"}
