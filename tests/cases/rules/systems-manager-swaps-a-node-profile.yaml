about: Systems Manager replaced the profile on one running node of a managed group.
source: https://github.com/eksctl-io/eksctl/issues/2573
world:
  roles: {node: , AmazonSSMRoleForInstancesQuickSetup: {policies: [AmazonSSMManagedInstanceCore]}}
  instance_profiles: {AmazonSSMRoleForInstancesQuickSetup: AmazonSSMRoleForInstancesQuickSetup}
  clusters:
    prod:
      nodegroups: {general: {role: node, size: 3, strays: [AmazonSSMRoleForInstancesQuickSetup]}}
expect:
  - rule: unexpected-instance-role
    severity: high
    cluster: prod
    mentions: {summary: [AmazonSSMRoleForInstancesQuickSetup], affected: [general]}
