about: A hand edit turns the node row's key into one that the authenticator ignores.
source: https://github.com/kubernetes-sigs/aws-iam-authenticator/pull/607
world:
  roles: {node: }
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {general: node}
      aws_auth:
        mapRoles: |
          - rolarn: ${arn:node}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
expect:
  - {rule: unmapped-node-role, severity: critical, cluster: prod, role: node, mentions: {evidence: [rolarn]}}
  - {rule: malformed-aws-auth, severity: medium, cluster: prod, mentions: {summary: [rolarn]}}
