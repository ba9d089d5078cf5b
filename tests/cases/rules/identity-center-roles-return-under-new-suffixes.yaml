about: A permission set is assigned again, and each cluster still names the role that it had before.
world:
  roles:
    node:
    AWSReservedSSO_Ops_2c2c2c2c2c2c2c2c: {trust: none, policies: [], path: /aws-reserved/sso.amazonaws.com/eu-west-1/}
    AWSReservedSSO_Ops_View_1b1b1b1b1b1b1b1b: {trust: none, policies: [], path: /aws-reserved/sso.amazonaws.com/eu-west-1/}
    # Anyone can make a role of such a name, outside Identity Center's path.
    AWSReservedSSO_Ops_ffffffffffffffff: {trust: none, policies: [], created: 1h ago}
  deleted_roles: [AWSReservedSSO_Ops_0a0a0a0a0a0a0a0a]
  clusters:
    by-entry:
      auth_mode: API
      nodegroups: {general: node}
      access_entries: {node: , AWSReservedSSO_Ops_0a0a0a0a0a0a0a0a: {type: STANDARD, policies: [AmazonEKSClusterAdminPolicy]}}
    by-row:
      auth_mode: CONFIG_MAP
      nodegroups: {general: node}
      aws_auth: &rows
        mapRoles: |
          - rolearn: ${flat_arn:node}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - {rolearn: "${flat_arn:AWSReservedSSO_Ops_0a0a0a0a0a0a0a0a}", username: ops, groups: [system:masters]}
    locked-out: {admin: false, nodegroups: {general: node}, aws_auth: *rows}
expect:
  - {rule: dangling-mapping, severity: low, cluster: by-entry, mentions: {fix: [eu-west-1/AWSReservedSSO_Ops_2c]}}
  - {rule: dangling-mapping, severity: high, cluster: by-row, mentions: {fix: [role/AWSReservedSSO_Ops_2c]}}
  - {rule: dangling-mapping, cluster: locked-out, mentions: {summary: [Ops_2c], fix: [create-access-entry]}}
  - {rule: no-administrator, cluster: locked-out, mentions: {fix: [eu-west-1/AWSReservedSSO_Ops_2c]}}
