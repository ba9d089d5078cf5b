about: One stack rolled back on a bucket, after an older failure on its node role, and another on a function's role.
world:
  roles: {node: , api-handler: lambda}
  clusters:
    prod: {nodegroups: {general: node}}
  stacks:
    platform:
      status: UPDATE_ROLLBACK_COMPLETE
      resources: {NodeRole: node, Logs: {id: logs, type: "AWS::S3::Bucket"}}
      exports: {node-role-arn: "${arn:node}"}
      events:
        - {status: UPDATE_IN_PROGRESS, reason: User Initiated}
        - {status: UPDATE_ROLLBACK_IN_PROGRESS, reason: Export node-role-arn cannot be deleted as it is in use by web}
        - UPDATE_ROLLBACK_COMPLETE
        - {status: UPDATE_IN_PROGRESS, reason: User Initiated}
        - {status: UPDATE_FAILED, resource: Logs, reason: logs-archive already exists}
        - {status: UPDATE_ROLLBACK_IN_PROGRESS, reason: "The following resource(s) failed to update: [Logs]."}
    web: {imports: [node-role-arn]}
    api:
      status: CREATE_FAILED
      resources: {HandlerRole: {id: api-handler, status: CREATE_FAILED, reason: api-handler already exists}}
expect: []
looks_like:
  # Without its beginning, the last operation reaches back to the older failure.
  - rule: stack-blocked-by-role
    replace: {UPDATE_IN_PROGRESS: UPDATE_COMPLETE}
  - rule: stack-blocked-by-role
    set: {roles/api-handler: fargate}
