about: Old roles of other systems have node in their names.
world:
  roles:
    eks-prod-node: null
    jenkins-node:
      policies: []
      created: 400d ago
    elasticsearch-data-nodes:
      policies: []
      created: 400d ago
  clusters:
    prod:
      nodegroups: {a: eks-prod-node}
expect: []
config: |
  [[naming]]
  roles = "node"
  pattern = "^eks-[a-z0-9-]+-node$"
looks_like:
  - rule: role-name-convention
    set: {roles/jenkins-node/created: 1d ago}
