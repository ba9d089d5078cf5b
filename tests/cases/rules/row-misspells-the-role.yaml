about: The row names a role that is one letter off.
world:
  roles: {prod-node: null}
  deleted_roles: [prod-nodes]
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {a: prod-node}
      aws_auth:
        mapRoles: |
          - rolearn: arn:aws:iam::${account}:role/prod-nodes
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
expect:
- {rule: unmapped-node-role, severity: critical, mentions: {location: [perhaps a typo]}}
- {rule: dangling-mapping}
