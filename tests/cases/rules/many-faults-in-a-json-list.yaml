about: A ConfigMap that is written as JSON has neighbouring rows to remove, the last one first.
world:
  roles: {node: , lost: }
  deleted_roles: [old-admin, old-ci]
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {a: node, b: lost}
      aws_auth:
        mapUsers: |
          - {userarn: "arn:aws:iam::123456789012:user/owner", username: owner, groups: [system:masters]}
        mapRoles: >-
          [{"rolearn":"${flat_arn:node}","username":"node","groups":["system:masters"]},
          {"rolearn":"${flat_arn:old-ci}","username":"ci","groups":[]},
          {"rolearn":"${flat_arn:old-ci}","username":"ci","groups":[]},
          {"rolearn":"${flat_arn:old-admin}","username":"admin","groups":["system:masters"]}]
expect:
  - {rule: unmapped-node-role, role: lost}
  - {rule: wrong-node-identity, role: node}
  - {rule: dangling-mapping, role: old-admin}
  - {rule: privileged-node-role, role: node}
  - {rule: dangling-mapping, role: old-ci}
