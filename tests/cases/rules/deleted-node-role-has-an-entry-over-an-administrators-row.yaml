about: The old entry will not match the new role, which the row would then make an administrator.
world:
  deleted_roles: [node]
  clusters:
    prod:
      nodegroups: {general: node}
      aws_auth:
        mapRoles: |
          - {rolearn: "${flat_arn:node}", username: node, groups: [system:masters]}
expect:
  - {rule: missing-node-role, role: node, mentions: {fix: ["Take `system:masters` off"]}}
