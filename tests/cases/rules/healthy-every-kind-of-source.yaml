about: Three clusters, one in each mode, with every kind of source, policy and stack in order.
world:
  roles:
    node: {path: /eks/}
    windows-node:
    workers: {boundary: guard}
    classic:
      policies: [describe]
      inline: {pull: {Statement: [{Effect: Allow, Action: "ecr:*", Resource: "*"}]}}
    pod-exec: fargate
    karpenter-node:
    auto-node: {policies: [AmazonEKSWorkerNodeMinimalPolicy, AmazonEC2ContainerRegistryPullOnly]}
    hybrid-node:
      trust: {Statement: [{Effect: Allow, Principal: {Service: ssm.amazonaws.com}, Action: "sts:AssumeRole"}]}
    admin: {trust: none, policies: []}
  policies:
    describe: {Statement: [{Effect: Allow, Action: "ec2:Describe*", Resource: "*"}]}
    guard: {Statement: [{Effect: Allow, NotAction: "iam:*", Resource: "*"}]}
  clusters:
    legacy:
      auth_mode: CONFIG_MAP
      nodegroups: {general: node, windows: {role: windows-node, ami_type: WINDOWS_CORE_2022_x86_64}}
      fargate_profiles: {default: pod-exec}
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:node}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - rolearn: ${flat_arn:windows-node}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes, eks:kube-proxy-windows]
          - rolearn: ${flat_arn:pod-exec}
            username: system:node:{{SessionName}}
            groups: [system:bootstrappers, system:nodes, system:node-proxier]
          - rolearn: ${flat_arn:classic}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - rolearn: ${flat_arn:admin}
            username: admin:{{SessionName}}
            groups: [system:masters]
    dual:
      nodegroups: {general: node}
      access_entries: {node: }
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:workers}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
    modern:
      auth_mode: API
      auto_role: auto-node
      access_entries:
        auto-node: EC2
        karpenter-node:
        hybrid-node: HYBRID_LINUX
        admin: {type: STANDARD, policies: [AmazonEKSClusterAdminPolicy]}
  asgs:
    classic: {cluster: legacy, role: classic, via: launch_configuration}
    workers: {cluster: dual, role: workers, via: mixed, size: 2}
  instances:
    default-a: {cluster: modern, role: karpenter-node}
    general-1: {cluster: modern, role: auto-node, auto_mode: true}
    by-hand: {cluster: dual, role: workers, karpenter: false}
  stacks:
    platform:
    platform-Pool-A1:
      parent: platform
      resources: {Role: workers, Workers: {id: "workers", type: "AWS::AutoScaling::AutoScalingGroup"}}
      exports: {pool-role-arn: "${arn:workers}"}
    platform-Monitoring-B2: {parent: platform, imports: [pool-role-arn]}
    old-iam:
      status: DELETE_IN_PROGRESS
      resources: {NodeRole: {id: node, deletion_policy: Retain}}
expect: []
looks_like:
  - rule: missing-node-role
    set: {instance_profiles: {workers: }}
  - rule: unmapped-node-role
    set: {clusters/dual/access_entries: {}}
