about: The workers' role trusts only the cluster's OIDC provider.
source: https://github.com/eksctl-io/eksctl/issues/3290
world:
  roles:
    workers:
      trust:
        Statement:
          - Effect: Allow
            Principal: {Federated: "arn:aws:iam::${account}:oidc-provider/oidc.eks.us-east-1.amazonaws.com/id/A1B2"}
            Action: sts:AssumeRoleWithWebIdentity
  clusters: {prod: }
  asgs:
    self-managed: {cluster: prod, role: workers}
expect:
  - rule: wrong-trust-policy
    severity: critical
    cluster: prod
    role: workers
    mentions: {summary: [ec2.amazonaws.com]}
