about: The row without the path authenticates, and the one with it is EKS's own.
source: https://github.com/terraform-aws-modules/terraform-aws-eks/issues/1786
world:
  roles: {node: {path: /iam/path/}}
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {general: node}
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:node}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - rolearn: ${arn:node}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
expect: []
looks_like:
  - rule: invalid-role-arn
    replace: {"${flat_arn:node}": "${arn:node}"}
