about: An EC2 role's username is the session name, and a person's row uses the other templates.
world:
  roles: {node: , developer: {trust: none, policies: []}}
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {general: node}
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:node}
            username: system:node:{{SessionName}}
            groups: [system:bootstrappers, system:nodes]
          - rolearn: ${arn:developer}
            username: dev:{{AccountID}}:{{SessionNameRaw}}:{{AccessKeyID}}
            groups: ["team-{{AccountID}}"]
expect: []
looks_like:
  - rule: wrong-node-identity
    replace: {"system:node:{{SessionName}}": "node:{{SessionName}}"}
