about: One override of a mixed instances policy launches from a template with another role.
world:
  roles: {node: , arm-node: }
  instance_profiles: {arm: arm-node}
  clusters:
    prod: {unmapped: [arm-node]}
  asgs:
    spot: {cluster: prod, role: node, via: mixed, overrides: [arm], size: 2}
expect:
  - {rule: unmapped-node-role, severity: critical, cluster: prod, role: arm-node, mentions: {affected: [spot]}}
