about: Nearly every row of one ConfigMap is at fault, some are there twice, and comments stand between them.
world:
  roles: {idle: , pathed: {path: /eks/}, twice: , windows: , ci: {trust: none, path: /ci/, policies: []}}
  deleted_roles: [old-admin]
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups:
        a: {role: idle, size: 0}
        b: pathed
        c: twice
        d: {role: windows, ami_type: WINDOWS_CORE_2022_x86_64}
      aws_auth:
        mapUsers: |
          - {userarn: "arn:aws:iam::123456789012:user/owner", username: owner, groups: [system:masters]}
        mapRoles: |
          - rolearn:
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          # Rendered from a list.
          - rolearn:
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - rolearn: ${flat_arn:old-admin}
            username: admin
            groups: [system:masters]
          - rolearn: ${flat_arn:old-admin}
            username: admin
            groups: [system:masters]
          - rolearn: ${flat_arn:twice}
            username: node
            groups: [system:masters, metrics]
          - rolearn: ${flat_arn:twice}
            username: node
            groups: [system:masters, metrics]
          - rolearn: ${arn:pathed}
            username: node
            groups: [system:bootstrappers, system:nodes, metrics, system:masters]
          - rolearn: ${flat_arn:windows}
            username: other
          - rolearn: ${flat_arn:windows}
            username: system:node:{{EC2PrivateDNSName}}
            groups:
            - system:bootstrappers
            - system:nodes
          - rolearn: ${arn:ci}
            username: ci
            groups: [deployers]
          - rolearn: arn:aws:sts::${account}:assumed-role/ci/run
            username: ci
            groups: [viewers]
expect:
  - {rule: unmapped-node-role, role: pathed}
  - {rule: wrong-node-identity, role: twice}
  - {rule: blank-role-arn}
  - {rule: dangling-mapping, role: old-admin}
  - {rule: privileged-node-role, role: twice}
  - {rule: unmapped-node-role, role: idle}
  - {rule: wrong-node-identity, role: windows}
  - {rule: conflicting-mappings, role: windows}
  - {rule: invalid-role-arn}
  - {rule: invalid-role-arn}
  - {rule: invalid-role-arn}
