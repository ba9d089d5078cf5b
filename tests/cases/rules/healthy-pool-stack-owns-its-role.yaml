about: After the kube-aws fix, the pool's stack owns and exports its own role and imports only the network.
source: https://github.com/kubernetes-retired/kube-aws/issues/1518
world:
  roles:
    kube-Pool2-3C4D-IAMRoleWorker-9XK4: {policies: []}
  instance_profiles:
    kube-Pool2-3C4D-IAMInstanceProfileWorker-7QW1: kube-Pool2-3C4D-IAMRoleWorker-9XK4
  asgs:
    kube-Pool2-3C4D-Workers-5TY8:
      profile: kube-Pool2-3C4D-IAMInstanceProfileWorker-7QW1
      tags: {kubernetes.io/cluster/kube: owned, "kube-aws:node-pool:name": pool2}
  stacks:
    kube:
      exports: {kube-NodePoolPool2WorkerIAMRoleArn: "${arn:kube-Pool2-3C4D-IAMRoleWorker-9XK4}"}
    kube-Network-1A2B:
      parent: kube
      resources: {VPC: {id: "vpc-0a1b2c3d", type: "AWS::EC2::VPC"}}
      exports: {kube-Network-1A2B-VPC: vpc-0a1b2c3d}
    kube-Pool2-3C4D:
      parent: kube
      resources:
        IAMRoleWorker: kube-Pool2-3C4D-IAMRoleWorker-9XK4
        IAMInstanceProfileWorker:
          id: kube-Pool2-3C4D-IAMInstanceProfileWorker-7QW1
          type: AWS::IAM::InstanceProfile
        Workers: {id: "kube-Pool2-3C4D-Workers-5TY8", type: "AWS::AutoScaling::AutoScalingGroup"}
      exports: {kube-Pool2-3C4D-WorkerIAMRoleArn: "${arn:kube-Pool2-3C4D-IAMRoleWorker-9XK4}"}
      imports: [kube-Network-1A2B-VPC]
expect: []
looks_like:
  # The pool's group moves out of the stack that owns the role, and a sibling imports the role.
  - rule: node-role-in-shared-stack
    set:
      stacks/kube-Pool2-3C4D/resources/Workers/id: another-group
      stacks/kube-Network-1A2B/imports: [kube-Pool2-3C4D-WorkerIAMRoleArn]
