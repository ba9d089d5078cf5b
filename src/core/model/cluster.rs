//! An EKS cluster, as far as node identity goes.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Read, bare_name};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cluster {
    pub status: String,
    pub mode: AuthMode,
    pub auto_role: Option<String>,
    pub created: Option<Timestamp>,
    pub nodegroups: Read<BTreeMap<String, Read<Workers>>>,
    pub fargate_profiles: Read<BTreeMap<String, Read<Workers>>>,
    /// By principal ARN.
    pub entries: Read<BTreeMap<String, Read<AccessEntry>>>,
    /// `None` when the mode ignores it, or the cluster has no endpoint yet.
    pub aws_auth: Option<Read<ConfigMap>>,
    /// The monitor has read this cluster's aws-auth before.
    #[serde(default)]
    pub read_before: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum AuthMode {
    ConfigMap,
    ApiAndConfigMap,
    Api,
}

impl AuthMode {
    pub fn parse(text: &str) -> Option<Self> {
        [Self::ConfigMap, Self::ApiAndConfigMap, Self::Api].into_iter().find(|m| m.name().eq_ignore_ascii_case(text))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::ConfigMap => "CONFIG_MAP",
            Self::ApiAndConfigMap => "API_AND_CONFIG_MAP",
            Self::Api => "API",
        }
    }

    pub fn reads_entries(self) -> bool {
        self != Self::ConfigMap
    }

    pub fn reads_aws_auth(self) -> bool {
        self != Self::Api
    }
}

/// A managed node group or a Fargate profile.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Workers {
    pub arn: Option<String>,
    pub role_arn: String,
    pub status: String,
    /// `None` for Fargate.
    pub desired: Option<u32>,
    #[serde(default)]
    pub windows: bool,
    pub created: Option<Timestamp>,
    /// Health codes and their messages.
    #[serde(default)]
    pub health: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AccessEntry {
    /// The entry's type. AWS adds new ones, so it stays a string.
    pub kind: String,
    pub username: Option<String>,
    #[serde(default)]
    pub groups: Vec<String>,
    pub created: Option<Timestamp>,
    pub policies: Read<Vec<AccessPolicy>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AccessPolicy {
    pub arn: String,
    /// Empty for the whole cluster.
    #[serde(default)]
    pub namespaces: Vec<String>,
}

/// In a what-if, the key of a node entry whose principal is unknown.
pub const ANY_PRINCIPAL: &str = "*";
pub const AUTO_NODE_POLICY: &str = "AmazonEKSAutoNodePolicy";
pub const ADMIN_POLICY: &str = "AmazonEKSClusterAdminPolicy";

impl AccessPolicy {
    pub fn for_cluster(partition: &str, name: &str) -> Self {
        Self { arn: format!("arn:{partition}:eks::aws:cluster-access-policy/{name}"), namespaces: Vec::new() }
    }
}

impl AccessEntry {
    /// An entry as EKS makes it for a node role.
    pub fn of_kind(kind: &str, created: Timestamp) -> Self {
        Self {
            kind: kind.to_owned(),
            username: None,
            groups: Vec::new(),
            created: Some(created),
            policies: Read::Found(Vec::new()),
        }
    }

    /// The access policy of this name, if it is associated for the whole cluster.
    pub fn cluster_policy(&self, name: &str) -> Option<&AccessPolicy> {
        self.policies.found()?.iter().find(|policy| bare_name(&policy.arn) == name && policy.namespaces.is_empty())
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ConfigMap {
    pub data: BTreeMap<String, String>,
    /// Field managers that own part of `data`.
    #[serde(default)]
    pub managers: Vec<String>,
}
