//! The types of Terraform resource that could bear on the identity of nodes.

/// [`Self::parse`] has Terraform's name for each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ResourceType {
    Role,
    /// It makes no edit, but an access entry may be for one that the plan creates.
    User,
    ManagedPolicy,
    /// Attaches a managed policy to one role, or to a list of them.
    PolicyAttachment,
    InlinePolicy,
    /// Lists all the managed policies that a role is to have.
    ExclusiveAttachments,
    /// Lists all the inline policies that a role is to keep.
    ExclusiveInlinePolicies,
    InstanceProfile,
    OidcProvider,
    Cluster,
    NodeGroup,
    FargateProfile,
    AccessEntry,
    AccessPolicyAssociation,
    Addon,
    PodIdentityAssociation,
    ScalingGroup,
    /// A tag on a group that is declared elsewhere.
    GroupTag,
    LaunchTemplate,
    LaunchConfiguration,
    /// A single EC2 instance, which is not modelled even if its tags make it a node.
    Instance,
    /// Owns a whole ConfigMap.
    ConfigMap,
    /// Owns only some keys of a ConfigMap.
    ConfigMapData,
    ServiceAccount,
    /// Owns only some annotations of any Kubernetes object.
    Annotations,
    /// What a chart renders is not in the plan.
    HelmRelease,
    /// Any Kubernetes object, as structured values.
    KubernetesManifest,
    /// Any Kubernetes object, as YAML.
    KubectlManifest,
    /// Runs a command, which may be `kubectl patch`.
    NullResource,
    /// It could do anything to identity, and the plan does not show what.
    Opaque,
    /// It can change what people or nodes may do, in a way that no rule judges.
    OutOfModel,
    /// A relative of the types above. It makes no edit, but its ARN tells which account is meant.
    Other,
}

/// How the names of the types begin that are known only by that.
const BY_PREFIX: [(&str, ResourceType); 19] = [
    ("argocd_application", ResourceType::Opaque),
    ("aws_cloudformation_stack", ResourceType::Opaque),
    ("awscc_eks_", ResourceType::Opaque),
    ("awscc_iam_", ResourceType::Opaque),
    ("eksctl_", ResourceType::Opaque),
    ("flux_bootstrap", ResourceType::Opaque),
    ("k8s_manifest", ResourceType::Opaque),
    ("kubectl_", ResourceType::Opaque),
    ("kustomization_resource", ResourceType::Opaque),
    ("shell_script", ResourceType::Opaque),
    ("spotinst_ocean_aws", ResourceType::Opaque),
    ("aws_eks_identity_provider_config", ResourceType::OutOfModel),
    ("aws_organizations_policy", ResourceType::OutOfModel),
    ("aws_ssoadmin_", ResourceType::OutOfModel),
    ("kubernetes_cluster_role", ResourceType::OutOfModel),
    ("kubernetes_role_binding", ResourceType::OutOfModel),
    ("aws_autoscaling_group_tag", ResourceType::GroupTag),
    ("aws_eks_", ResourceType::Other),
    ("aws_iam_", ResourceType::Other),
];

impl ResourceType {
    /// `None` for a type that has nothing to do with nodes.
    pub fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "aws_iam_role" => Self::Role,
            "aws_iam_user" => Self::User,
            "aws_iam_policy" => Self::ManagedPolicy,
            "aws_iam_role_policy_attachment" | "aws_iam_policy_attachment" => {
                Self::PolicyAttachment
            }
            "aws_iam_role_policy" => Self::InlinePolicy,
            "aws_iam_role_policy_attachments_exclusive" => Self::ExclusiveAttachments,
            "aws_iam_role_policies_exclusive" => Self::ExclusiveInlinePolicies,
            "aws_iam_instance_profile" => Self::InstanceProfile,
            "aws_iam_openid_connect_provider" => Self::OidcProvider,
            "aws_eks_cluster" => Self::Cluster,
            "aws_eks_node_group" => Self::NodeGroup,
            "aws_eks_fargate_profile" => Self::FargateProfile,
            "aws_eks_access_entry" => Self::AccessEntry,
            "aws_eks_access_policy_association" => Self::AccessPolicyAssociation,
            "aws_eks_addon" => Self::Addon,
            "aws_eks_pod_identity_association" => Self::PodIdentityAssociation,
            "kubernetes_service_account" | "kubernetes_service_account_v1" => Self::ServiceAccount,
            "helm_release" => Self::HelmRelease,
            "kubernetes_annotations" => Self::Annotations,
            "aws_autoscaling_group" => Self::ScalingGroup,
            "aws_launch_template" => Self::LaunchTemplate,
            "aws_launch_configuration" => Self::LaunchConfiguration,
            "aws_instance" => Self::Instance,
            "kubernetes_manifest" => Self::KubernetesManifest,
            "kubectl_manifest" => Self::KubectlManifest,
            "null_resource" | "terraform_data" => Self::NullResource,
            // These come with and without a version, as in `kubernetes_config_map_v1_data`.
            _ if name.starts_with("kubernetes_config_map") => {
                if name.ends_with("_data") {
                    Self::ConfigMapData
                } else {
                    Self::ConfigMap
                }
            }
            _ => {
                BY_PREFIX
                    .iter()
                    .find(|(prefix, _)| name.starts_with(prefix))?
                    .1
            }
        })
    }

    /// Whether it can name managed policies for a role.
    pub fn names_policies(self) -> bool {
        matches!(
            self,
            Self::Role | Self::PolicyAttachment | Self::ExclusiveAttachments
        )
    }

    /// Whether it gives roles one policy, be it managed or inline.
    pub fn grants_one_policy(self) -> bool {
        matches!(self, Self::PolicyAttachment | Self::InlinePolicy)
    }
}
