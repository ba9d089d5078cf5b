about: Replacing the attachments detached every policy from a mapped node role.
source: https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3696
world:
  roles: {node: {policies: []}}
  clusters:
    prod: {nodegroups: {general: node}}
expect:
  - rule: missing-node-permissions
    severity: high
    cluster: prod
    role: node
    mentions: {summary: ["ecr:BatchGetImage", "ec2:DescribeInstances"]}
