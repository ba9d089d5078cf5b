//! Auto Scaling groups and instances, and the tags that tie them to a cluster.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{ProfileName, Read};

/// Tags whose value is the name of a cluster.
pub const CLUSTER_NAME_TAGS: [&str; 3] = [
    "eks:cluster-name",
    "eks:eks-cluster-name",
    "aws:eks:cluster-name",
];
/// The start of the tags whose key ends in the name of a cluster.
pub const CLUSTER_TAG_PREFIX: &str = "kubernetes.io/cluster/";
pub const LATEST_VERSION: &str = "$Latest";
pub const DEFAULT_VERSION: &str = "$Default";

/// An Auto Scaling group with a cluster tag.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ScalingGroup {
    pub name: String,
    pub cluster: String,
    /// The managed node group that owns it.
    pub nodegroup: Option<String>,
    pub desired: u32,
    #[serde(default)]
    pub deleting: bool,
    pub created: Option<Timestamp>,
    /// The instance profile, if any, that each of its launch templates names. They are not read
    /// for a managed node group with nodes, whose instances show the profile.
    #[serde(default)]
    pub launches: Vec<Read<Option<ProfileName>>>,
    /// Where each of `launches` was read, in the same order. Older snapshots have none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub launched_from: Vec<Launch>,
    /// Set while it has fewer instances in service than it wants.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shortfall: Option<Shortfall>,
}

/// The settings, among them the instance profile, with which a group launches instances.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Launch {
    Template(TemplateVersion),
    /// The launch configuration of this name.
    Configuration(String),
}

/// One version of a launch template. EC2 takes an id or a name but not both, so only one is set.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TemplateVersion {
    pub id: Option<String>,
    pub name: Option<String>,
    /// A number, [`LATEST_VERSION`] or [`DEFAULT_VERSION`].
    pub version: String,
}

/// How a group that is short of instances has fared.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Shortfall {
    /// In the units of the group's desired capacity.
    pub in_service: u32,
    /// The last attempt that has ended. Absent if none is on record.
    pub last_launch: Read<LaunchAttempt>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LaunchAttempt {
    pub at: Option<Timestamp>,
    /// Auto Scaling's message, if the launch failed.
    pub failure: Option<String>,
}

impl ScalingGroup {
    /// Whether a launch template, template version or launch configuration that it names is gone.
    pub fn lacks_template(&self) -> bool {
        self.launches.iter().any(Read::is_absent)
    }
}

/// A pending or running instance with a cluster tag.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Instance {
    pub id: String,
    pub cluster: String,
    pub owner: Owner,
    pub profile: Option<ProfileName>,
    #[serde(default)]
    pub windows: bool,
    pub launched: Option<Timestamp>,
}

/// What launched an instance, as its tags tell, with the name of that group or pool.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    Group(String),
    Karpenter(String),
    AutoMode(String),
    Nobody,
}

/// How firmly a tag ties a resource to a cluster, the firmest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    Named,
    Owned,
    Shared,
}

/// The clusters to which the tags tie a resource most firmly, in order of name.
pub fn tagged_clusters<'a>(tags: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<String> {
    let mut by_tie = BTreeMap::<Tie, BTreeSet<&str>>::new();
    for (key, value) in tags {
        let (tie, cluster) = match key.strip_prefix(CLUSTER_TAG_PREFIX) {
            Some(cluster) if value == "owned" => (Tie::Owned, cluster),
            Some(cluster) => (Tie::Shared, cluster),
            None if CLUSTER_NAME_TAGS.contains(&key) => (Tie::Named, value),
            None => continue,
        };
        if !cluster.is_empty() {
            by_tie.entry(tie).or_default().insert(cluster);
        }
    }
    let firmest = by_tie.into_values().next().unwrap_or_default();
    firmest.into_iter().map(str::to_owned).collect()
}

/// Whether a tag with this key names a group or pool of nodes, as those of EKS and eksctl do.
pub fn is_node_group_tag(key: &str) -> bool {
    key.ends_with("nodegroup-name") || key == "karpenter.sh/nodepool"
}

/// The first of [`tagged_clusters`].
pub fn tagged_cluster<'a>(tags: impl IntoIterator<Item = (&'a str, &'a str)>) -> Option<String> {
    tagged_clusters(tags).into_iter().next()
}
