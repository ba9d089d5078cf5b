about: The node role's row could not register a node, but its access entry is what counts.
world:
  roles: {node: }
  clusters:
    prod:
      nodegroups: {general: node}
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:node}
            username: viewer:{{SessionName}}
            groups: [viewers]
expect: []
looks_like:
  - rule: wrong-node-identity
    set: {clusters/prod/access_entries: {}}
