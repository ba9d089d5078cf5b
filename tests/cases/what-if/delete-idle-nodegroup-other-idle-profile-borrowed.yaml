about: The borrowed profile is another idle group's.
world:
  roles: {node: null}
  clusters:
    prod:
      nodegroups:
        a: {role: node, size: 0}
        b: {role: node, size: 0, profile: eks-11111111-2222-3333-4444-555555555555}
  instances:
    k: {cluster: prod, profile: eks-11111111-2222-3333-4444-555555555555}
change: [delete-nodegroup, prod, a]
expect: []
