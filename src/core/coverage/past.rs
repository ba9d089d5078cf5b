//! What is known of a cluster's earlier state: from the monitor's ledger, or from before the change
//! that a what-if judges.

use std::collections::{BTreeMap, BTreeSet};

use super::Principal;
use crate::core::aws_auth::FoldedArn;
use crate::core::commands::LedgerAddress;
use crate::core::model::{ConfigMap, ProfileName, RoleDefinition, RoleName};

#[derive(Debug, Clone, Default)]
pub struct Past {
    /// The administrators that the cluster had when it last had any.
    pub administrators: Vec<Principal>,
    /// It was in `CONFIG_MAP` mode or did not exist, so EKS gives its creator an entry now.
    pub creator_was_unlisted: bool,
    /// The identity that each node role last worked under.
    pub nodes: BTreeMap<FoldedArn, Principal>,
    /// The last good definitions of roles that are gone.
    pub lost_roles: Vec<RoleDefinition>,
    /// The ARN of the node role that each instance profile last held.
    pub profiles: BTreeMap<ProfileName, String>,
    /// Only in the monitor, once a look has seen all the people: whoever was an administrator at
    /// the last look, or lately before it.
    pub familiar_administrators: Option<BTreeSet<FoldedArn>>,
    /// Only in the monitor, while the cluster refuses it.
    pub last_aws_auth: Option<StoredVersion>,
    /// Only in a what-if.
    pub before_change: Option<BeforeChange>,
}

/// The newest version of aws-auth in the ledger.
#[derive(Debug, Clone)]
pub struct StoredVersion {
    pub config_map: ConfigMap,
    /// The number of the version to go back to, which is this one's unless it broke the cluster.
    pub last_good: u64,
    pub ledger: LedgerAddress,
}

/// A cluster as it is before a planned change.
#[derive(Debug, Clone, Default)]
pub struct BeforeChange {
    /// Those whom a row of aws-auth lets in.
    pub row_holders: Vec<Principal>,
    /// The accounts that `mapAccounts` lets in.
    pub accounts: BTreeSet<String>,
    /// aws-auth could not be read, so the keys that the change leaves alone are unknown.
    pub has_unread_rows: bool,
}

impl Past {
    /// For a cluster of which nothing earlier is known.
    pub const NONE: &Self = &Self {
        administrators: Vec::new(),
        creator_was_unlisted: false,
        nodes: BTreeMap::new(),
        lost_roles: Vec::new(),
        profiles: BTreeMap::new(),
        familiar_administrators: None,
        last_aws_auth: None,
        before_change: None,
    };

    pub fn node(&self, role_arn: &str) -> Option<&Principal> {
        self.nodes.get(&FoldedArn::of_principal(role_arn))
    }

    pub fn lost_role(&self, name: &RoleName) -> Option<&RoleDefinition> {
        self.lost_roles
            .iter()
            .find(|role| name.is_in_arn(&role.arn))
    }
}
