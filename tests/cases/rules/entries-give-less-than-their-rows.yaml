about: Entries that were made for the console override the rows of a role and of a user.
world:
  roles: {node: , on-call: {trust: none, policies: [], path: /people/}, windows-team: {trust: none, policies: []}}
  clusters:
    prod:
      nodegroups: {general: node}
      access_entries:
        node:
        on-call: {type: STANDARD, username: "on-call:{{SessionName}}", policies: [AmazonEKSViewPolicy]}
        windows-team: STANDARD
        arn:aws:iam::123456789012:user/noor: {type: STANDARD, groups: [eks-role-auditor]}
        arn:aws:iam::123456789012:user/ada: {type: STANDARD, groups: [viewers]}
      aws_auth:
        mapRoles: |
          - {rolearn: "${flat_arn:on-call}", username: on-call, groups: [system:masters, pagers]}
          - {rolearn: "${flat_arn:windows-team}", username: windows, groups: ["eks:windows"]}
        mapUsers: |
          - {userarn: "arn:aws:iam::123456789012:user/ada", username: ada, groups: [viewers, deployers]}
          - {userarn: "arn:aws:iam::123456789012:user/noor", username: noor, groups: [system:masters]}
expect:
  - {rule: shadowed-mapping, mentions: {summary: [user/noor, system:masters]}}
  - {rule: shadowed-mapping, severity: medium, role: on-call, mentions: {fix: [pagers, AmazonEKSClusterAdminPolicy]}}
  - {rule: shadowed-mapping, role: windows-team, mentions: {fix: [cannot hold]}}
  - {rule: shadowed-mapping, mentions: {summary: [user/ada, deployers]}}
