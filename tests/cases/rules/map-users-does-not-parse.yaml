about: A broken mapUsers is read apart from mapRoles, so the nodes stay mapped.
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
        mapUsers: |
          - userarn: arn:aws:iam::${account}:user/ana
            username: "ana
expect:
  - {rule: malformed-aws-auth, severity: high, cluster: prod, mentions: {summary: [mapUsers]}}
