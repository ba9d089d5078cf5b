about: A node group's stack is being deleted together with the only group that uses its role.
world:
  roles: {old-node: }
  clusters:
    prod: {nodegroups: {old: old-node}}
  stacks:
    eksctl-prod-nodegroup-old:
      status: DELETE_IN_PROGRESS
      resources: {NodeInstanceRole: old-node, ManagedNodeGroup: {id: "prod/old", type: "AWS::EKS::Nodegroup"}}
expect: []
looks_like:
  - rule: stack-deletes-live-role
    set: {clusters/prod/nodegroups/new: old-node}
