about: The only row for a role with a path spells the path out, which the authenticator never matches.
source: https://github.com/aws/containers-roadmap/issues/926
world:
  roles: {node: {path: /team/}}
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {general: node}
      aws_auth:
        mapRoles: |
          - rolearn: ${arn:node}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
expect:
  - rule: unmapped-node-role
    severity: critical
    cluster: prod
    role: node
    mentions: {evidence: [role/team/node, "arn:aws:iam::123456789012:role/node"]}
  - {rule: invalid-role-arn, severity: medium, cluster: prod, mentions: {summary: [role/team/node]}}
