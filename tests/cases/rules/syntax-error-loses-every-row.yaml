about: A badly indented row for a person makes mapRoles unreadable, and EKS notices.
source: https://github.com/aws/containers-roadmap/issues/1287
world:
  roles: {node: , admin: {trust: none, policies: []}}
  clusters:
    prod:
      auth_mode: CONFIG_MAP
      nodegroups:
        general:
          role: node
          status: DEGRADED
          health: {AccessDenied: The aws-auth ConfigMap in your cluster is invalid.}
      aws_auth:
        mapRoles: |
          - rolearn: ${flat_arn:node}
            username: system:node:{{EC2PrivateDNSName}}
            groups: [system:bootstrappers, system:nodes]
          - rolearn: ${arn:admin}
              username: admin
expect:
  - {rule: malformed-aws-auth, severity: critical, cluster: prod}
  - {rule: unmapped-node-role, severity: critical, cluster: prod, role: node}
  - rule: unhealthy-node-group
    severity: high
    cluster: prod
    mentions: {affected: [general], summary: [AccessDenied]}
