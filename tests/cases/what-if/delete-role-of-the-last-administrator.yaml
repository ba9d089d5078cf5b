about: The role runs no nodes. It is one administrator of two in one cluster, and the only one in the other.
world:
  roles: {node: , owner: {trust: none, policies: []}}
  clusters:
    prod: {auth_mode: API, admin: false, nodegroups: {general: node}, access_entries: {node: , owner: {type: STANDARD, policies: [AmazonEKSClusterAdminPolicy]}}}
    staging: {auth_mode: API, nodegroups: {general: node}, access_entries: {node: , owner: {type: STANDARD, policies: [AmazonEKSClusterAdminPolicy]}}}
change: [delete-role, owner]
expect:
  - {rule: no-administrator, severity: high, cluster: prod, mentions: {evidence: [does not exist]}}
  - {rule: dangling-mapping, cluster: prod}
  - {rule: dangling-mapping, cluster: staging}
