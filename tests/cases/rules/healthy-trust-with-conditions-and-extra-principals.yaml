about: Fargate's trust is narrowed to the cluster and also names EKS, and a node role names both spellings of EC2.
world:
  roles:
    node:
      trust:
        Statement:
          - Effect: Allow
            Principal: {Service: [ec2.amazonaws.com.cn, ec2.amazonaws.com]}
            Action: sts:AssumeRole
    pod-exec:
      trust:
        Statement:
          Effect: Allow
          Principal: {Service: [eks.amazonaws.com, eks-fargate-pods.amazonaws.com]}
          Action: ["sts:AssumeRole"]
          Condition: {ArnLike: {"aws:SourceArn": "arn:aws:eks:us-east-1:${account}:fargateprofile/prod/*"}}
      policies: [AmazonEKSFargatePodExecutionRolePolicy]
  clusters:
    prod: {nodegroups: {general: node}, fargate_profiles: {default: pod-exec}}
expect: []
looks_like:
  - rule: wrong-trust-policy
    replace: {fargateprofile/prod/: fargateprofile/staging/}
