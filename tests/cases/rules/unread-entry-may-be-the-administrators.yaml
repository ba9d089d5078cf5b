about: Only an IAM user's entry cannot be read, which the first release never read, so it is unchecked.
world:
  roles: {node: }
  clusters:
    prod: {auth_mode: API, nodegroups: {general: node}}
  faults: {"eks:ListAssociatedAccessPolicies": AccessDenied}
expect: []
unchecked: {prod: [access]}
