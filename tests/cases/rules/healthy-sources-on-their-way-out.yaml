about: Sources that are being deleted, stopped or terminated need no mapping.
world:
  roles: {node: , leaving: , pod-exec: fargate}
  clusters:
    prod:
      nodegroups: {general: node, old: {role: leaving, status: DELETING}}
      fargate_profiles: {old: {role: pod-exec, status: DELETING}}
      unmapped: [leaving, pod-exec]
  asgs:
    retired: {cluster: prod, role: leaving, deleting: true, size: 0}
  instances:
    paused: {cluster: prod, role: leaving, state: stopped}
    ending: {cluster: prod, role: leaving, state: shutting-down}
expect: []
looks_like:
  - rule: unmapped-node-role
    replace: {DELETING: ACTIVE}
  - rule: unmapped-node-role
    set: {asgs/retired/deleting: false}
  - rule: unmapped-node-role
    set: {instances/paused/state: running}
