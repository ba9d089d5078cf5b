about: People run the cluster from a tagged instance, so no command takes its rights away.
world:
  roles: {node: , bastion: }
  clusters:
    prod:
      admin: false
      nodegroups: {general: node}
      access_entries: {node: }
      aws_auth:
        mapRoles: |
          - {rolearn: "${flat_arn:bastion}", username: bastion, groups: [system:masters]}
  instances:
    jump: {cluster: prod, role: bastion, karpenter: false}
expect:
  - {rule: privileged-node-role, severity: low, role: bastion, mentions: {fix: [last way in]}}
  - {rule: wrong-node-identity, severity: low, role: bastion}
