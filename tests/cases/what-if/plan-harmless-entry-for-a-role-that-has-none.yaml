about: A role for nodes that are yet to come gets its first access entry.
world:
  roles: {node: , batch: }
  clusters:
    prod: {auth_mode: API, nodegroups: {general: node}, access_entries: {node: }}
change: [terraform-plan, plan.json]
files:
  plan.json:
    format_version: "1.2"
    resource_changes:
      - address: aws_eks_access_entry.batch
        mode: managed
        type: aws_eks_access_entry
        change:
          actions: [create]
          after: {cluster_name: prod, principal_arn: "arn:aws:iam::123456789012:role/batch", type: EC2_LINUX}
expect: []
looks_like:
  - {rule: change-will-fail, set: {clusters/prod/access_entries/batch: EC2_LINUX}}
