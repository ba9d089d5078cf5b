about: Cluster API lost a node group's role name and created the role again under the new template.
source: https://github.com/kubernetes-sigs/cluster-api-provider-aws/pull/4463
world:
  roles:
    -nodegroup-iam-service-role_prod-pool0: {tags: {kubernetes.io/cluster/prod: owned}}
    prod-pool0_nodegroup-iam-service-role: {tags: {kubernetes.io/cluster/prod: owned}}
  clusters:
    prod: {nodegroups: {pool0: -nodegroup-iam-service-role_prod-pool0}}
expect:
  - rule: duplicate-generated-role
    severity: low
    mentions: {summary: ["-nodegroup-iam-service-role_prod-pool0", prod-pool0_nodegroup-iam-service-role]}
  - {rule: malformed-role-name, severity: low, role: "-nodegroup-iam-service-role_prod-pool0"}
