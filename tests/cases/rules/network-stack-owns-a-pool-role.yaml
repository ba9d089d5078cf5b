about: With no EKS cluster in sight, kube-aws keeps a pool's role in the network stack, and the pool's stack imports it.
source: https://github.com/kubernetes-retired/kube-aws/issues/1518
world:
  roles:
    kube-Network-1A2B-Pool2IAMRoleWorker-9XK4: {policies: []}
  instance_profiles:
    kube-Pool2-3C4D-IAMInstanceProfileWorker-7QW1: kube-Network-1A2B-Pool2IAMRoleWorker-9XK4
  asgs:
    kube-Pool2-3C4D-Workers-5TY8:
      profile: kube-Pool2-3C4D-IAMInstanceProfileWorker-7QW1
      tags: {kubernetes.io/cluster/kube: owned, "kube-aws:node-pool:name": pool2}
  stacks:
    kube:
    kube-Network-1A2B:
      parent: kube
      resources:
        VPC: {id: "vpc-0a1b2c3d", type: "AWS::EC2::VPC"}
        Pool2IAMRoleWorker: kube-Network-1A2B-Pool2IAMRoleWorker-9XK4
      exports:
        kube-Network-1A2B-VPC: vpc-0a1b2c3d
        kube-Network-1A2B-Pool2IAMRoleWorker: kube-Network-1A2B-Pool2IAMRoleWorker-9XK4
        kube-Network-1A2B-Pool2IAMRoleWorkerArn: ${arn:kube-Network-1A2B-Pool2IAMRoleWorker-9XK4}
    kube-Pool2-3C4D:
      parent: kube
      resources:
        IAMInstanceProfileWorker:
          id: kube-Pool2-3C4D-IAMInstanceProfileWorker-7QW1
          type: AWS::IAM::InstanceProfile
        Workers: {id: "kube-Pool2-3C4D-Workers-5TY8", type: "AWS::AutoScaling::AutoScalingGroup"}
      imports: [kube-Network-1A2B-VPC, kube-Network-1A2B-Pool2IAMRoleWorker]
expect:
  - rule: node-role-in-shared-stack
    severity: medium
    stack: kube-Network-1A2B
    role: kube-Network-1A2B-Pool2IAMRoleWorker-9XK4
    mentions: {affected: [kube-Pool2-3C4D]}
