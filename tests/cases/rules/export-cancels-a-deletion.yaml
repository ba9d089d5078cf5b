about: The stack keeps its old status, and only the reason says that the deletion was refused.
world:
  roles: {node: }
  clusters:
    prod: {nodegroups: {general: node}}
  stacks:
    iam:
      reason: Delete canceled. Cannot delete export node-arn as it is in use by nodes.
      resources: {Role: node}
      exports: {node-arn: "${arn:node}"}
    nodes: {imports: [node-arn]}
expect:
  - {rule: stack-blocked-by-role, severity: high, stack: iam, role: node, mentions: {summary: [nodes]}}
