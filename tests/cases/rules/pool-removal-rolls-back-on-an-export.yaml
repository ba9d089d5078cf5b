about: Removing a kube-aws pool rolled back, and only the stack's events say that the role's export was in use.
source: https://github.com/kubernetes-retired/kube-aws/issues/1518
world:
  roles: {kube-Pool2IAMRoleWorker-9XK4: {policies: []}}
  asgs:
    kube-Pool2-Workers: {role: kube-Pool2IAMRoleWorker-9XK4, tags: {kubernetes.io/cluster/kube: owned}}
  stacks:
    kube: UPDATE_ROLLBACK_COMPLETE
    kube-Network-1A2B:
      parent: kube
      status: UPDATE_ROLLBACK_COMPLETE
      resources:
        VPC: {id: "vpc-0a1b2c3d", type: "AWS::EC2::VPC"}
        Pool2IAMRoleWorker: kube-Pool2IAMRoleWorker-9XK4
      exports: {kube-Network-1A2B-Pool2IAMRoleWorker: kube-Pool2IAMRoleWorker-9XK4}
      events:
        - CREATE_COMPLETE
        - {status: UPDATE_IN_PROGRESS, reason: User Initiated}
        - status: UPDATE_ROLLBACK_IN_PROGRESS
          reason: Export kube-Network-1A2B-Pool2IAMRoleWorker cannot be deleted as it is in use by kube-Pool2-3C4D
        - UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS
    kube-Pool2-3C4D:
      parent: kube
      resources: {Workers: {id: "kube-Pool2-Workers", type: "AWS::AutoScaling::AutoScalingGroup"}}
      imports: [kube-Network-1A2B-Pool2IAMRoleWorker]
expect:
  - {rule: stack-blocked-by-role, severity: high, stack: kube-Network-1A2B, mentions: {summary: [kube-Pool2-3C4D]}}
  - {rule: node-role-in-shared-stack, severity: medium, stack: kube-Network-1A2B, role: kube-Pool2IAMRoleWorker-9XK4}
