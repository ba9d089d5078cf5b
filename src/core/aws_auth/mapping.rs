//! What a row of aws-auth says: which IAM principal becomes which Kubernetes identity.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::core::model::without_path;

/// The group that a node needs in order to register.
pub const NODES_GROUP: &str = "system:nodes";
/// The group whose members may do anything.
pub const MASTERS_GROUP: &str = "system:masters";
/// The group that Kubernetes puts every caller in.
pub const EVERYONE_GROUP: &str = "system:authenticated";

/// Who a caller becomes in Kubernetes. The ledger stores it: add fields only with a default.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mapping {
    /// As it was written. Compare it through [`FoldedArn`].
    pub arn: String,
    pub username: String,
    pub groups: Vec<String>,
}

impl Mapping {
    pub fn folded_arn(&self) -> FoldedArn {
        FoldedArn::new(&self.arn)
    }

    pub fn has_group(&self, group: &str) -> bool {
        self.groups.iter().any(|have| have == group)
    }

    /// Whether both give the same username and the same groups, in any order.
    pub fn same_identity(&self, other: &Self) -> bool {
        self.username == other.username && self.group_set() == other.group_set()
    }

    fn group_set(&self) -> BTreeSet<&String> {
        self.groups.iter().collect()
    }
}

/// An ARN as the authenticator compares it: whole, untrimmed, and without regard to case.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FoldedArn(String);

impl FoldedArn {
    pub fn new(arn: &str) -> Self {
        Self(arn.to_ascii_lowercase())
    }

    /// The same for a principal whether its ARN comes from a row or from an access entry. Only
    /// an entry has a role's path.
    pub fn of_principal(arn: &str) -> Self {
        Self::new(&without_path(arn))
    }
}
