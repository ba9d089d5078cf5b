about: Entries exist for a deleted group's role, an unfamiliar type, another account's role and an administrator.
world:
  roles: {node: , former-node: , hyperpod: {trust: none, policies: []}, admin: {trust: none, policies: []}}
  clusters:
    prod:
      auth_mode: API
      nodegroups: {general: node}
      access_entries:
        node:
        former-node:
        hyperpod: HYPERPOD_LINUX
        admin: {type: STANDARD, policies: [AmazonEKSClusterAdminPolicy]}
        arn:aws:iam::999988887777:role/deployer: STANDARD
expect: []
looks_like:
  - rule: dangling-mapping
    replace: {"arn:aws:iam::999988887777:role/deployer": deployer}
    set: {deleted_roles: [deployer]}
  - rule: privileged-node-role
    set: {clusters/prod/nodegroups/general: admin}
