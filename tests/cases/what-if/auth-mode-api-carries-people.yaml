about: Each row becomes the nearest entry that EKS takes. Of two rows for one role, the last counts.
world:
  roles:
    node:
    owner: {trust: none, policies: [], path: /people/}
    developer: {trust: none, policies: []}
    tester: {trust: none, policies: []}
    watcher: lambda
  deleted_roles: [contractor]
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {general: node}
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:node}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - {rolearn: "${flat_arn:owner}", username: first, groups: [viewers]}
          - {rolearn: "${flat_arn:owner}", username: "owner:{{SessionName}}", groups: [system:masters, auditors]}
          - {rolearn: "${flat_arn:developer}", username: "{{SessionName}}", groups: [developers, system:monitoring]}
          - {rolearn: "${flat_arn:tester}", username: "{{AccountID}}:{{SessionNameRaw}}", groups: ["team-{{SessionName}}"]}
          - {rolearn: "${flat_arn:watcher}", username: watcher, groups: [eks-role-auditor]}
          - {rolearn: "${flat_arn:contractor}", username: contractor, groups: [developers]}
        mapUsers: |
          - {userarn: "arn:aws:iam::123456789012:user/staff/ada", username: "arn:aws:iam::123456789012:user/staff/ada"}
change: [auth-mode, prod, API]
expect:
  - {rule: no-administrator, severity: high, mentions: {evidence: [mode ignores]}}
  - {rule: stranded-mapping, role: owner, mentions: {fix: [role/people/owner, '["auditors"]', "owner:{{SessionName}}"]}}
  - {rule: stranded-mapping, role: developer, mentions: {fix: [no colon, "loses `system:monitoring`"]}}
  - {rule: stranded-mapping, role: tester, mentions: {fix: ["123456789012:{{SessionNameRaw}}"]}}
  - {rule: stranded-mapping, mentions: {summary: [user/staff/ada]}}
