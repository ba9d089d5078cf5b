//! Access entries: how EKS gives an IAM principal an identity in a cluster without aws-auth.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::{AsRefStr, EnumString};

use super::{Read, Role, bare_name, is_service_linked};

/// In a what-if, the key of a node's entry whose principal is not known yet.
pub const ANY_PRINCIPAL: &str = "*";
/// The access policy that Auto Mode's nodes need beside their entry.
pub const AUTO_NODE_POLICY: &str = "AmazonEKSAutoNodePolicy";
/// The access policy that makes a principal an administrator.
pub const ADMIN_POLICY: &str = "AmazonEKSClusterAdminPolicy";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AccessEntry {
    pub kind: EntryType,
    pub username: Option<String>,
    #[serde(default)]
    pub groups: Vec<String>,
    pub created: Option<Timestamp>,
    pub policies: Read<Vec<AccessPolicy>>,
}

impl AccessEntry {
    /// An entry as EKS makes it when it is given nothing but a type.
    pub fn of_kind(kind: EntryType, created: Timestamp) -> Self {
        Self {
            kind,
            username: None,
            groups: Vec::new(),
            created: Some(created),
            policies: Read::Found(Vec::new()),
        }
    }

    /// The username, unless it is EKS's default. That is an ARN, which EKS refuses as a custom one.
    pub fn custom_username(&self) -> Option<&str> {
        self.username
            .as_deref()
            .filter(|name| !name.starts_with("arn:"))
    }

    pub fn has_group(&self, group: &str) -> bool {
        self.groups.iter().any(|own| own == group)
    }

    /// The access policy of this name, if it is associated for the whole cluster.
    pub fn cluster_policy(&self, name: &str) -> Option<&AccessPolicy> {
        self.policies
            .found()?
            .iter()
            .find(|policy| policy.is_for_cluster(name))
    }

    /// Whether it has Auto Mode's type, and is known to lack Auto Mode's policy.
    pub fn lacks_auto_node_policy(&self) -> bool {
        self.kind == EntryType::Ec2
            && self.policies.found().is_some()
            && self.cluster_policy(AUTO_NODE_POLICY).is_none()
    }

    /// Whether it was made for an earlier role of the same name, whose hidden id it still holds.
    pub fn is_stale_for(&self, role: &Role) -> bool {
        let (Some(entry_created), Some(role_created)) = (self.created, role.created) else {
            return false;
        };
        // EKS looks after the entries of its own service-linked roles.
        role_created > entry_created && !is_service_linked(&role.arn)
    }
}

/// The type of an access entry. Every type but `Standard` fixes the username and the groups to
/// those of one kind of node.
#[derive(Debug, Clone, PartialEq, Eq, AsRefStr, EnumString, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum EntryType {
    /// For people and programs.
    #[strum(serialize = "STANDARD")]
    Standard,
    /// For nodes that are named by their instance id, as Auto Mode's are.
    #[strum(serialize = "EC2")]
    Ec2,
    #[strum(serialize = "EC2_LINUX")]
    Ec2Linux,
    #[strum(serialize = "EC2_WINDOWS")]
    Ec2Windows,
    #[strum(serialize = "FARGATE_LINUX")]
    FargateLinux,
    #[strum(serialize = "HYBRID_LINUX")]
    HybridLinux,
    /// A type that AWS has added since. It gets the benefit of the doubt.
    #[strum(default, transparent)]
    Other(String),
}

impl EntryType {
    /// Whether EKS lets access policies be associated with an entry of this type.
    pub fn takes_access_policies(&self) -> bool {
        !matches!(self, Self::Ec2Linux | Self::Ec2Windows | Self::FargateLinux)
    }

    /// Whether a node on EC2 may be able to register under an entry of this type.
    pub fn may_suit_ec2(&self) -> bool {
        !matches!(
            self,
            Self::Standard | Self::FargateLinux | Self::HybridLinux
        )
    }
}

impl fmt::Display for EntryType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_ref())
    }
}

impl From<String> for EntryType {
    fn from(name: String) -> Self {
        Self::from(name.as_str())
    }
}

impl From<EntryType> for String {
    fn from(kind: EntryType) -> Self {
        kind.to_string()
    }
}

/// A set of Kubernetes permissions that AWS defines, as associated with one entry.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct AccessPolicy {
    pub arn: String,
    /// Where it applies. Empty means the whole cluster.
    #[serde(default)]
    pub namespaces: Vec<String>,
}

impl AccessPolicy {
    /// The policy of this name, for the whole cluster.
    pub fn for_cluster(partition: &str, name: &str) -> Self {
        Self {
            arn: format!("arn:{partition}:eks::aws:cluster-access-policy/{name}"),
            namespaces: Vec::new(),
        }
    }

    /// Its name, and its namespaces if it is not for the whole cluster.
    pub fn in_words(&self) -> String {
        let name = bare_name(&self.arn);
        if self.namespaces.is_empty() {
            name.to_owned()
        } else {
            format!("{name} (in {})", self.namespaces.join(", "))
        }
    }

    /// Whether it is the policy of this name, for the whole cluster.
    pub fn is_for_cluster(&self, name: &str) -> bool {
        bare_name(&self.arn) == name && self.namespaces.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_type_is_stored_as_eks_names_it_even_if_it_is_unknown() {
        for (kind, name) in [
            (EntryType::Ec2Linux, "EC2_LINUX"),
            (
                EntryType::Other("HYPERPOD_LINUX".to_owned()),
                "HYPERPOD_LINUX",
            ),
        ] {
            assert_eq!(json!(kind), json!(name));
            assert_eq!(
                serde_json::from_value::<EntryType>(json!(name)).unwrap(),
                kind
            );
        }
    }
}
