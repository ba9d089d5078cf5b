about: A stack of its own owns the roles, and another top-level stack imports one.
world:
  roles: {node: , admin: {trust: none, policies: []}}
  clusters:
    prod: {nodegroups: {general: node}}
  stacks:
    iam:
      resources: {NodeRole: node, AdminRole: admin}
      exports: {node-role-arn: "${arn:node}"}
    nodes:
      resources: {Group: {id: "prod/general", type: "AWS::EKS::Nodegroup"}}
      imports: [node-role-arn]
expect: []
looks_like:
  - rule: node-role-in-shared-stack
    set: {stacks/root: {}, stacks/iam/parent: root, stacks/nodes/parent: root}
