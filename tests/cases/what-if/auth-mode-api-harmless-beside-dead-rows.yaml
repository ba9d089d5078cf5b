about: The row that works has an entry, and the other keeps its role's path and so admits nobody.
world:
  roles: {node: , developer: {trust: none, policies: []}, tester: {trust: none, policies: [], path: /qa/}}
  clusters:
    prod:
      nodegroups: {general: node}
      access_entries: {node: , developer: {type: STANDARD, groups: [developers]}}
      aws_auth:
        mapRoles: |
          - {rolearn: "${flat_arn:developer}", username: developer, groups: [developers]}
          - {rolearn: "${arn:tester}", username: tester, groups: [testers]}
change: [auth-mode, prod, API]
expect: []
looks_like:
  - {rule: stranded-mapping, set: {roles/tester/path: /}}
