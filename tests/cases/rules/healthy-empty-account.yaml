about: An account with no cluster has nothing to report.
world:
  roles: {api-handler: lambda}
expect: []
looks_like:
  - rule: audit-incomplete
    set: {faults: {"eks:ListClusters": AccessDenied}}
