//! An IAM role, and the instance profile through which an instance gets it.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Failure, PolicyDocument, ProfileName, Read, RoleName, Service, is_service_linked,
    sounds_like_nodes,
};

/// The path under which Karpenter makes instance profiles.
pub const KARPENTER_PATH: &str = "/karpenter/";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Role {
    pub name: RoleName,
    /// With its path.
    pub arn: String,
    pub created: Option<Timestamp>,
    pub trust: PolicyDocument,
    /// The cluster that its tags name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    /// The ARN of its permissions boundary.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub boundary: Option<String>,
    /// `None` when they were not read, because only the role's existence mattered.
    pub grants: Option<Read<Grants>>,
    /// Set when the instance profiles that hold it were wanted and could not be listed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub profiles_failure: Option<Failure>,
}

/// The policies that give a role its permissions.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Grants {
    /// The ARNs of its managed policies.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attached: Vec<String>,
    /// Its inline policies, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub inline: BTreeMap<String, PolicyDocument>,
}

impl Role {
    /// A role that trusts nobody, and of which nothing else is known.
    pub fn new(name: RoleName, arn: String) -> Self {
        Self {
            name,
            arn,
            created: None,
            trust: PolicyDocument::empty(),
            cluster: None,
            boundary: None,
            grants: None,
            profiles_failure: None,
        }
    }

    /// The ARNs of its attached policies and of its boundary.
    pub fn policy_arns(&self) -> impl Iterator<Item = &String> {
        let grants = self.grants.iter().filter_map(Read::found);
        grants
            .flat_map(|grants| &grants.attached)
            .chain(&self.boundary)
    }

    /// Whether any service that runs nodes may assume it.
    pub fn could_run_nodes(&self) -> bool {
        let trust = self.trust.as_trust();
        [Service::Ec2, Service::Fargate, Service::Hybrid]
            .into_iter()
            .any(|service| trust.may_allow(service, None))
    }

    /// Whether its trust policy names the service itself.
    pub fn is_made_for(&self, service: Service) -> bool {
        self.trust.as_trust().names(service)
    }

    /// AWS picks the names of service-linked and Identity Center roles.
    pub fn is_named_by_aws(&self) -> bool {
        is_service_linked(&self.arn)
            || self.arn.contains(":role/aws-reserved/")
            || self.arn.contains("/AWSReservedSSO_")
    }

    /// Whether its trust policy, with its tags or name, says that it was made for nodes.
    pub fn looks_like_node_role(&self) -> bool {
        let is_labelled_so = self.cluster.is_some() || sounds_like_nodes(&self.name);
        self.is_made_for(Service::Fargate) || (is_labelled_so && self.is_made_for(Service::Ec2))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct InstanceProfile {
    pub name: ProfileName,
    pub path: String,
    /// `None` when it is empty.
    pub role_arn: Option<String>,
}

impl InstanceProfile {
    pub fn holds(&self, role: &RoleName) -> bool {
        self.role_arn
            .as_deref()
            .is_some_and(|arn| role.is_in_arn(arn))
    }

    /// The region and cluster in a path of the form `/karpenter/REGION/CLUSTER/UID/`.
    pub fn karpenter_cluster(&self) -> Option<(&str, &str)> {
        let mut parts = self.path.strip_prefix(KARPENTER_PATH)?.split('/');
        Some((parts.next()?, parts.next()?))
    }
}

/// All that it takes to make a role again. The ledger stores it: add fields only with a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RoleDefinition {
    /// With its path.
    pub arn: String,
    /// As JSON.
    pub trust: String,
    /// The ARN of its permissions boundary.
    pub boundary: Option<String>,
    /// The ARNs of its managed policies.
    pub attached: BTreeSet<String>,
    /// Its inline policies as JSON, by name.
    pub inline: BTreeMap<String, String>,
}

impl RoleDefinition {
    /// `None` unless the role's trust policy and its own policies were read in full.
    pub fn of(role: &Role) -> Option<Self> {
        let grants = role.grants.as_ref()?.found()?;
        let mut inline = BTreeMap::new();
        for (name, document) in &grants.inline {
            inline.insert(name.clone(), document.to_json()?);
        }
        Some(Self {
            arn: role.arn.clone(),
            trust: role.trust.to_json()?,
            boundary: role.boundary.clone(),
            attached: grants.attached.iter().cloned().collect(),
            inline,
        })
    }

    pub fn name(&self) -> RoleName {
        RoleName::in_arn(&self.arn)
    }
}
