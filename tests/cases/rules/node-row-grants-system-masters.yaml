about: Someone added the administrators' group to the node row to make an error go away.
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
            groups: [system:bootstrappers, system:nodes, system:masters]
expect:
  - {rule: privileged-node-role, severity: high, cluster: prod, role: node, mentions: {summary: ["system:masters"]}}
