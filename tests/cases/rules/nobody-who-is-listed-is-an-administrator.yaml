about: One admin policy covers a namespace, the auditor is no person, and a node's full rights are nobody's.
world:
  roles: {node: , lead: {trust: none, policies: []}, watcher: lambda}
  clusters:
    prod:
      auth_mode: API
      admin: false
      nodegroups: {general: node}
      access_entries:
        node: {type: EC2, policies: [AmazonEKSClusterAdminPolicy]}
        lead: {type: STANDARD, policies: [AmazonEKSClusterAdminPolicy/shop]}
        watcher: {type: STANDARD, groups: [eks-role-auditor]}
expect:
  - {rule: no-administrator, severity: medium}
  - {rule: privileged-node-role, role: node, mentions: {fix: [first see that one can get in]}}
