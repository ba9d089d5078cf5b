about: A configuration is written for a role and an entry that were made by hand, and nobody imports them.
world:
  roles: {node: }
  clusters:
    prod: {auth_mode: API, nodegroups: {general: node}}
change: [terraform-plan, plan.json]
files:
  plan.json:
    format_version: "1.2"
    resource_changes:
      - address: aws_iam_role.node
        mode: managed
        type: aws_iam_role
        change:
          actions: [create]
          after: {name: Node, assume_role_policy: '{"Statement": []}'}
      - address: aws_eks_access_entry.node
        mode: managed
        type: aws_eks_access_entry
        change:
          actions: [create]
          after: {cluster_name: prod, principal_arn: "arn:aws:iam::123456789012:role/node", type: STANDARD}
expect:
  - {rule: change-will-fail, severity: medium, role: Node}
  - {rule: change-will-fail, severity: medium, cluster: prod, role: node}
