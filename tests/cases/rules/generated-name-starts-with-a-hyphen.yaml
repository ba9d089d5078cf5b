about: Cluster API joined the two halves of a node role's name the wrong way round.
source: https://github.com/kubernetes-sigs/cluster-api-provider-aws/pull/4463
world:
  roles:
    -nodegroup-iam-service-role_prod-pool0: {tags: {kubernetes.io/cluster/prod: owned}}
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {pool0: -nodegroup-iam-service-role_prod-pool0}
expect:
  - rule: malformed-role-name
    severity: low
    role: "-nodegroup-iam-service-role_prod-pool0"
    mentions: {evidence: [prod-pool0_nodegroup-iam-service-role]}
