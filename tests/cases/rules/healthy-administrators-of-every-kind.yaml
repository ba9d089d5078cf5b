about: Each cluster has one way in that no entry of this account's roles shows.
world:
  roles: {node: , platform: {trust: none, policies: []}}
  clusters:
    by-creator: {auth_mode: CONFIG_MAP, nodegroups: {general: node}}
    by-copied-row:
      admin: false
      nodegroups: {general: node}
      aws_auth:
        mapRoles: |
          - {rolearn: "${flat_arn:platform}", username: platform, groups: [system:masters, system:nodes]}
    by-custom-group:
      auth_mode: API
      admin: false
      nodegroups: {general: node}
      access_entries: {node: , platform: {type: STANDARD, groups: [platform-team]}}
    by-other-account:
      auth_mode: API
      admin: false
      nodegroups: {general: node}
      access_entries: {node: , "arn:aws:iam::999988887777:role/fleet": {type: STANDARD, policies: [AmazonEKSClusterAdminPolicy]}}
    by-reader-who-is-more:
      admin: false
      nodegroups: {general: node}
      aws_auth:
        mapRoles: |
          - {rolearn: "${flat_arn:platform}", username: platform, groups: [system:masters, eks-role-auditor]}
    by-user:
      admin: false
      nodegroups: {general: node}
      aws_auth:
        mapUsers: |
          - {userarn: "arn:aws:iam::123456789012:user/staff/ada", username: ada, groups: [system:masters]}
          - {userarn: "arn:aws:iam::123456789012:root", username: root}
          - {userarn: "arn:aws:sts::123456789012:federated-user/guest", username: guest}
          - {userarn: "${flat_arn:platform}", username: platform}
expect: []
looks_like:
  - {rule: no-administrator, set: {clusters/by-creator/auth_mode: API_AND_CONFIG_MAP, clusters/by-creator/admin: false}}
  - {rule: no-administrator, replace: {platform-team: "system:monitoring"}}
  - {rule: invalid-role-arn, replace: {"iam::123456789012:root": "iam:us-east-1:123456789012:root"}}
