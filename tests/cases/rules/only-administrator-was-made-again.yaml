about: The only administrator's role is newer than its entry, so one fix serves both findings.
world:
  roles: {node: , platform: {trust: none, policies: [], path: /people/, created: 3d ago}}
  clusters:
    prod: {auth_mode: API, admin: false, nodegroups: {general: node}, access_entries: {node: , platform: {type: STANDARD, policies: [AmazonEKSClusterAdminPolicy]}}}
expect:
  - {rule: stale-access-entry, severity: medium, role: platform}
  - {rule: no-administrator, severity: medium, mentions: {evidence: [stale], fix: [role/people/platform]}}
