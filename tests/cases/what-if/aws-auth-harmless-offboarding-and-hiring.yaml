about: One administrator leaves, another comes, and a developer changes teams.
world:
  roles: {node: , owner: {trust: none, policies: []}, deputy: {trust: none, policies: []}, developer: {trust: none, policies: []}, newcomer: {trust: none, policies: []}}
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {general: node}
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:node}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - {rolearn: "${flat_arn:owner}", username: owner, groups: [system:masters]}
          - {rolearn: "${flat_arn:deputy}", username: deputy, groups: [system:masters]}
          - {rolearn: "${flat_arn:developer}", username: developer, groups: [developers]}
change: [aws-auth, prod, aws-auth.yaml]
files:
  aws-auth.yaml: |
    kind: ConfigMap
    metadata: {name: aws-auth, namespace: kube-system}
    data:
      mapRoles: |
        - {rolearn: "arn:aws:iam::123456789012:role/node", username: "system:node:{{EC2PrivateDNSName}}", groups: [system:nodes]}
        - {rolearn: "arn:aws:iam::123456789012:role/owner", username: owner, groups: [system:masters]}
        - {rolearn: "arn:aws:iam::123456789012:role/newcomer", username: newcomer, groups: [system:masters]}
        - {rolearn: "arn:aws:iam::123456789012:role/developer", username: developer, groups: [testers]}
expect: []
