//! Everything that an audit reads. Saved snapshots are a stored format: add fields only with a default.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Arn, Cluster, Failure, Iam, Read, Scope, Stack, role_arn};
use crate::core::text::{code, codes, count};

pub const SNAPSHOT_VERSION: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub version: u32,
    pub taken_at: Timestamp,
    pub accounts: Vec<Account>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Account {
    pub id: String,
    pub partition: String,
    pub scope: Scope,
    pub read_at: Option<Timestamp>,
    /// Set when the account could not be entered, or its regions could not be listed.
    pub failure: Option<Failure>,
    pub iam: Iam,
    pub regions: Vec<Region>,
    /// Regions that a service control policy closes.
    #[serde(default)]
    pub skipped_regions: Vec<String>,
    /// Lower-cased names of roles that earlier looks saw running nodes, perhaps outside this scope.
    #[serde(default)]
    pub known_node_roles: BTreeSet<String>,
    /// Parts of a planned change whose effect a what-if cannot know.
    #[serde(skip)]
    pub unknowns: Vec<Failure>,
}

impl Snapshot {
    /// The accounts and regions, in words.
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

    /// Fails on a name that is surely no cluster here, neither in EKS nor by tags.
    pub fn require_clusters(&self, names: &[String]) -> Result<(), String> {
        let may_have = |region: &Region, name: &String| {
            region
                .clusters
                .found()
                .is_none_or(|all| all.get(name).is_some_and(|cluster| !cluster.is_absent()))
                || region
                    .groups
                    .found()
                    .is_none_or(|all| all.iter().any(|group| &group.cluster == name))
                || region
                    .instances
                    .found()
                    .is_none_or(|all| all.iter().any(|instance| &instance.cluster == name))
        };
        let may_exist = |name: &&String| {
            self.accounts
                .iter()
                .any(|a| a.failure.is_some() || a.regions.iter().any(|r| may_have(r, name)))
        };
        let missing = names.iter().find(|name| !may_exist(name));
        missing.map_or(Ok(()), |name| {
            Err(format!(
                "there is no cluster {} in {}",
                code(name),
                self.extent()
            ))
        })
    }
}

impl Account {
    /// The name of the role that `arn` denotes, if that would be a role of this account.
    pub fn own_role<'a>(&self, arn: &'a str) -> Option<&'a str> {
        let arn = Arn::role(arn)?;
        (arn.account == self.id && arn.partition.eq_ignore_ascii_case(&self.partition))
            .then(|| arn.name())
    }

    pub fn role_arn(&self, name: &str) -> String {
        role_arn(&self.partition, &self.id, name)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Region {
    pub name: String,
    pub clusters: Read<BTreeMap<String, Read<Cluster>>>,
    pub groups: Read<Vec<Group>>,
    pub instances: Read<Vec<Instance>>,
    pub stacks: Read<Vec<Stack>>,
}

impl Region {
    pub fn clusters(&self) -> impl Iterator<Item = (&String, &Cluster)> {
        self.clusters
            .found()
            .into_iter()
            .flatten()
            .filter_map(|(name, read)| Some((name, read.found()?)))
    }

    pub fn clusters_mut(&mut self) -> impl Iterator<Item = (&String, &mut Cluster)> {
        self.clusters
            .found_mut()
            .into_iter()
            .flatten()
            .filter_map(|(name, read)| Some((name, read.found_mut()?)))
    }

    pub fn groups(&self) -> &[Group] {
        self.groups.found().map_or(&[], Vec::as_slice)
    }

    pub fn instances(&self) -> &[Instance] {
        self.instances.found().map_or(&[], Vec::as_slice)
    }

    /// The instance profiles that groups launch with and instances run under.
    pub fn profiles(&self) -> impl Iterator<Item = &String> {
        let of_groups = self
            .groups()
            .iter()
            .flat_map(|group| &group.launches)
            .filter_map(Read::found)
            .flatten();
        of_groups.chain(
            self.instances()
                .iter()
                .filter_map(|instance| instance.profile.as_ref()),
        )
    }

    pub fn stacks(&self) -> &[Stack] {
        self.stacks.found().map_or(&[], Vec::as_slice)
    }
}

/// An Auto Scaling group with a cluster tag.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    pub cluster: String,
    /// The managed node group that owns it.
    pub nodegroup: Option<String>,
    pub desired: u32,
    #[serde(default)]
    pub deleting: bool,
    pub created: Option<Timestamp>,
    /// The instance profile that each of its launch templates names. Not read for a managed node group with nodes.
    #[serde(default)]
    pub launches: Vec<Read<Option<String>>>,
}

/// A pending or running instance with a cluster tag.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Instance {
    pub id: String,
    pub cluster: String,
    pub owner: Owner,
    pub profile: Option<String>,
    #[serde(default)]
    pub windows: bool,
    pub launched: Option<Timestamp>,
    /// It is gone, and stands in for the next node that Karpenter will try.
    #[serde(default)]
    pub lingering: bool,
}

/// What launched an instance, as its tags tell.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    Group(String),
    Karpenter(String),
    AutoMode(String),
    Nobody,
}

pub const CLUSTER_NAME_TAGS: [&str; 3] = [
    "eks:cluster-name",
    "eks:eks-cluster-name",
    "aws:eks:cluster-name",
];
pub const CLUSTER_TAG_PREFIX: &str = "kubernetes.io/cluster/";

/// The clusters that a set of tags names. Those that own the resource win over those that share it.
pub fn tagged_clusters<'a>(tags: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<String> {
    let ranked =
        tags.into_iter()
            .filter_map(|(key, value)| match key.strip_prefix(CLUSTER_TAG_PREFIX) {
                Some(cluster) => Some((if value == "owned" { 1 } else { 2 }, cluster)),
                None => CLUSTER_NAME_TAGS.contains(&key).then_some((0, value)),
            });
    let ranked: BTreeSet<_> = ranked.filter(|(_, cluster)| !cluster.is_empty()).collect();
    let best = ranked.first().map(|&(rank, _)| rank);
    ranked
        .into_iter()
        .filter(|&(rank, _)| Some(rank) == best)
        .map(|(_, cluster)| cluster.to_owned())
        .collect()
}

pub fn tagged_cluster<'a>(tags: impl IntoIterator<Item = (&'a str, &'a str)>) -> Option<String> {
    tagged_clusters(tags).into_iter().next()
}
