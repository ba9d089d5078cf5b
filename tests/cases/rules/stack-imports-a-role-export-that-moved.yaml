about: After a pool's role moved, the control plane's stack still imports the former export and cannot be created.
source: https://github.com/kubernetes-retired/kube-aws/issues/1777
world:
  stacks:
    kube-Controlplane-5E6F:
      status: ROLLBACK_COMPLETE
      tags: {kubernetes.io/cluster/kube: owned}
      events:
        - {status: CREATE_IN_PROGRESS, reason: User Initiated}
        - status: ROLLBACK_IN_PROGRESS
          reason: No export named kube-Network-1A2B-Pool1IAMRoleWorkerArn found. Rollback requested by user.
expect:
  - rule: stack-blocked-by-role
    severity: high
    stack: kube-Controlplane-5E6F
    mentions: {summary: [kube-Network-1A2B-Pool1IAMRoleWorkerArn]}
