about: A row still grants the administrators' group to a role name that anyone may now take.
world:
  roles: {node: }
  deleted_roles: [old-admin]
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {general: node}
      aws_auth:
        mapUsers: |
          - {userarn: "arn:aws:iam::123456789012:user/owner", username: owner, groups: [system:masters]}
        mapRoles: |
          - rolearn: ${flat_arn:node}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - rolearn: ${flat_arn:old-admin}
            username: admin:{{SessionName}}
            groups: [system:masters]
expect:
  - {rule: dangling-mapping, severity: high, cluster: prod, role: old-admin}
