about: A guard rail denies all of ECR.
world:
  roles:
    node:
      inline: {guard: {Statement: {Effect: Deny, Action: "ecr:*", Resource: "*"}}}
  clusters:
    prod: {nodegroups: {general: node}}
expect:
  - {rule: missing-node-permissions, severity: high, role: node, mentions: {evidence: [guard]}}
