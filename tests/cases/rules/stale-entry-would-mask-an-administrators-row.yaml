about: An administrator gets in by a row, which a new entry with fewer rights would win over.
world:
  roles: {ops: {trust: none, created: 2h ago}}
  clusters:
    prod:
      access_entries: {ops: {type: STANDARD, policies: [AmazonEKSViewPolicy]}}
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:ops}
            username: ops
            groups: [system:masters]
expect:
  - {rule: stale-access-entry, severity: medium, role: ops, mentions: {fix: [leave the role to its row]}}
