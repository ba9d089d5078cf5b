//! A step of a planned change that AWS or Kubernetes would refuse.

use super::{AuthMode, OwnedClusterId, RoleName};

/// It exists only in the copy of an account that a what-if edits.
#[derive(Debug, Clone, PartialEq)]
pub struct Stall {
    /// The address or logical id of the resource, or the name of the export.
    pub at: String,
    pub cluster: Option<OwnedClusterId>,
    pub cause: StallCause,
}

#[derive(Debug, Clone, PartialEq)]
pub enum StallCause {
    ExportInUse(ImportedExport),
    /// `made_by` is the resource of the same change that creates the entry first, if one does.
    EntryExists {
        principal: String,
        made_by: Option<String>,
    },
    RoleNameTaken(RoleName),
    RoleNameTooLong(RoleName),
    /// A role, an instance profile or a cluster is replaced by creating one of the same name first.
    ReplacedUnderOwnName(String),
    /// An instance profile is given this ARN, and IAM takes only a role's name.
    ProfileGivenArn(String),
    /// The mode goes from `CONFIG_MAP` to this one in a single step.
    ModeSkipped(AuthMode),
    NoAwsAuthToPatch,
}

/// The export of a role or an instance profile that a change removes or changes.
#[derive(Debug, Clone, PartialEq)]
pub struct ImportedExport {
    pub region: String,
    pub stack: String,
    /// The logical id of the resource that it names, if that is the stack's own.
    pub logical_id: Option<String>,
    pub role: Option<RoleName>,
    pub is_removed: bool,
    pub importers: Vec<String>,
}

impl Stall {
    /// One that is in no cluster.
    pub fn new(at: &str, cause: StallCause) -> Self {
        Self {
            at: at.to_owned(),
            cluster: None,
            cause,
        }
    }
}
