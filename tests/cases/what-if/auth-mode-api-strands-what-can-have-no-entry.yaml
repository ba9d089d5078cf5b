about: A service-linked role, the root user and a whole account can have no entry, so the switch is held back.
world:
  roles:
    node:
    AWSServiceRoleForBatch: {trust: none, policies: [], path: /aws-service-role/batch.amazonaws.com/}
    AWSServiceRoleForEMR: {trust: none, policies: [], path: /aws-service-role/emr-containers.amazonaws.com/}
  clusters:
    prod:
      nodegroups: {general: node}
      access_entries: {node: , AWSServiceRoleForEMR: STANDARD}
      aws_auth:
        mapRoles: |
          - {rolearn: "${flat_arn:AWSServiceRoleForBatch}", username: aws-batch}
          - {rolearn: "${flat_arn:AWSServiceRoleForEMR}", username: emr-containers}
          - {rolearn: "arn:aws:iam::999988887777:role/AWSReservedSSO_Ops_0a0a0a0a0a0a0a0a", username: ops}
        mapUsers: |
          - {userarn: "arn:aws:iam::123456789012:root", username: root}
        mapAccounts: |
          - "444455556666"
change: [auth-mode, prod, API]
expect:
  - {rule: stranded-mapping, severity: medium, role: AWSServiceRoleForBatch}
  - {rule: stranded-mapping, mentions: {summary: [root]}}
  - {rule: stranded-mapping, mentions: {summary: [AWSReservedSSO_Ops], fix: [needs the path]}}
  - {rule: stranded-mapping, subject: "444455556666"}
