about: The plan destroys and recreates a node role under the same name, and leaves its access entry alone.
source: https://github.com/terraform-aws-modules/terraform-aws-eks/issues/3329
world:
  roles: {node: }
  clusters:
    prod: {auth_mode: API, nodegroups: {general: node}}
change: [terraform-plan, plan.json]
files:
  plan.json:
    format_version: "1.2"
    terraform_version: 1.9.8
    resource_changes:
      - address: aws_iam_role.node
        mode: managed
        type: aws_iam_role
        name: node
        provider_name: registry.terraform.io/hashicorp/aws
        action_reason: replace_by_request
        change:
          actions: [delete, create]
          before:
            id: node
            name: node
            path: /
            arn: arn:aws:iam::123456789012:role/node
            assume_role_policy: &trust >-
              {"Statement":[{"Action":"sts:AssumeRole","Effect":"Allow",
              "Principal":{"Service":"ec2.amazonaws.com"}}],"Version":"2012-10-17"}
          after: {name: node, path: /, assume_role_policy: *trust}
          after_unknown: {arn: true, create_date: true, id: true, unique_id: true}
expect:
  - {rule: stale-access-entry, severity: critical, cluster: prod, role: node}
  # The provider has taken the old role out of the group's instance profile.
  - {rule: missing-node-role, severity: critical, cluster: prod, role: node}
  # The plan attaches no policy to the new role.
  - {rule: missing-node-permissions, severity: high, cluster: prod, role: node}
