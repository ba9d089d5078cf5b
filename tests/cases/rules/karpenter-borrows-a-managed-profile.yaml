about: Karpenter launches nodes under the instance profile that belongs to a managed group.
source: https://stytch.com/blog/stytch-postmortem-2023-02-23
world:
  roles: {node: }
  clusters:
    prod:
      auth_mode: API
      nodegroups: {system: {role: node, profile: eks-7ac2f1d0-55b3-4e0c-9a41-0d6e8b2c3f17}}
  instances:
    default-x7k2p: {cluster: prod, profile: eks-7ac2f1d0-55b3-4e0c-9a41-0d6e8b2c3f17}
expect:
  - rule: shared-node-role
    severity: medium
    cluster: prod
    mentions: {evidence: [eks-7ac2f1d0-55b3-4e0c-9a41-0d6e8b2c3f17]}
