about: Generated names are ugly without being malformed.
world:
  roles:
    capa_9dehreze3f3jnyncuqi3kvt41rd:
    eksctl-production-eu-west-1-nodegr--NodeInstanceRole-1KJ8H7G6F5D:
    general-eks-node-group-20230223101112131400000001:
    nodes.cluster-api-provider-aws.sigs.k8s.io:
    nullable-store-writer: lambda
  clusters:
    prod:
      nodegroups:
        a: capa_9dehreze3f3jnyncuqi3kvt41rd
        b: eksctl-production-eu-west-1-nodegr--NodeInstanceRole-1KJ8H7G6F5D
        c: general-eks-node-group-20230223101112131400000001
        d: nodes.cluster-api-provider-aws.sigs.k8s.io
expect: []
looks_like:
  - rule: malformed-role-name
    replace: {general-eks-node-group: undefined-eks-node-group}
