about: The new mapRoles is known only after apply, which is not the same as empty.
world:
  roles: {node: }
  clusters:
    prod: {auth_mode: CONFIG_MAP, nodegroups: {general: node}}
change: [terraform-plan, plan.json, --cluster, prod]
files:
  plan.json:
    format_version: "1.2"
    terraform_version: 1.9.8
    resource_changes:
      - address: kubernetes_config_map.aws_auth
        mode: managed
        type: kubernetes_config_map
        name: aws_auth
        provider_name: registry.terraform.io/hashicorp/kubernetes
        change:
          actions: [update]
          before:
            id: kube-system/aws-auth
            metadata: [{name: aws-auth, namespace: kube-system}]
            data:
              mapRoles: |
                - rolearn: arn:aws:iam::123456789012:role/node
                  username: system:node:{{EC2PrivateDNSName}}
                  groups: [system:bootstrappers, system:nodes]
          after:
            id: kube-system/aws-auth
            metadata: [{name: aws-auth, namespace: kube-system}]
          after_unknown: {data: true, metadata: [{}]}
expect:
  - {rule: audit-incomplete, severity: high}
