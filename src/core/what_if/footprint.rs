//! What a change touches, and so which failed reads could hide an effect of it.

use std::collections::BTreeSet;

use crate::core::coverage::{ClusterView, Coverage, Gap, Hides, NodeSource};
use crate::core::model::{
    Call, Chain, ClusterId, OwnedClusterId, Read, Region, Role, RoleName, Service,
};

#[derive(Debug, Default)]
pub struct Footprint {
    /// The clusters in which anything changes.
    pub clusters: BTreeSet<OwnedClusterId>,
    /// Those of them whose mode, aws-auth or access entries change.
    pub remapped: BTreeSet<OwnedClusterId>,
    /// Those of them in which the verdict rests on every node role's identity: they lose a managed
    /// group, and perhaps a row with it, or their node classes change.
    pub needs_identities: BTreeSet<OwnedClusterId>,
    pub created_roles: BTreeSet<RoleName>,
    /// The roles that were there before, and that are edited.
    pub edited_roles: BTreeSet<RoleName>,
    pub deleted_roles: BTreeSet<RoleName>,
    /// The managed policies that were there before, and that are edited or deleted.
    pub policies: BTreeSet<String>,
    /// An instance profile that may have been there before changes.
    pub alters_a_profile: bool,
    /// The same for an OIDC provider.
    pub alters_a_provider: bool,
    /// The same for a launch template or a launch configuration.
    pub alters_a_template: bool,
}

impl Footprint {
    /// Counts the roles that have one of the changed policies as edited.
    pub fn add_holders_of_policies(&mut self, before: &Coverage) {
        for role in before.iam().found_roles() {
            if role.policy_arns().any(|arn| self.policies.contains(arn)) {
                self.edited_roles.insert(role.name.clone());
            }
        }
    }

    pub fn touches(&self, cluster: ClusterId) -> bool {
        has(&self.clusters, cluster)
    }

    /// Whether it changes something in IAM that was there before, which any cluster could rely on.
    pub fn alters_iam(&self) -> bool {
        self.old_roles().next().is_some()
            || !self.policies.is_empty()
            || self.alters_a_profile
            || self.alters_a_provider
    }

    /// Whether a gap that was there before the change could hide an effect of it. `gap` is one of
    /// `after`.
    pub fn is_hidden_by(&self, gap: &Gap, before: &Coverage, after: &Coverage) -> bool {
        let spans_a_touched_cluster = self
            .clusters
            .iter()
            .any(|cluster| gap.spans_cluster(cluster.id()));
        match &gap.hides {
            Hides::EffectOfChange => true,
            Hides::Everything => {
                gap.region.is_none()
                    || spans_a_touched_cluster
                    || self.may_reach(before, could_serve_a_cluster)
            }
            Hides::Sources(_) | Hides::Instances => {
                let hides_groups = gap.failure.call == Call::DescribeAutoScalingGroups;
                spans_a_touched_cluster
                    || (hides_groups && self.alters_a_template)
                    || self.may_reach(before, |role| {
                        role.could_run_nodes() || is_named_by_a_cluster(role, before)
                    })
            }
            Hides::AwsAuth | Hides::Entries => {
                let cluster = gap.cluster_id().and_then(|id| after.cluster(id));
                cluster.is_none_or(|cluster| self.depends_on_mappings_of(cluster))
            }
            Hides::Role(role) => {
                self.old_roles().any(|touched| touched == role)
                    || !self.policies.is_empty()
                    || self.touches_a_cluster_of(role, after)
            }
            // Where the listing of roles fails, those that matter are read singly. A reader that
            // needs a stack says itself that it could not be read.
            Hides::Names | Hides::Stacks => false,
        }
    }

    fn old_roles(&self) -> impl Iterator<Item = &RoleName> {
        self.edited_roles.iter().chain(&self.deleted_roles)
    }

    /// Whether it could break something that could not be listed, through a role of that kind.
    fn may_reach(&self, before: &Coverage, is_of_kind: impl Fn(&Role) -> bool) -> bool {
        let may_be_of_kind = |name| match before.iam().role(name) {
            Some(Read::Found(role)) => is_of_kind(role),
            Some(Read::Absent) => false,
            Some(Read::Unreadable(_)) | None => true,
        };
        let knows_every_holder = self.policies.is_empty() || before.iam().complete;
        self.alters_a_profile
            || self.alters_a_provider
            || !knows_every_holder
            || !self.deleted_roles.is_empty()
            || self.edited_roles.iter().any(may_be_of_kind)
    }

    fn depends_on_mappings_of(&self, cluster: &ClusterView) -> bool {
        let in_doubt = cluster.sources_of_unknown_identity();
        let mut roles = in_doubt.iter().copied().filter_map(NodeSource::role);
        let hides_entries = cluster
            .unrecorded()
            .eks()
            .is_some_and(|eks| eks.entries.failure().is_some());
        has(&self.remapped, cluster.id())
            || (hides_entries && !self.deleted_roles.is_empty())
            || cluster
                .mapped_roles()
                .iter()
                .any(|role| self.deleted_roles.contains(role))
            || (has(&self.needs_identities, cluster.id()) && !in_doubt.is_empty())
            || roles.any(|role| {
                self.deleted_roles.contains(&role) || self.created_roles.contains(&role)
            })
    }

    fn touches_a_cluster_of(&self, role: &RoleName, after: &Coverage) -> bool {
        let mut touched = self
            .clusters
            .iter()
            .filter_map(|cluster| after.cluster(cluster.id()));
        touched.any(|cluster| {
            !cluster.sources_using(role).is_empty() || cluster.mapped_roles().contains(role)
        })
    }
}

fn has(clusters: &BTreeSet<OwnedClusterId>, cluster: ClusterId) -> bool {
    clusters.contains(&OwnedClusterId::new(cluster.region, cluster.name))
}

/// Whether it is a cluster's own role, or its CNI's.
fn is_named_by_a_cluster(role: &Role, coverage: &Coverage) -> bool {
    let chains = coverage
        .unrecorded_account()
        .regions
        .iter()
        .flat_map(Region::chains);
    chains
        .flat_map(Chain::role_arns)
        .any(|arn| role.name.is_in_arn(arn))
}

fn could_serve_a_cluster(role: &Role) -> bool {
    role.could_run_nodes()
        || role.is_made_for(Service::Eks)
        || role.trust.as_trust().is_for_pods_alone()
}
