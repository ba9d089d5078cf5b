about: Three clusters, one in each mode, with a fault for most kinds of source and most of the calls that find them.
world:
  roles:
    node:
    lost-node:
    workers: none
    classic: {policies: [AmazonEKSWorkerNodePolicy]}
    pod-exec: fargate
    karpenter-node: {created: 1d ago}
    auto-node:
    -nodegroup-iam-service-role_modern-pool0:
    admin: {trust: none, policies: []}
  deleted_roles: [old-admin, vanished]
  clusters:
    legacy:
      auth_mode: CONFIG_MAP
      nodegroups: {a: node, b: node, c: lost-node}
      fargate_profiles: {default: pod-exec, jobs: pod-exec}
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:node}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - rolearn:
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - rolearn: ${flat_arn:classic}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - rolearn: ${flat_arn:admin}
            username: admin:{{SessionName}}
            groups: [system:masters]
          - rolearn: ${flat_arn:old-admin}
            username: admin:{{SessionName}}
            groups: [system:masters]
    dual:
      nodegroups: {a: node, z: vanished}
    modern:
      auth_mode: API
      auto_role: auto-node
      nodegroups: {pool0: -nodegroup-iam-service-role_modern-pool0}
      access_entries:
        -nodegroup-iam-service-role_modern-pool0:
        karpenter-node:
        auto-node: {type: EC2, policies: [AmazonEKSAutoNodePolicy, AmazonEKSClusterAdminPolicy]}
  asgs:
    classic: {cluster: legacy, role: classic, via: launch_configuration}
    workers: {cluster: dual, role: workers, size: 2}
  instances:
    default-a: {cluster: modern, role: karpenter-node}
    default-b: {cluster: modern, role: karpenter-node}
  stacks:
    app:
    node-iam:
      status: DELETE_IN_PROGRESS
      resources: {Admin: admin, Workers: workers}
expect:
  - {rule: unmapped-node-role, severity: critical, cluster: legacy, role: lost-node}
  - {rule: unmapped-node-role, severity: critical, cluster: legacy, role: pod-exec, mentions: {affected: [jobs]}}
  - {rule: blank-role-arn, severity: high, cluster: legacy}
  - {rule: dangling-mapping, severity: high, cluster: legacy, role: old-admin}
  - {rule: missing-node-permissions, severity: high, cluster: legacy, role: classic}
  - {rule: missing-node-role, severity: critical, cluster: dual, role: vanished}
  - {rule: wrong-trust-policy, severity: critical, cluster: dual, role: workers}
  - {rule: stack-deletes-live-role, severity: critical, stack: node-iam, role: workers}
  - {rule: stale-access-entry, severity: critical, cluster: modern, role: karpenter-node}
  - {rule: privileged-node-role, severity: high, cluster: modern, role: auto-node}
  - {rule: malformed-role-name, severity: low, role: "-nodegroup-iam-service-role_modern-pool0"}
