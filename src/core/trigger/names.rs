//! The names of the EventBridge events that can change a verdict.
//!
//! They are written only here. After a change, `make generate` rewrites the event patterns in
//! `infra/`, and a test asks for a sample of each new event in `events/`.

use strum::{AsRefStr, EnumIter, EnumString, VariantNames};

/// The service that sent an event: its `source`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, AsRefStr, EnumIter, EnumString)]
pub enum EventSource {
    #[strum(serialize = "aws.autoscaling")]
    AutoScaling,
    #[strum(serialize = "aws.cloudformation")]
    CloudFormation,
    #[strum(serialize = "aws.eks")]
    Eks,
    #[strum(serialize = "aws.iam")]
    Iam,
}

impl EventSource {
    /// The `eventName` of each call to this service that is handled.
    #[cfg(test)]
    pub fn event_names(self) -> &'static [&'static str] {
        match self {
            Self::AutoScaling => AutoScalingEvent::VARIANTS,
            Self::CloudFormation => CloudFormationEvent::VARIANTS,
            Self::Eks => EksEvent::VARIANTS,
            Self::Iam => IamEvent::VARIANTS,
        }
    }
}

/// The kind of an event: its `detail-type`.
#[derive(Debug, Clone, Copy, AsRefStr, EnumString)]
pub enum DetailType {
    /// CloudTrail's record of a call. The types below list the calls that are handled.
    #[strum(serialize = "AWS API Call via CloudTrail")]
    ApiCall,
    #[strum(serialize = "CloudFormation Stack Status Change")]
    StackStatus,
    #[strum(serialize = "CloudFormation Resource Status Change")]
    ResourceStatus,
    #[strum(serialize = "Scheduled Event")]
    Schedule,
}

/// A call to EC2 Auto Scaling. Each variant is spelt as the `eventName` of its record.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, VariantNames)]
pub(super) enum AutoScalingEvent {
    CreateAutoScalingGroup,
    CreateOrUpdateTags,
    DeleteAutoScalingGroup,
    DeleteTags,
    SetDesiredCapacity,
    UpdateAutoScalingGroup,
}

/// A call to CloudFormation. Each variant is spelt as the `eventName` of its record.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, VariantNames)]
pub(super) enum CloudFormationEvent {
    DeleteStack,
    ExecuteChangeSet,
    UpdateStack,
}

/// A call to EKS. Each variant is spelt as the `eventName` of its record.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, VariantNames)]
pub(super) enum EksEvent {
    AssociateAccessPolicy,
    CreateAccessEntry,
    CreateCluster,
    CreateFargateProfile,
    CreateNodegroup,
    DeleteAccessEntry,
    DeleteCluster,
    DeleteFargateProfile,
    DeleteNodegroup,
    DisassociateAccessPolicy,
    UpdateAccessEntry,
    UpdateClusterConfig,
    UpdateNodegroupConfig,
    UpdateNodegroupVersion,
}

/// A call to IAM. Each variant is spelt as the `eventName` of its record.
#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, VariantNames)]
pub(super) enum IamEvent {
    AcquireRole,
    AddRoleToInstanceProfile,
    AttachRolePolicy,
    CreateInstanceProfile,
    CreatePolicyVersion,
    CreateRole,
    DeleteInstanceProfile,
    DeleteRole,
    DeleteRolePermissionsBoundary,
    DeleteRolePolicy,
    DetachRolePolicy,
    PutRolePermissionsBoundary,
    PutRolePolicy,
    RemoveRoleFromInstanceProfile,
    SetDefaultPolicyVersion,
    TagRole,
    UntagRole,
    UpdateAssumeRolePolicy,
}
