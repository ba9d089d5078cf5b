//! Everything that an audit reads from AWS and Kubernetes, and nothing else.
//!
//! Users keep snapshots, so this is a stored format: add fields only with a default.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    AccountId, Arn, Chain, Cluster, ClusterId, Failure, Iam, Instance, OwnedClusterId, ProfileName,
    Read, Role, RoleName, ScalingGroup, Scope, Stack, Stall, role_arn,
};
use crate::core::text::{code, codes, count};

pub const SNAPSHOT_VERSION: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub version: u32,
    pub taken_at: Timestamp,
    pub accounts: Vec<Account>,
}

impl Snapshot {
    /// The accounts and regions that it covers, in words.
    pub fn extent(&self) -> String {
        let regions: BTreeSet<&String> = self
            .accounts
            .iter()
            .flat_map(|account| &account.regions)
            .map(|region| &region.name)
            .collect();
        let accounts = match self.accounts.as_slice() {
            [only] => format!("account {}", code(&only.id)),
            all => count(all.len(), "account"),
        };
        if regions.is_empty() {
            accounts
        } else {
            format!("{} of {accounts}", codes(regions))
        }
    }

    /// Fails on the first name that is surely no cluster here, neither in EKS nor by tags.
    pub fn require_clusters(&self, names: &[String]) -> Result<(), String> {
        for name in names {
            if !self
                .accounts
                .iter()
                .any(|account| account.may_have_cluster(name))
            {
                return Err(format!(
                    "there is no cluster {} in {}",
                    code(name),
                    self.extent()
                ));
            }
        }
        Ok(())
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Account {
    pub id: String,
    pub partition: String,
    /// What was read. Nothing is known of what lies outside it.
    pub scope: Scope,
    pub read_at: Option<Timestamp>,
    /// Set when the account could not be entered, or its regions could not be listed.
    pub failure: Option<Failure>,
    pub iam: Iam,
    pub regions: Vec<Region>,
    /// Regions that a service control policy closes.
    #[serde(default)]
    pub skipped_regions: Vec<String>,
    /// In the copy that a what-if edits, the parts of the change whose effect it cannot know.
    #[serde(skip)]
    pub unknowns: Vec<Failure>,
    /// Like `unknowns`, for the parts that are known to be for one cluster.
    #[serde(skip)]
    pub unknowns_in_clusters: Vec<(OwnedClusterId, Failure)>,
    /// In that copy, the steps of the change that would be refused.
    #[serde(skip)]
    pub stalls: Vec<Stall>,
}

impl Account {
    pub fn address(&self) -> AccountId<'_> {
        AccountId {
            partition: &self.partition,
            number: &self.id,
        }
    }

    /// The name of the role that `arn` denotes, if that would be a role of this account.
    pub fn own_role(&self, arn: &str) -> Option<RoleName> {
        let arn = Arn::role(arn)?;
        if arn.account == self.id && arn.partition.eq_ignore_ascii_case(&self.partition) {
            Some(RoleName::new(arn.name()))
        } else {
            None
        }
    }

    /// The role that `arn` denotes, if it is this account's and was read.
    pub fn role_with_arn(&self, arn: &str) -> Option<&Role> {
        self.iam.found_role(&self.own_role(arn)?)
    }

    /// Whether `arn` denotes a role of this account that is known not to exist.
    pub fn lacks_role_with_arn(&self, arn: &str) -> bool {
        self.own_role(arn)
            .is_some_and(|name| self.iam.lacks_role(&name))
    }

    /// The ARN, without a path, that a role of this name has in this account.
    pub fn role_arn(&self, name: &RoleName) -> String {
        role_arn(&self.partition, &self.id, name)
    }

    pub fn region(&self, name: &str) -> Option<&Region> {
        self.regions.iter().find(|region| region.name == name)
    }

    /// The cluster, if it is in EKS and could be read.
    pub fn eks_cluster(&self, id: ClusterId) -> Option<&Cluster> {
        self.region(id.region)?
            .clusters
            .found()?
            .get(id.name)?
            .found()
    }

    fn may_have_cluster(&self, name: &str) -> bool {
        self.failure.is_some()
            || self
                .regions
                .iter()
                .any(|region| region.may_have_cluster(name))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Region {
    pub name: String,
    /// EKS clusters, by name.
    pub clusters: Read<BTreeMap<String, Read<Cluster>>>,
    pub groups: Read<Vec<ScalingGroup>>,
    pub instances: Read<Vec<Instance>>,
    pub stacks: Read<Vec<Stack>>,
}

impl Region {
    /// The EKS clusters that could be read.
    pub fn clusters(&self) -> impl Iterator<Item = (&String, &Cluster)> {
        self.clusters.found_items()
    }

    /// The names of the EKS clusters that could be read, and of the clusters that tags name.
    pub fn cluster_names(&self) -> BTreeSet<&String> {
        let in_eks = self.clusters().map(|(name, _)| name);
        let of_groups = self.groups().iter().map(|group| &group.cluster);
        let of_instances = self.instances().iter().map(|instance| &instance.cluster);
        in_eks.chain(of_groups).chain(of_instances).collect()
    }

    /// The chains of the EKS clusters that could be read, apart from those being deleted.
    pub fn chains(&self) -> impl Iterator<Item = &Chain> {
        self.clusters()
            .filter(|(_, cluster)| !cluster.is_deleting())
            .filter_map(|(_, cluster)| cluster.chain.as_ref())
    }

    /// The Auto Scaling groups, or none if they could not be read.
    pub fn groups(&self) -> &[ScalingGroup] {
        self.groups.found().map_or(&[], Vec::as_slice)
    }

    /// The instances, or none if they could not be read.
    pub fn instances(&self) -> &[Instance] {
        self.instances.found().map_or(&[], Vec::as_slice)
    }

    /// The stacks, or none if they could not be read.
    pub fn stacks(&self) -> &[Stack] {
        self.stacks.found().map_or(&[], Vec::as_slice)
    }

    /// The instance profiles that groups launch with and instances run under.
    pub fn profiles(&self) -> impl Iterator<Item = &ProfileName> {
        let of_groups = self
            .groups()
            .iter()
            .flat_map(|group| &group.launches)
            .filter_map(Read::found)
            .flatten();
        let of_instances = self
            .instances()
            .iter()
            .filter_map(|instance| instance.profile.as_ref());
        of_groups.chain(of_instances)
    }

    /// Whether EKS or a tag names the cluster here, or a failed read leaves that open.
    fn may_have_cluster(&self, name: &str) -> bool {
        let (Some(clusters), Some(groups), Some(instances)) = (
            self.clusters.found(),
            self.groups.found(),
            self.instances.found(),
        ) else {
            return true;
        };
        clusters
            .get(name)
            .is_some_and(|cluster| !cluster.is_absent())
            || groups.iter().any(|group| group.cluster == name)
            || instances.iter().any(|instance| instance.cluster == name)
    }
}
