about: Halfway through a migration, each entry gives as much as the row under it.
world:
  roles: {node: , platform: {trust: none, policies: []}, release: {trust: none, policies: []}}
  clusters:
    prod:
      nodegroups: {general: node}
      access_entries: {node: , platform: {type: STANDARD, policies: [AmazonEKSClusterAdminPolicy]}, release: {type: STANDARD, groups: [viewers, deployers]}}
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:node}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - {rolearn: "${flat_arn:platform}", username: platform, groups: [system:masters]}
          - {rolearn: "${flat_arn:release}", username: release, groups: [deployers]}
expect: []
looks_like:
  - {rule: shadowed-mapping, replace: {AmazonEKSClusterAdminPolicy: AmazonEKSAdminPolicy}}
  - {rule: shadowed-mapping, set: {clusters/prod/access_entries/release/groups: [viewers]}}
