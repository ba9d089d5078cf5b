about: A stack that is being deleted keeps the role that a group still uses.
world:
  roles: {node: }
  clusters:
    prod: {nodegroups: {general: node}}
  stacks:
    node-iam:
      status: DELETE_IN_PROGRESS
      resources: {NodeRole: {id: node, deletion_policy: Retain}}
expect: []
looks_like:
  - rule: stack-deletes-live-role
    replace: {Retain: Delete}
