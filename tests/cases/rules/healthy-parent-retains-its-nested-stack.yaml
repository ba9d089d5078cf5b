about: The stack that holds the role is nested in one that is being deleted, and is retained.
world:
  roles: {node: }
  clusters:
    prod: {nodegroups: {general: node}}
  stacks:
    root:
      status: DELETE_IN_PROGRESS
      resources: {iam: {deletion_policy: Retain}}
    iam: {parent: root, resources: {Role: node}}
expect: []
looks_like:
  - rule: stack-deletes-live-role
    replace: {Retain: Delete}
