about: The role has the standard policies inside a permissions boundary that allows nothing of ECR.
world:
  roles: {node: {boundary: platform-boundary}}
  policies:
    platform-boundary: {Statement: [{Effect: Allow, Action: ["ec2:*", "eks:*", "s3:*"], Resource: "*"}]}
  clusters:
    prod: {auth_mode: API, nodegroups: {general: node}}
expect:
  - rule: missing-node-permissions
    severity: high
    cluster: prod
    role: node
    mentions: {summary: ["ecr:GetAuthorizationToken"]}
