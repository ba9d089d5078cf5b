about: A new node entry's principal is known only after apply.
world:
  roles: {node: null}
  clusters:
    prod:
      access_entries: {}
  asgs:
    w: {cluster: prod, role: node}
change: [terraform-plan, plan.json]
files:
  plan.json:
    format_version: '1.2'
    resource_changes:
    - address: aws_eks_cluster.x
      mode: managed
      type: aws_eks_cluster
      name: x
      change:
        actions: [update]
        before:
          name: prod
          access_config:
          - {authentication_mode: API_AND_CONFIG_MAP}
        after:
          name: prod
          access_config:
          - {authentication_mode: API}
        after_unknown: {}
    - address: aws_eks_access_entry.new
      mode: managed
      type: aws_eks_access_entry
      name: new
      change:
        actions: [create]
        before: null
        after: {cluster_name: prod, type: EC2_LINUX}
        after_unknown: {principal_arn: true}
expect:
- {rule: audit-incomplete}
