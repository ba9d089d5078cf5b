about: Two roles get in only by their rows, behind stale entries, and a switch to `API` would lock both out.
world:
  roles: {node: {created: 2h ago}, ci: {trust: none, policies: [], created: 2h ago}}
  clusters:
    prod:
      nodegroups: {general: node}
      access_entries: {node: EC2_LINUX, ci: STANDARD}
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:node}
            username: system:node:{{SessionName}}
            groups: [system:bootstrappers, system:nodes]
          - rolearn: ${flat_arn:ci}
            username: ci
            groups: [deployers]
change: [auth-mode, prod, API]
expect:
  - {rule: stale-access-entry, severity: critical, role: node, mentions: {fix: ["type `EC2`"]}}
  - {rule: stranded-mapping, severity: medium, role: ci, mentions: {fix: [delete-access-entry]}}
