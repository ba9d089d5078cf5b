# `make generate` writes the lines between BEGIN and END, from src/tests/generated. Edit the rest by hand.
AWSTemplateFormatVersion: "2010-09-09"
Description: Forwards a region's events to eks-role-auditor and, in another account than its own, lets it read

Parameters:
  AuditorAccount:
    Type: String
    AllowedPattern: ^[0-9]{12}$
  AuditorRegion:
    Type: String
  AuditorName:
    Type: String
    Default: eks-role-auditor
    Description: The name of the auditor's stack
  MemberRoleName:
    Type: String
    Default: eks-role-auditor-member

Conditions:
  InOtherAccount: !Not [!Equals [!Ref AWS::AccountId, !Ref AuditorAccount]]
  # The auditor's own stack has the rules for its account and region.
  Forwards: !Or [!Condition InOtherAccount, !Not [!Equals [!Ref AWS::Region, !Ref AuditorRegion]]]
  # Roles are global, so it is made once, in the region that every account needs for IAM's events.
  HasRole: !And
    - !Condition InOtherAccount
    - !Or
      - !Equals [!Ref AWS::Region, us-east-1]
      - !Equals [!Ref AWS::Region, us-gov-west-1]
      - !Equals [!Ref AWS::Region, cn-north-1]
      - !Equals [!Ref AWS::Region, eusc-de-east-1]

Resources:
  MemberRole:
    Type: AWS::IAM::Role
    Condition: HasRole
    Properties:
      RoleName: !Ref MemberRoleName
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {AWS: !Sub "arn:${AWS::Partition}:iam::${AuditorAccount}:root"}
            Action: sts:AssumeRole
            # By name, so that it still holds after the auditor's role is made again.
            Condition:
              ArnEquals:
                aws:PrincipalArn: !Sub arn:${AWS::Partition}:iam::${AuditorAccount}:role/${AuditorName}-${AuditorRegion}
      Policies:
        - PolicyName: audit
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Sid: Read
                Effect: Allow
                Resource: "*"
                # BEGIN make generate: Read actions
                Action:
                  - autoscaling:DescribeAutoScalingGroups
                  - autoscaling:DescribeLaunchConfigurations
                  - autoscaling:DescribeScalingActivities
                  - cloudformation:DescribeStackEvents
                  - cloudformation:DescribeStacks
                  - cloudformation:GetTemplate
                  - cloudformation:ListImports
                  - cloudformation:ListStackResources
                  - cloudformation:ListStacks
                  - ec2:DescribeInstances
                  - ec2:DescribeLaunchTemplateVersions
                  - ec2:DescribeRegions
                  - eks:DescribeAccessEntry
                  - eks:DescribeCluster
                  - eks:DescribeFargateProfile
                  - eks:DescribeNodegroup
                  - eks:DescribePodIdentityAssociation
                  - eks:ListAccessEntries
                  - eks:ListAssociatedAccessPolicies
                  - eks:ListClusters
                  - eks:ListFargateProfiles
                  - eks:ListNodegroups
                  - eks:ListPodIdentityAssociations
                  - iam:GetAccountAuthorizationDetails
                  - iam:GetInstanceProfile
                  - iam:GetOpenIDConnectProvider
                  - iam:GetPolicy
                  - iam:GetPolicyVersion
                  - iam:GetRole
                  - iam:GetRolePolicy
                  - iam:ListAttachedRolePolicies
                  - iam:ListInstanceProfiles
                  - iam:ListInstanceProfilesForRole
                  - iam:ListRolePolicies
                  - iam:ListRoles
                # END make generate
              - Sid: ReadCniAddon
                Effect: Allow
                Resource: !Sub arn:${AWS::Partition}:eks:*:${AWS::AccountId}:addon/*/vpc-cni/*
                # BEGIN make generate: ReadCniAddon actions
                Action: eks:DescribeAddon
                # END make generate

  ForwarderRole:
    Type: AWS::IAM::Role
    Condition: Forwards
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: forward
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: events:PutEvents
                Resource: !Sub "arn:${AWS::Partition}:events:${AuditorRegion}:${AuditorAccount}:event-bus/${AuditorName}"

  CallRule:
    Type: AWS::Events::Rule
    Condition: Forwards
    Properties:
      Description: API calls that can change a node's identity
      # BEGIN make generate: calls pattern
      EventPattern:
        detail:
          eventName:
            - AcquireRole
            - AddClientIDToOpenIDConnectProvider
            - AddRoleToInstanceProfile
            - AssociateAccessPolicy
            - AttachRolePolicy
            - CreateAccessEntry
            - CreateAutoScalingGroup
            - CreateCluster
            - CreateFargateProfile
            - CreateInstanceProfile
            - CreateNodegroup
            - CreateOpenIDConnectProvider
            - CreateOrUpdateTags
            - CreatePodIdentityAssociation
            - CreatePolicyVersion
            - CreateRole
            - DeleteAccessEntry
            - DeleteAutoScalingGroup
            - DeleteCluster
            - DeleteFargateProfile
            - DeleteInstanceProfile
            - DeleteNodegroup
            - DeleteOpenIDConnectProvider
            - DeletePodIdentityAssociation
            - DeleteRole
            - DeleteRolePermissionsBoundary
            - DeleteRolePolicy
            - DeleteStack
            - DeleteTags
            - DetachRolePolicy
            - DisassociateAccessPolicy
            - ExecuteChangeSet
            - PutRolePermissionsBoundary
            - PutRolePolicy
            - RemoveClientIDFromOpenIDConnectProvider
            - RemoveRoleFromInstanceProfile
            - SetDefaultPolicyVersion
            - SetDesiredCapacity
            - TagRole
            - UntagRole
            - UpdateAccessEntry
            - UpdateAssumeRolePolicy
            - UpdateAutoScalingGroup
            - UpdateClusterConfig
            - UpdateNodegroupConfig
            - UpdateNodegroupVersion
            - UpdatePodIdentityAssociation
            - UpdateStack
        detail-type:
          - AWS API Call via CloudTrail
        source:
          - aws.autoscaling
          - aws.cloudformation
          - aws.eks
          - aws.iam
      # END make generate
      Targets:
        - Id: auditor
          Arn: !Sub "arn:${AWS::Partition}:events:${AuditorRegion}:${AuditorAccount}:event-bus/${AuditorName}"
          RoleArn: !GetAtt ForwarderRole.Arn

  AddonRule:
    Type: AWS::Events::Rule
    Condition: Forwards
    Properties:
      Description: API calls that change the VPC CNI's add-on
      # BEGIN make generate: addon pattern
      EventPattern:
        detail:
          eventName:
            - CreateAddon
            - DeleteAddon
            - UpdateAddon
          requestParameters:
            addonName:
              - vpc-cni
        detail-type:
          - AWS API Call via CloudTrail
        source:
          - aws.eks
      # END make generate
      Targets:
        - Id: auditor
          Arn: !Sub "arn:${AWS::Partition}:events:${AuditorRegion}:${AuditorAccount}:event-bus/${AuditorName}"
          RoleArn: !GetAtt ForwarderRole.Arn

  LaunchRule:
    Type: AWS::Events::Rule
    Condition: Forwards
    Properties:
      Description: Launches that failed; these events need no trail
      # BEGIN make generate: launches pattern
      EventPattern:
        detail-type:
          - EC2 Instance Launch Unsuccessful
        source:
          - aws.autoscaling
      # END make generate
      Targets:
        - Id: auditor
          Arn: !Sub "arn:${AWS::Partition}:events:${AuditorRegion}:${AuditorAccount}:event-bus/${AuditorName}"
          RoleArn: !GetAtt ForwarderRole.Arn

  StackRule:
    Type: AWS::Events::Rule
    Condition: Forwards
    Properties:
      Description: Stacks that change status; these events need no trail
      # BEGIN make generate: stacks pattern
      EventPattern:
        detail-type:
          - CloudFormation Stack Status Change
        source:
          - aws.cloudformation
      # END make generate
      Targets:
        - Id: auditor
          Arn: !Sub "arn:${AWS::Partition}:events:${AuditorRegion}:${AuditorAccount}:event-bus/${AuditorName}"
          RoleArn: !GetAtt ForwarderRole.Arn

  StackRoleRule:
    Type: AWS::Events::Rule
    Condition: Forwards
    Properties:
      Description: Roles and instance profiles that a stack has changed
      # BEGIN make generate: stack-roles pattern
      EventPattern:
        detail:
          resource-type:
            - AWS::IAM::InstanceProfile
            - AWS::IAM::Role
          status-details:
            status:
              - CREATE_COMPLETE
              - DELETE_COMPLETE
              - DELETE_FAILED
              - UPDATE_COMPLETE
        detail-type:
          - CloudFormation Resource Status Change
        source:
          - aws.cloudformation
      # END make generate
      Targets:
        - Id: auditor
          Arn: !Sub "arn:${AWS::Partition}:events:${AuditorRegion}:${AuditorAccount}:event-bus/${AuditorName}"
          RoleArn: !GetAtt ForwarderRole.Arn
