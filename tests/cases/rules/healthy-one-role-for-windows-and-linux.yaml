about: A Windows identity also serves Linux nodes, as a row and as an access entry.
world:
  roles: {shared: }
  clusters:
    legacy:
      auth_mode: CONFIG_MAP
      nodegroups: {linux: shared, windows: {role: shared, ami_type: WINDOWS_FULL_2022_x86_64}}
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:shared}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes, eks:kube-proxy-windows]
    modern:
      auth_mode: API
      nodegroups: {linux: shared, windows: {role: shared, ami_type: WINDOWS_FULL_2022_x86_64}}
      access_entries: {shared: EC2_WINDOWS}
expect: []
looks_like:
  - rule: wrong-node-identity
    set: {clusters/modern/access_entries/shared: EC2_LINUX}
  - rule: wrong-node-identity
    replace: {", eks:kube-proxy-windows": ""}
