about: A group with no instance yet launches from a template whose instance profile does not exist.
source: https://github.com/aws/karpenter-provider-aws/issues/3922
world:
  deleted_profiles: [KarpenterNodeInstanceProfile-prod]
  clusters: {prod: }
  asgs:
    workers: {cluster: prod, profile: KarpenterNodeInstanceProfile-prod, profile_by: name, size: 0}
expect:
  - {rule: missing-node-role, severity: high, cluster: prod, mentions: {summary: [KarpenterNodeInstanceProfile-prod]}}
