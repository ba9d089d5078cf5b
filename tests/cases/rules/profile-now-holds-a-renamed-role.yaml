about: The workers' profile moved to a new role while aws-auth kept the old one.
source: https://github.com/terraform-aws-modules/terraform-aws-eks/issues/610
world:
  roles: {node-old: , node-new: }
  instance_profiles: {workers: node-new}
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:node-old}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
  asgs:
    workers-a: {cluster: prod, profile: workers, via: launch_configuration, profile_by: name, size: 2}
expect:
  - rule: unmapped-node-role
    severity: critical
    cluster: prod
    role: node-new
    mentions: {affected: [workers-a, self-managed-group]}
