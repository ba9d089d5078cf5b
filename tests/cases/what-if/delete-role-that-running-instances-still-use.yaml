about: The template has moved on, and the instances have not.
world:
  roles: {old: null, new: null}
  instance_profiles: {old: old, new: new}
  clusters:
    prod:
      auth_mode: API
      access_entries: {old: null, new: null}
  asgs:
    workers:
      cluster: prod
      profile: new
      size: 3
      strays: [old, old, old]
change: [delete-role, old]
expect:
- {rule: missing-node-role, severity: critical}
