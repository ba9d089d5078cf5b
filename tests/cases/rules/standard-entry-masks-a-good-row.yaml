about: Karpenter's role was registered as an ordinary principal, and that entry wins over its correct row.
source: https://github.com/aws/karpenter-provider-aws/issues/7558
world:
  roles: {karpenter-node: }
  clusters:
    prod:
      access_entries: {karpenter-node: {type: STANDARD, groups: [nodes]}}
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:karpenter-node}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
  instances:
    default-x7k2p: {cluster: prod, role: karpenter-node}
expect:
  - rule: wrong-node-identity
    severity: critical
    cluster: prod
    role: karpenter-node
    mentions: {summary: [STANDARD, EC2_LINUX]}
