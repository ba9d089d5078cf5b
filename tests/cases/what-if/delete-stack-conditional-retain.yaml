about: The role's DeletionPolicy depends on a condition.
world:
  roles: {node: null}
  clusters:
    prod:
      nodegroups: {a: node}
  stacks:
    iam:
      resources:
        Role: {id: node, deletion_policy: {"Fn::If": [Keep, Retain, Delete]}}
change: [delete-stack, iam]
expect:
- {rule: audit-incomplete, severity: high, mentions: {summary: [DeletionPolicy]}}
