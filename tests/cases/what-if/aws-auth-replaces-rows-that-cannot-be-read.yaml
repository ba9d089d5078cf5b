about: Nobody knows who is in the present aws-auth, so it is unchecked who would lose access.
world:
  roles: {node: }
  clusters:
    prod: {admin: false, kube: forbidden, nodegroups: {general: node}}
change: [aws-auth, prod, aws-auth.yaml]
files:
  aws-auth.yaml: |
    kind: ConfigMap
    metadata: {name: aws-auth, namespace: kube-system}
    data:
      mapRoles: |
        - {rolearn: "arn:aws:iam::123456789012:role/node", username: "system:node:{{EC2PrivateDNSName}}", groups: [system:nodes]}
expect: []
unchecked: {prod: [access]}
