//! The types of CloudFormation resource that could bear on identity.

/// The types that are modelled, or that others refer to by name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    // Resources are written in this order, so that each comes before those that refer to it.
    User,
    Role,
    ManagedPolicy,
    InlinePolicy,
    Profile,
    Cluster,
    AccessEntry,
    Nodegroup,
    FargateProfile,
    Addon,
    PodIdentityAssociation,
    LaunchTemplate,
    LaunchConfiguration,
    Group,
    /// The CDK's resource that runs `kubectl apply`.
    Manifest,
    Stack,
    Other,
}

impl Kind {
    pub fn of(resource_type: &str) -> Self {
        match resource_type {
            "AWS::IAM::User" => Self::User,
            "AWS::IAM::Role" => Self::Role,
            "AWS::IAM::ManagedPolicy" => Self::ManagedPolicy,
            "AWS::IAM::Policy" | "AWS::IAM::RolePolicy" => Self::InlinePolicy,
            "AWS::IAM::InstanceProfile" => Self::Profile,
            "AWS::EKS::Cluster" | "Custom::AWSCDK-EKS-Cluster" => Self::Cluster,
            "AWS::EKS::AccessEntry" => Self::AccessEntry,
            "AWS::EKS::Nodegroup" => Self::Nodegroup,
            "AWS::EKS::FargateProfile" | "Custom::AWSCDK-EKS-FargateProfile" => {
                Self::FargateProfile
            }
            "AWS::EKS::Addon" => Self::Addon,
            "AWS::EKS::PodIdentityAssociation" => Self::PodIdentityAssociation,
            "AWS::EC2::LaunchTemplate" => Self::LaunchTemplate,
            "AWS::AutoScaling::LaunchConfiguration" => Self::LaunchConfiguration,
            "AWS::AutoScaling::AutoScalingGroup" => Self::Group,
            "Custom::AWSCDK-EKS-KubernetesResource" => Self::Manifest,
            "AWS::CloudFormation::Stack" => Self::Stack,
            _ => Self::Other,
        }
    }

    /// The property that gives it a custom name.
    pub fn name_property(self) -> Option<&'static str> {
        Some(match self {
            Self::User => "UserName",
            Self::Role => "RoleName",
            Self::ManagedPolicy => "ManagedPolicyName",
            Self::Profile => "InstanceProfileName",
            Self::Cluster => "Name",
            Self::Nodegroup => "NodegroupName",
            Self::FargateProfile => "FargateProfileName",
            Self::LaunchTemplate => "LaunchTemplateName",
            Self::LaunchConfiguration => "LaunchConfigurationName",
            Self::Group => "AutoScalingGroupName",
            _ => return None,
        })
    }
}
