about: The old group's stack owns the role that the new group runs on.
source: https://github.com/eksctl-io/eksctl/issues/5690
world:
  roles: {node: }
  clusters:
    prod: {nodegroups: {ng-old: node, ng-new: node}}
  stacks:
    eksctl-prod-nodegroup-ng-old:
      resources: {NodeInstanceRole: node, ManagedNodeGroup: {id: "prod/ng-old", type: "AWS::EKS::Nodegroup"}}
change: [delete-stack, eksctl-prod-nodegroup-ng-old]
expect:
  - {rule: missing-node-role, severity: critical, role: node, mentions: {affected: [ng-new]}}
