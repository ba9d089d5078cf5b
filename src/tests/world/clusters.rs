//! The `clusters` of a world, with their managed node groups and Fargate profiles.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::activities::Activity;
use super::cni::{AWS_NODE, Cni};
use super::endpoint::{Grant, Kube};
use super::mappings::{self, AccessEntry};
use super::node_classes::{KarpenterApi, NodeClass};
use super::oidc::OidcProvider;
use super::shorthand::{Shorthand, list, optional, optional_section, section};
use super::time::Moment;
use super::{ACCOUNT, REGION, World, chain, iam};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cluster {
    /// `CONFIG_MAP`, `API_AND_CONFIG_MAP` (the default) or `API`.
    pub auth_mode: AuthMode,
    /// The default is `ACTIVE`. One that is `CREATING` has no endpoint and no OIDC issuer yet.
    status: Option<String>,
    /// The role that EKS runs as. The default is `cluster-role`, which the world then has.
    pub role: Option<String>,
    /// The messages of its health issues, by code.
    pub health: BTreeMap<String, String>,
    /// Whether it is a local cluster on an Outpost.
    pub outpost: bool,
    /// `ipv4` (the default) or `ipv6`.
    pub ip_family: IpFamily,
    /// Whether IAM has a provider for its issuer (the default), or that provider's audiences.
    pub oidc_provider: OidcProvider,
    /// The VPC CNI. `{}` is the add-on under the node roles. By default it has another CNI.
    #[serde(deserialize_with = "optional")]
    pub cni: Option<Cni>,
    /// Classes besides `default`, which an `auto_role` brings with it.
    #[serde(deserialize_with = "section")]
    pub node_classes: BTreeMap<String, NodeClass>,
    /// `v1` (the default) or `v1beta1`. Only the wire differs.
    karpenter_api: KarpenterApi,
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
    /// Whether the IAM user `admin` has an administrator's entry besides the others, where the mode
    /// reads entries. That is the default.
    pub admin: Option<bool>,
    /// Entries by role, or by any principal's ARN. The default has a correct entry for every node
    /// role.
    #[serde(deserialize_with = "optional_section")]
    pub access_entries: Option<BTreeMap<String, AccessEntry>>,
    /// Node roles to leave out of the default `aws_auth` and `access_entries`.
    pub unmapped: Vec<String>,
    /// How the Kubernetes endpoint answers. The default is `ok`.
    pub kube: Kube,
    /// What the auditor may read there: `all` (the default), or only `aws_auth`.
    pub grant: Grant,
    /// Whether that endpoint is public, which is the default.
    pub public: Option<bool>,
}

impl Shorthand for Cluster {
    const FIRST_KEY: &str = "auth_mode";
}

impl Cluster {
    /// Refuses keys that contradict each other.
    pub fn check(&self) -> Result<(), String> {
        for (name, class) in &self.node_classes {
            class.check(name)?;
        }
        self.cni.as_ref().map_or(Ok(()), Cni::check)
    }

    pub fn role(&self) -> &str {
        self.role.as_deref().unwrap_or(iam::CLUSTER_ROLE)
    }

    fn status(&self) -> &str {
        self.status.as_deref().unwrap_or("ACTIVE")
    }

    pub fn is_up(&self) -> bool {
        !matches!(self.status(), "CREATING" | "FAILED")
    }

    pub fn is_auto_mode(&self) -> bool {
        self.auto_mode.unwrap_or(self.auto_role.is_some())
    }

    /// The `auto_role`, while Auto Mode is on.
    pub fn built_in_pools_role(&self) -> Option<&String> {
        if self.is_auto_mode() {
            self.auto_role.as_ref()
        } else {
            None
        }
    }

    pub fn cni_service_account(&self) -> &str {
        self.cni
            .as_ref()
            .map_or(AWS_NODE, Cni::service_account_name)
    }
}

#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum IpFamily {
    #[default]
    Ipv4,
    Ipv6,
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
    /// How many nodes it wants. The default is 1.
    pub size: Option<usize>,
    /// How many it has. The default is `size`.
    pub running: Option<usize>,
    /// Its Auto Scaling group's attempts to launch one.
    #[serde(default, deserialize_with = "list")]
    pub activities: Vec<Activity>,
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
        let auto_role = cluster
            .built_in_pools_role()
            .map(|role| iam::role_arn(world, role));
        let (entries, other_entries) = mappings::collect_entries(world, name, cluster);
        let described = json!({
            "status": cluster.status(),
            "mode": cluster.auth_mode,
            "auto_role": auto_role,
            "nodegroups": collect_nodegroups(world, name, cluster),
            "fargate_profiles": collect_fargate_profiles(world, name, cluster),
            "entries": entries,
            "other_entries": other_entries,
            "aws_auth": mappings::collect_aws_auth(world, name, cluster),
            "chain": chain::collect(world, name, cluster),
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
