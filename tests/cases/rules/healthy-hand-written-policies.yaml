about: Customer policies grant the actions with wildcards, odd letter case, a single statement and a condition.
world:
  roles:
    node:
      policies: [describe]
      inline:
        pull:
          Statement:
            - {Effect: Allow, Action: "ECR:getauthorizationtoken", Resource: "*"}
            - Effect: Allow
              Action: ["ecr:Batch*", "ecr:GetDownloadUrlFor?ayer"]
              Resource: arn:aws:ecr:*:*:repository/*
              Condition: {StringEquals: {"aws:SourceVpc": vpc-0a1b2c3d}}
  policies:
    describe: {Statement: {Effect: Allow, Action: "ec2:Describe*", Resource: "*"}}
  clusters:
    prod: {nodegroups: {general: node}}
expect: []
looks_like:
  - rule: missing-node-permissions
    replace: {"ecr:Batch*": "ecr:BatchCheck*"}
