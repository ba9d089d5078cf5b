about: Two deleted roles each have rows that differ, and one of them grants the administrators' group.
world:
  roles: {node: }
  deleted_roles: [old-admin, old-ci]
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
            username: admin
            groups: [viewers]
          - rolearn: ${flat_arn:old-ci}
            username: ci
            groups: [viewers]
          - rolearn: ${flat_arn:old-admin}
            username: admin
            groups: [system:masters]
          - rolearn: ${flat_arn:old-ci}
            username: ci
            groups: [deployers]
expect:
  - {rule: dangling-mapping, severity: high, role: old-admin}
  - {rule: conflicting-mappings, role: old-admin}
  - {rule: conflicting-mappings, role: old-ci}
  - {rule: dangling-mapping, severity: low, role: old-ci}
