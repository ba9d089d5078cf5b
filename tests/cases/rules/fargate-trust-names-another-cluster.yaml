about: The trust policy was copied with the other cluster's source ARN in it.
world:
  roles:
    pod-exec:
      trust:
        Statement:
          Effect: Allow
          Principal: {Service: eks-fargate-pods.amazonaws.com}
          Action: sts:AssumeRole
          Condition: {ArnLike: {"aws:SourceArn": "arn:aws:eks:us-east-1:${account}:fargateprofile/staging/*"}}
  clusters:
    prod: {fargate_profiles: {default: pod-exec}}
expect:
  - {rule: wrong-trust-policy, severity: critical, role: pod-exec, mentions: {evidence: [fargateprofile/staging]}}
