about: A pattern for node roles leaves a web server and an idiom alone.
world:
  roles: {eks-web-node: , web-server: , dev-null-writer: lambda}
  clusters:
    prod: {nodegroups: {web: eks-web-node}}
config: |
  [[naming]]
  roles = "node"
  pattern = "^eks-"
expect: []
looks_like:
  - rule: role-name-convention
    set: {clusters/prod/nodegroups/web: web-server}
  - rule: malformed-role-name
    replace: {dev-null-writer: dev-undefined-writer}
