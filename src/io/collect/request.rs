//! Says what to read of an account.

use std::collections::BTreeSet;

use super::ClassDepth;
use super::stacks::StackDepth;
use crate::core::ledger::index::Index;
use crate::core::model::{Iam, ProfileName, RoleName, Scope};

/// What to read of one account.
///
/// The scope alone is enough for an audit: it leads to the clusters, their nodes, and the roles and
/// stacks on which those depend. The other fields ask for more than that, or for less.
#[derive(Debug, Clone, Default)]
pub struct ReadRequest {
    pub scope: Scope,
    /// A bulk listing of the account's IAM that the caller already has, to use in place of a new
    /// one. What it lacks is still read by name.
    pub iam: Option<Iam>,
    /// Read the node roles, the scope's roles and the instance profiles in use by name, even if
    /// the bulk listing has them. The snapshot then shows whether those calls work.
    pub read_by_name: bool,
    /// Add one role of the bulk listing to the scope's roles, so that `read_by_name` has a role to
    /// read even if no node uses any.
    pub probe_one_role: bool,
    /// Roles to read with their policies, even if no node uses them.
    pub more_roles: BTreeSet<RoleName>,
    /// The ARNs of managed policies to read, even if no node role has them.
    pub more_policies: BTreeSet<String>,
    /// Instance profiles to read with their roles, even if no group or instance uses them.
    pub more_profiles: BTreeSet<ProfileName>,
    /// Read the OIDC provider of each cluster, even if its CNI does not use IRSA.
    pub every_provider: bool,
    /// Which node classes to read.
    pub classes: ClassDepth,
    /// How much to read of the stacks.
    pub stacks: StackDepth,
    /// Roles to treat as node roles when following stacks' exports, even if no node in scope uses
    /// them.
    pub exported_roles: BTreeSet<RoleName>,
    /// Records of earlier looks. The mapped roles that they vouch for are not read, and neither are
    /// the stacks that they know to hold nothing that the nodes use.
    pub trusted: Index,
    /// Mapped roles to read even if a trusted record vouches for them.
    pub roles_of_findings: BTreeSet<RoleName>,
    /// Regions to leave out of the snapshot if a service control policy denies the listing of
    /// their clusters. In any other region, that denial is recorded as a failed read.
    pub skippable_regions: BTreeSet<String>,
}
