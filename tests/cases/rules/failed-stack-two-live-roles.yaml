about: A stack that failed to delete holds two roles that nodes use.
world:
  roles: {a-node: null, b-node: null}
  clusters:
    prod:
      nodegroups: {a: a-node, b: b-node}
  stacks:
    iam:
      status: DELETE_FAILED
      resources:
        RoleA: {id: a-node, status: DELETE_FAILED}
        RoleB: {id: b-node, status: DELETE_FAILED}
expect:
- rule: stack-deletes-live-role
  role: a-node
  mentions: {fix: [RoleB]}
- rule: stack-deletes-live-role
  role: b-node
  mentions: {fix: [RoleA]}
