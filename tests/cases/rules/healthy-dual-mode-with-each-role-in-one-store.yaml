about: One role has only an access entry and the other has only a row.
world:
  roles: {node: , workers: }
  clusters:
    prod:
      nodegroups: {general: node}
      access_entries: {node: }
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:workers}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
  asgs:
    self-managed: {cluster: prod, role: workers}
expect: []
looks_like:
  - rule: unmapped-node-role
    set: {clusters/prod/auth_mode: API}
