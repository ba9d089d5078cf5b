about: A pool stack exports its own role, which a second cluster also uses.
world:
  roles: {node: null}
  clusters: {prod: null, dev: null}
  asgs:
    pool: {cluster: prod, role: node}
    other: {cluster: dev, role: node}
  stacks:
    root: null
    pool:
      parent: root
      resources:
        Role: node
        Workers: {id: pool, type: 'AWS::AutoScaling::AutoScalingGroup'}
      exports: {pool-role: '${arn:node}'}
    cp:
      parent: root
      imports: [pool-role]
expect: []
looks_like:
  - rule: node-role-in-shared-stack
    set: {stacks/pool/resources/Workers/id: another-group}
