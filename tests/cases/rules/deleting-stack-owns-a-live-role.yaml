about: An old group's stack is being deleted, and the new group runs on the role that it owns.
source: https://github.com/eksctl-io/eksctl/issues/5690
world:
  roles: {ng-old-NodeInstanceRole-1X2Y: }
  clusters:
    prod: {nodegroups: {ng-new: {role: ng-old-NodeInstanceRole-1X2Y, size: 6}}}
  stacks:
    eksctl-prod-nodegroup-ng-old:
      status: DELETE_IN_PROGRESS
      resources: {NodeInstanceRole: ng-old-NodeInstanceRole-1X2Y}
expect:
  - rule: stack-deletes-live-role
    severity: critical
    stack: eksctl-prod-nodegroup-ng-old
    role: ng-old-NodeInstanceRole-1X2Y
    mentions: {affected: [ng-new]}
