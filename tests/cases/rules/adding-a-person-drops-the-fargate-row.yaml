about: Mapping a human role overwrites the row that EKS added for a Fargate profile.
source: https://github.com/aws/aws-cdk/issues/7981
world:
  roles: {pod-exec: fargate, admin: {trust: none, policies: []}}
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      fargate_profiles: {serverless: pod-exec}
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:admin}
            username: admin:{{SessionName}}
            groups: [system:masters]
expect:
  - rule: unmapped-node-role
    severity: critical
    cluster: prod
    role: pod-exec
    mentions: {affected: [serverless, fargate-profile]}
