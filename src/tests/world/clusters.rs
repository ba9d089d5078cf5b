//! The `clusters` of a world, with their managed node groups and Fargate profiles.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::mappings::{self, AccessEntry, Kube};
use super::shorthand::{Shorthand, optional_section, section};
use super::time::Moment;
use super::{ACCOUNT, REGION, World, iam};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cluster {
    /// `CONFIG_MAP`, `API_AND_CONFIG_MAP` (the default) or `API`.
    pub auth_mode: AuthMode,
    #[serde(deserialize_with = "section")]
    pub nodegroups: BTreeMap<String, Nodegroup>,
    #[serde(deserialize_with = "section")]
    pub fargate_profiles: BTreeMap<String, FargateProfile>,
    /// The node role of Auto Mode's built-in pools.
    pub auto_role: Option<String>,
    /// Whether Auto Mode is on. By default it is on if there is an `auto_role`.
    auto_mode: Option<bool>,
    /// The `data` of aws-auth. The default has a correct row for every node role.
    pub aws_auth: Option<BTreeMap<String, String>>,
    /// The field managers of aws-auth, such as `Terraform`.
    pub managers: Vec<String>,
    /// Entries by role. The default has a correct entry for every node role.
    #[serde(deserialize_with = "optional_section")]
    pub access_entries: Option<BTreeMap<String, AccessEntry>>,
    /// Node roles to leave out of the default `aws_auth` and `access_entries`.
    pub unmapped: Vec<String>,
    /// How the Kubernetes endpoint answers the request for aws-auth. The default is `ok`.
    pub kube: Kube,
    /// Whether that endpoint is public, which is the default.
    pub public: Option<bool>,
}

impl Shorthand for Cluster {
    const FIRST_KEY: &str = "auth_mode";
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum AuthMode {
    ConfigMap,
    #[default]
    ApiAndConfigMap,
    Api,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Nodegroup {
    pub role: String,
    /// How many nodes it has. The default is 1.
    pub size: Option<usize>,
    /// The name of the instance profile that EKS made for it, if the case needs to know it.
    pub profile: Option<String>,
    /// For each instance that runs under another profile than the group's, that profile.
    #[serde(default)]
    pub strays: Vec<String>,
    /// The default is a Linux one.
    ami_type: Option<String>,
    /// Whether its instances run Windows. By default `ami_type` decides.
    windows: Option<bool>,
    /// The default is `ACTIVE`.
    status: Option<String>,
    /// The messages of its health issues, by code.
    #[serde(default)]
    health: BTreeMap<String, String>,
    pub created: Option<Moment>,
}

impl Shorthand for Nodegroup {
    const FIRST_KEY: &str = "role";
}

impl Nodegroup {
    fn has_windows_ami(&self) -> bool {
        self.ami_type
            .as_ref()
            .is_some_and(|ami| ami.starts_with("WINDOWS"))
    }

    pub fn runs_windows(&self) -> bool {
        self.windows.unwrap_or(self.has_windows_ami())
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FargateProfile {
    pub role: String,
    /// The default is `ACTIVE`.
    status: Option<String>,
    /// The messages of its health issues, by code.
    #[serde(default)]
    health: BTreeMap<String, String>,
    created: Option<Moment>,
}

impl Shorthand for FargateProfile {
    const FIRST_KEY: &str = "role";
}

/// The `clusters` of the snapshot's region.
pub fn collect(world: &World) -> Value {
    let mut reads = Map::new();
    for (name, cluster) in &world.clusters {
        let auto_role = match (cluster.auto_mode, &cluster.auto_role) {
            (Some(false), _) | (_, None) => None,
            (_, Some(role)) => Some(iam::role_arn(world, role)),
        };
        let described = json!({
            "status": "ACTIVE",
            "mode": cluster.auth_mode,
            "auto_role": auto_role,
            "nodegroups": collect_nodegroups(world, name, cluster),
            "fargate_profiles": collect_fargate_profiles(world, name, cluster),
            "entries": mappings::collect_entries(world, name, cluster),
            "aws_auth": mappings::collect_aws_auth(world, name, cluster),
        });
        reads.insert(
            name.clone(),
            world.faults.read("eks:DescribeCluster", name, described),
        );
    }
    world.faults.read("eks:ListClusters", "", reads)
}

fn collect_nodegroups(world: &World, cluster_name: &str, cluster: &Cluster) -> Value {
    let mut reads = Map::new();
    for (name, group) in &cluster.nodegroups {
        let described = json!({
            "role_arn": iam::role_arn(world, &group.role),
            "status": group.status.as_deref().unwrap_or("ACTIVE"),
            "desired": group.size.unwrap_or(1),
            "windows": group.has_windows_ami(),
            "created": group.created.unwrap_or(Moment::LATER),
            "health": group.health,
        });
        let about = format!("{cluster_name} {name}");
        reads.insert(
            name.clone(),
            world
                .faults
                .read("eks:DescribeNodegroup", &about, described),
        );
    }
    world.faults.read("eks:ListNodegroups", cluster_name, reads)
}

fn collect_fargate_profiles(world: &World, cluster_name: &str, cluster: &Cluster) -> Value {
    let mut reads = Map::new();
    for (name, profile) in &cluster.fargate_profiles {
        let arn = format!("arn:aws:eks:{REGION}:{ACCOUNT}:fargateprofile/{cluster_name}/{name}/1");
        let described = json!({
            "arn": arn,
            "role_arn": iam::role_arn(world, &profile.role),
            "status": profile.status.as_deref().unwrap_or("ACTIVE"),
            "created": profile.created.unwrap_or(Moment::LATER),
            "health": profile.health,
        });
        let about = format!("{cluster_name} {name}");
        let read = world
            .faults
            .read("eks:DescribeFargateProfile", &about, described);
        reads.insert(name.clone(), read);
    }
    world
        .faults
        .read("eks:ListFargateProfiles", cluster_name, reads)
}
