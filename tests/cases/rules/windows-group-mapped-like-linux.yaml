about: A Windows group's row lacks the group that its kube-proxy needs.
source: https://github.com/aws/containers-roadmap/issues/1977
world:
  roles: {win: }
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups: {windows: {role: win, ami_type: WINDOWS_CORE_2022_x86_64}}
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:win}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
expect:
  - rule: wrong-node-identity
    severity: high
    cluster: prod
    role: win
    mentions: {summary: ["eks:kube-proxy-windows"]}
