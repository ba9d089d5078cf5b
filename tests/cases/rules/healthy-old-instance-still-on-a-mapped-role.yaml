about: During a roll, one instance still runs under the former role, which is still mapped.
world:
  roles: {new: , old: }
  instance_profiles: {old: old}
  clusters:
    prod: {access_entries: {new: , old: }}
  asgs:
    workers: {cluster: prod, role: new, size: 2, strays: [old]}
expect: []
looks_like:
  - rule: unexpected-instance-role
    set: {clusters/prod/access_entries: {new: }}
