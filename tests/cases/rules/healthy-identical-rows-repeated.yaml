about: Several managed groups share a role, and eksctl added a copy of the row for each.
world:
  roles: {node: }
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {a: node, b: node, c: node}
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:node}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - rolearn: ${flat_arn:node}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - rolearn: ${flat_arn:node}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
expect: []
looks_like:
  - rule: conflicting-mappings
    replace: {"nodes]\n- rolearn": "nodes, extra]\n- rolearn"}
  - rule: shared-node-role
    set: {asgs/own: {cluster: prod, role: node}}
