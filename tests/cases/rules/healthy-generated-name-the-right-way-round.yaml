about: After Cluster API's fix, the role's name starts with the cluster and the node group.
source: https://github.com/kubernetes-sigs/cluster-api-provider-aws/pull/4463
world:
  roles:
    prod-pool0_nodegroup-iam-service-role: {tags: {kubernetes.io/cluster/prod: owned}}
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {pool0: prod-pool0_nodegroup-iam-service-role}
expect: []
looks_like:
  - rule: malformed-role-name
    replace: {prod-pool0_nodegroup-iam-service-role: "-nodegroup-iam-service-role_prod-pool0"}
  - rule: duplicate-generated-role
    set: {roles/-nodegroup-iam-service-role_prod-pool0: ec2}
