about: The row holds the ARN of the instance profile instead of the role inside it.
source: https://github.com/terraform-aws-modules/terraform-aws-eks/pull/1912
world:
  roles: {workers: }
  instance_profiles: {workers-profile: workers}
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      aws_auth:
        mapRoles: |
          - rolearn: ${profile_arn:workers-profile}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
  asgs:
    self-managed: {cluster: prod, profile: workers-profile}
expect:
  - rule: unmapped-node-role
    severity: critical
    cluster: prod
    role: workers
    mentions: {evidence: [instance-profile/workers-profile]}
  - {rule: invalid-role-arn, severity: medium, cluster: prod, mentions: {summary: [instance-profile/workers-profile]}}
