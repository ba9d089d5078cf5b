//! The attributes by which one resource names another.

use super::resource_change::ResourceChange;
use super::resource_type::ResourceType;
use super::resource_type::ResourceType::{
    AccessEntry, AccessPolicyAssociation, Addon, Annotations, Cluster, ExclusiveAttachments,
    ExclusiveInlinePolicies, FargateProfile, InlinePolicy, InstanceProfile, KubernetesManifest,
    LaunchConfiguration, LaunchTemplate, ManagedPolicy, NodeGroup, PodIdentityAssociation,
    PolicyAttachment, Role, ScalingGroup, ServiceAccount, User,
};

/// What an attribute holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wanted {
    pub kinds: &'static [ResourceType],
    /// It is the resource's ARN, and otherwise its name or id.
    pub is_arn: bool,
}

const fn arn_of(kinds: &'static [ResourceType]) -> Wanted {
    Wanted {
        kinds,
        is_arn: true,
    }
}

const fn name_of(kinds: &'static [ResourceType]) -> Wanted {
    Wanted {
        kinds,
        is_arn: false,
    }
}

/// The links of a type, by JSON pointer. A `*` stands for each item of a list.
pub fn links_of(kind: ResourceType) -> Vec<(&'static str, Wanted)> {
    let cluster = ("/cluster_name", name_of(&[Cluster]));
    let role_arn = arn_of(&[Role]);
    let role_name = name_of(&[Role]);
    let policy = arn_of(&[ManagedPolicy]);
    let template = name_of(&[LaunchTemplate]);
    match kind {
        Role => vec![
            ("/managed_policy_arns/*", policy),
            ("/permissions_boundary", policy),
        ],
        PolicyAttachment => vec![
            ("/role", role_name),
            ("/roles", role_name),
            ("/roles/*", role_name),
            ("/policy_arn", policy),
        ],
        InlinePolicy | InstanceProfile => vec![("/role", role_name)],
        ExclusiveAttachments => vec![("/role_name", role_name), ("/policy_arns/*", policy)],
        ExclusiveInlinePolicies => vec![("/role_name", role_name)],
        Cluster => vec![
            ("/role_arn", role_arn),
            ("/compute_config/*/node_role_arn", role_arn),
        ],
        NodeGroup => vec![cluster, ("/node_role_arn", role_arn)],
        FargateProfile => vec![cluster, ("/pod_execution_role_arn", role_arn)],
        AccessEntry | AccessPolicyAssociation => {
            vec![cluster, ("/principal_arn", arn_of(&[Role, User]))]
        }
        Addon => vec![
            cluster,
            ("/service_account_role_arn", role_arn),
            ("/pod_identity_association/*/role_arn", role_arn),
        ],
        PodIdentityAssociation => vec![cluster, ("/role_arn", role_arn)],
        ServiceAccount => vec![(
            "/metadata/*/annotations/eks.amazonaws.com~1role-arn",
            role_arn,
        )],
        Annotations => vec![("/annotations/eks.amazonaws.com~1role-arn", role_arn)],
        KubernetesManifest => vec![
            ("/manifest/spec/role", role_name),
            (
                "/manifest/spec/instanceProfile",
                name_of(&[InstanceProfile]),
            ),
        ],
        LaunchTemplate => vec![
            ("/iam_instance_profile/*/arn", arn_of(&[InstanceProfile])),
            ("/iam_instance_profile/*/name", name_of(&[InstanceProfile])),
        ],
        LaunchConfiguration => vec![("/iam_instance_profile", name_of(&[InstanceProfile]))],
        ScalingGroup => vec![
            ("/launch_configuration", name_of(&[LaunchConfiguration])),
            ("/launch_template/*/id", template),
            ("/launch_template/*/name", template),
            (
                "/mixed_instances_policy/*/launch_template/*/launch_template_specification/*/launch_template_id",
                template,
            ),
            (
                "/mixed_instances_policy/*/launch_template/*/launch_template_specification/*/launch_template_name",
                template,
            ),
            (
                "/mixed_instances_policy/*/launch_template/*/override/*/launch_template_specification/*/launch_template_id",
                template,
            ),
        ],
        _ => Vec::new(),
    }
}

/// The attributes that fit the pattern, and that are not known until apply.
pub fn unknown_at(resource: &ResourceChange, pattern: &str) -> Vec<String> {
    let mut pointers = expand(resource, pattern);
    pointers.retain(|pointer| resource.is_unknown(pointer));
    pointers
}

/// The pattern, once for each item of the lists that the resource has after the apply.
pub fn expand(resource: &ResourceChange, pattern: &str) -> Vec<String> {
    let Some((list, rest)) = pattern.split_once("/*") else {
        return vec![pattern.to_owned()];
    };
    let length = resource.new_list(list).map_or(0, Vec::len);
    let items = (0..length).map(|index| format!("{list}/{index}{rest}"));
    items.flat_map(|item| expand(resource, &item)).collect()
}
