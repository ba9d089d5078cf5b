about: Karpenter uses a managed group's role through its own profile, and an access entry outlives the group.
world:
  roles: {node: }
  instance_profiles:
    prod_1526385052746: {role: node, path: /karpenter/us-east-1/prod/6f1c2a9e/}
  clusters:
    prod: {nodegroups: {system: node}}
  instances:
    default-x7k2p: {cluster: prod, profile: prod_1526385052746}
expect: []
looks_like:
  - rule: shared-node-role
    set: {clusters/prod/auth_mode: CONFIG_MAP}
