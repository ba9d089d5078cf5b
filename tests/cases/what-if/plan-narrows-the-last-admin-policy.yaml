about: The only administrator keeps the policy for some namespaces, which are not known until apply.
world:
  roles: {node: , owner: {trust: none, policies: []}}
  clusters:
    prod:
      auth_mode: API
      admin: false
      nodegroups: {general: node}
      access_entries: {node: , owner: {type: STANDARD, policies: [AmazonEKSClusterAdminPolicy]}}
change: [terraform-plan, plan.json]
files:
  plan.json:
    format_version: "1.2"
    resource_changes:
      - address: aws_eks_access_policy_association.owner
        mode: managed
        type: aws_eks_access_policy_association
        change:
          actions: [delete, create]
          before:
            cluster_name: prod
            principal_arn: arn:aws:iam::123456789012:role/owner
            policy_arn: arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy
            access_scope: [{type: cluster}]
          after:
            cluster_name: prod
            principal_arn: arn:aws:iam::123456789012:role/owner
            policy_arn: arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy
            access_scope: [{type: namespace}]
          after_unknown: {access_scope: [{namespaces: true}]}
expect:
  - {rule: no-administrator, severity: high, mentions: {evidence: [without the admin policy]}}
