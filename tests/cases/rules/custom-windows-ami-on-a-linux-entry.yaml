about: A custom AMI hides that the group runs Windows, so its access entry has the Linux type.
source: https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3411
world:
  roles: {win: }
  clusters:
    prod:
      auth_mode: API
      nodegroups: {windows: {role: win, ami_type: CUSTOM, windows: true}}
      access_entries: {win: EC2_LINUX}
expect:
  - {rule: wrong-node-identity, severity: high, cluster: prod, role: win, mentions: {summary: [EC2_WINDOWS]}}
