about: aws-auth matches by name, so a role that was made again is still mapped.
world:
  roles: {node: {created: 2h ago}}
  clusters:
    prod: {auth_mode: CONFIG_MAP, nodegroups: {general: node}}
expect: []
looks_like:
  - rule: stale-access-entry
    set: {clusters/prod/auth_mode: API}
