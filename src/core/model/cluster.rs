//! An EKS cluster, as far as node identity goes.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{AccessEntry, Read};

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
        [Self::ConfigMap, Self::ApiAndConfigMap, Self::Api]
            .into_iter()
            .find(|m| m.name().eq_ignore_ascii_case(text))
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

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ConfigMap {
    pub data: BTreeMap<String, String>,
    /// Field managers that own part of `data`.
    #[serde(default)]
    pub managers: Vec<String>,
}
