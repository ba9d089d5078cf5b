//! What the monitor's earlier looks at an account add to a snapshot of its present.

use std::collections::{BTreeMap, BTreeSet};

use super::Past;
use crate::core::model::{ClusterId, Instance, RoleName};

/// What cannot be read from AWS any more, or lies outside the scope of one look.
#[derive(Debug, Clone, Default)]
pub struct Memory {
    /// Roles that were seen running nodes, perhaps in a cluster that is not in scope now.
    pub node_roles: BTreeSet<RoleName>,
    /// By region, the clusters whose aws-auth could be read at some time.
    pub clusters_read_before: BTreeMap<String, BTreeSet<String>>,
    /// By region, Karpenter instances that were seen lately and may be gone. Karpenter ends a node
    /// that fails to join, so without these an unmapped pool would seem to have recovered.
    pub lingering: BTreeMap<String, Vec<Instance>>,
    /// By region, the clusters whose node sources and roles could all be read by the last look that
    /// had the time.
    pub clusters_with_readable_roles: BTreeMap<String, BTreeSet<String>>,
    /// By region and cluster, the roles that node classes named when they were last read.
    pub class_roles: BTreeMap<String, BTreeMap<String, Vec<RoleName>>>,
    /// By region and cluster. A what-if fills in only this.
    pub pasts: BTreeMap<String, BTreeMap<String, Past>>,
}

impl Memory {
    /// For an audit with no past, such as one from the command line.
    pub const NONE: &Self = &Self {
        node_roles: BTreeSet::new(),
        clusters_read_before: BTreeMap::new(),
        lingering: BTreeMap::new(),
        clusters_with_readable_roles: BTreeMap::new(),
        class_roles: BTreeMap::new(),
        pasts: BTreeMap::new(),
    };

    pub fn set_past(&mut self, cluster: ClusterId, past: Past) {
        let in_region = self.pasts.entry(cluster.region.to_owned()).or_default();
        in_region.insert(cluster.name.to_owned(), past);
    }

    pub(super) fn past_of(&self, cluster: ClusterId) -> &Past {
        let in_region = self.pasts.get(cluster.region);
        let past = in_region.and_then(|clusters| clusters.get(cluster.name));
        past.unwrap_or(Past::NONE)
    }

    pub fn could_read_roles_of(&self, cluster: ClusterId) -> bool {
        self.clusters_with_readable_roles
            .get(cluster.region)
            .is_some_and(|names| names.contains(cluster.name))
    }

    pub fn has_read_aws_auth(&self, cluster: ClusterId) -> bool {
        self.clusters_read_before
            .get(cluster.region)
            .is_some_and(|names| names.contains(cluster.name))
    }

    pub(super) fn class_roles_of(&self, cluster: ClusterId) -> &[RoleName] {
        let in_region = self.class_roles.get(cluster.region);
        let roles = in_region.and_then(|clusters| clusters.get(cluster.name));
        roles.map_or(&[], Vec::as_slice)
    }

    pub(super) fn lingering_in(&self, region: &str) -> &[Instance] {
        self.lingering.get(region).map_or(&[], Vec::as_slice)
    }
}
