about: After the module's fix, the rows of the managed, self-managed and Fargate roles each hold an ARN.
source: https://github.com/terraform-aws-modules/terraform-aws-eks/pull/1912
world:
  roles: {custom: , workers: , pod-exec: fargate, admin: {trust: none, policies: []}}
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {general: {role: custom, size: 3}}
      fargate_profiles: {default: pod-exec}
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:custom}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - rolearn: ${flat_arn:workers}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - rolearn: ${flat_arn:pod-exec}
            username: system:node:{{SessionName}}
            groups: [system:bootstrappers, system:nodes, system:node-proxier]
          - rolearn: ${flat_arn:admin}
            username: viewer:{{SessionName}}
            groups: [viewers]
  asgs:
    self-managed: {cluster: prod, role: workers}
expect: []
looks_like:
  - rule: blank-role-arn
    replace: {"${flat_arn:custom}": ""}
  - rule: unmapped-node-role
    replace: {"${flat_arn:workers}": ""}
