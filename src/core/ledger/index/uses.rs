//! The resources that a cluster's findings depend on.

use crate::core::coverage::{Binding, ClusterView};
use crate::core::model::{
    ProfileName, ResourceKind, RoleName, StackResource, bare_name, permission_set,
};
use crate::core::text::digest;

/// A resource that a cluster uses. An event about it calls for a look at the cluster.
#[derive(Debug, Clone, Copy)]
pub enum Use<'a> {
    Role(&'a str),
    Profile(&'a str),
    /// A managed IAM policy, by its ARN.
    Policy(&'a str),
    /// An Auto Scaling group.
    Group(&'a str),
    /// A stack that imports one of the cluster's node roles.
    Stack(&'a str),
    /// The IAM OIDC provider for this issuer, which is given without `https://`.
    Issuer(&'a str),
    /// The CNI's service account, if it has another name than the usual one.
    ServiceAccount(&'a str),
    /// A permission set of IAM Identity Center whose role is mapped, and may be made again.
    PermissionSet(&'a str),
}

impl<'a> Use<'a> {
    pub(super) fn role_with_arn(arn: &'a str) -> Self {
        Self::Role(bare_name(arn))
    }

    /// The role, instance profile, policy or group that a stack holds. `None` for other resources.
    pub fn of_resource(resource: &'a StackResource) -> Option<Self> {
        let name = &resource.physical_id;
        match resource.kind {
            ResourceKind::Role => Some(Self::Role(name)),
            ResourceKind::Profile => Some(Self::Profile(name)),
            ResourceKind::Policy => Some(Self::Policy(name)),
            ResourceKind::Group => Some(Self::Group(name)),
            _ => None,
        }
    }

    pub fn is_role_or_profile(self) -> bool {
        matches!(self, Self::Role(_) | Self::Profile(_))
    }

    /// The form in which it is stored, which is short and ignores case.
    pub(super) fn digest(self) -> String {
        let (kind, name) = match self {
            Self::Role(name) => ("role", name),
            Self::Profile(name) => ("profile", name),
            Self::Policy(arn) => ("policy", arn),
            Self::Group(name) => ("group", name),
            Self::Stack(name) => ("stack", name),
            Self::Issuer(issuer) => ("issuer", issuer),
            Self::ServiceAccount(name) => ("service account", name),
            Self::PermissionSet(name) => ("permission set", name),
        };
        digest(&[kind, &name.to_ascii_lowercase()])
    }
}

/// The digests of everything that the cluster maps and that its nodes use, with repeats.
pub(super) fn digests_of_uses(cluster: &ClusterView) -> Vec<String> {
    let region = cluster.unrecorded().region;
    let mapped_roles = cluster.mapped_roles();
    let mut uses: Vec<Use> = mapped_roles.iter().map(|role| Use::Role(role)).collect();
    let sets = mapped_roles.iter().filter_map(|role| permission_set(role));
    uses.extend(sets.map(Use::PermissionSet));
    for group in region.groups() {
        if group.cluster == cluster.id().name {
            uses.push(Use::Group(&group.name));
        }
    }
    for source in cluster.sources() {
        uses.extend(iam_uses(cluster, source.profile, source.binding));
        for instances in source.instance_sets() {
            uses.extend(iam_uses(cluster, instances.profile, instances.binding));
        }
    }
    for export in region.stacks().iter().flat_map(|stack| &stack.exports) {
        if !cluster.sources_using(&export.role).is_empty() {
            uses.extend(export.importers().iter().map(|name| Use::Stack(name)));
        }
    }
    uses.into_iter().map(Use::digest).collect()
}

/// The instance profile of some nodes, their role, and the role's managed policies.
fn iam_uses<'a>(
    cluster: &ClusterView<'a>,
    profile: Option<&'a ProfileName>,
    binding: Binding<'a>,
) -> Vec<Use<'a>> {
    let mut uses = Vec::new();
    if let Some(profile) = profile {
        uses.push(Use::Profile(profile));
    }
    if let Binding::Role(role_arn) = binding {
        uses.push(Use::role_with_arn(role_arn));
        if let Some(role) = cluster.iam().found_role(&RoleName::in_arn(role_arn)) {
            uses.extend(role.policy_arns().map(|arn| Use::Policy(arn)));
        }
    }
    uses
}
