about: Only the launch template version in force counts, and a group without a cluster tag is no node source.
world:
  roles: {node: , old-node: , web-server: {policies: []}}
  instance_profiles: {old: old-node}
  clusters:
    prod: {auth_mode: CONFIG_MAP, unmapped: [old-node]}
  asgs:
    latest: {cluster: prod, role: node, version: $Latest, other_versions: [old]}
    default: {cluster: prod, role: node, version: $Default, other_versions: [old]}
    pinned: {cluster: prod, role: node, version: 2, other_versions: [old, old]}
    website: {role: web-server}
expect: []
looks_like:
  # The version in force is the one with the old profile.
  - rule: unmapped-node-role
    set: {asgs/latest: {cluster: prod, profile: old, other_versions: [node]}}
  - rule: unmapped-node-role
    set: {asgs/website/tags: {kubernetes.io/cluster/prod: owned}}
