about: Creating the role again may be the only way in, so its row must stay until there is another.
world:
  roles: {node: }
  deleted_roles: [platform]
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {general: node}
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:node}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - {rolearn: "${flat_arn:platform}", username: platform, groups: [system:masters]}
expect:
  - {rule: dangling-mapping, severity: high, role: platform, mentions: {fix: [Keep the row]}}
