about: One user's ARN has a region, one row holds a session, and one was never rendered.
world:
  roles: {node: , staff: {trust: none, policies: []}}
  clusters:
    prod:
      nodegroups: {general: node}
      aws_auth:
        mapUsers: |
          - {userarn: "arn:aws:iam:us-east-1:123456789012:user/team/ada", username: ada, groups: [viewers]}
          - {userarn: "arn:aws:sts::123456789012:assumed-role/staff/noor", username: noor, groups: [viewers]}
          - {userarn: "<reviewer>", username: reviewer, groups: [viewers]}
expect:
  - {rule: invalid-role-arn, mentions: {summary: [holds a region], fix: ["arn:aws:iam::123456789012:user/team/ada"]}}
  - {rule: invalid-role-arn, mentions: {summary: [STS session]}}
  - {rule: invalid-role-arn, mentions: {summary: [placeholder]}}
