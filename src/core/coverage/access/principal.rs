//! One IAM principal, and who it is in a cluster.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::core::aws_auth::{FoldedArn, MASTERS_GROUP, Mapping};
use crate::core::commands::READERS;
use crate::core::model::{ADMIN_POLICY, AccessEntry, AccessPolicy, EntryType, without_path};
use crate::core::text::codes;

/// A role or a user with its effective identity. The ledger stores it: add fields only with a
/// default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Principal {
    /// With its path, where that is known.
    pub arn: String,
    pub kind: PrincipalKind,
    /// The type of its access entry. `None` if a row of aws-auth lets it in.
    pub entry_type: Option<EntryType>,
    pub username: Option<String>,
    pub groups: Vec<String>,
    pub policies: Vec<AccessPolicy>,
    #[serde(skip)]
    pub entry_created: Option<Timestamp>,
    /// Only a principal that gets in is ever stored.
    #[serde(skip)]
    pub standing: Standing,
}

#[derive(Debug, Display, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum PrincipalKind {
    /// A human, or a program such as a pipeline.
    Person,
    Node,
    /// A service-linked role, or the auditor.
    Service,
}

/// Whether a principal's mapping lets anyone in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Standing {
    /// IAM users and other accounts' roles are not looked up, and count as this.
    #[default]
    GetsIn,
    RoleIsGone,
    /// Its entry was made for an earlier role of the same name.
    StaleEntry,
    RoleIsUnread,
    /// It gets in, but its access policies are unread, or it may run nodes that could not be seen.
    RightsInDoubt,
}

impl Principal {
    /// The person that a row makes of the principal with this ARN.
    pub fn of_row(arn: &str, row: &Mapping) -> Self {
        Self {
            arn: arn.to_owned(),
            kind: PrincipalKind::Person,
            entry_type: None,
            username: (!row.username.is_empty()).then(|| row.username.clone()),
            groups: row.groups.clone(),
            policies: Vec::new(),
            entry_created: None,
            standing: Standing::GetsIn,
        }
    }

    /// The person that an access entry makes of the principal with this ARN.
    pub fn of_entry(arn: &str, entry: &AccessEntry) -> Self {
        Self {
            arn: arn.to_owned(),
            kind: PrincipalKind::Person,
            entry_type: Some(entry.kind.clone()),
            username: entry.username.clone(),
            groups: entry.groups.clone(),
            policies: entry.policies.found().cloned().unwrap_or_default(),
            entry_created: entry.created,
            standing: Standing::GetsIn,
        }
    }

    pub fn id(&self) -> FoldedArn {
        FoldedArn::of_principal(&self.arn)
    }

    pub fn has_entry(&self) -> bool {
        self.entry_type.is_some()
    }

    /// False only if it is known to be refused.
    pub fn may_get_in(&self) -> bool {
        !matches!(self.standing, Standing::RoleIsGone | Standing::StaleEntry)
    }

    pub fn is_in_doubt(&self) -> bool {
        matches!(
            self.standing,
            Standing::RoleIsUnread | Standing::RightsInDoubt
        )
    }

    /// Whether its mapping gives every right, whoever it is and whether or not it gets in.
    pub fn has_full_rights(&self) -> bool {
        self.groups.iter().any(|group| group == MASTERS_GROUP)
            || self
                .policies
                .iter()
                .any(|policy| policy.is_for_cluster(ADMIN_POLICY))
    }

    pub fn is_administrator(&self) -> bool {
        self.kind == PrincipalKind::Person && self.may_get_in() && self.has_full_rights()
    }

    /// Whether it is a person whom RBAC, which is not read, may give any right.
    pub fn has_custom_rights(&self) -> bool {
        self.kind == PrincipalKind::Person
            && self.may_get_in()
            && self.groups.iter().any(|group| is_custom_group(group))
    }

    pub fn is_auditor(&self) -> bool {
        self.kind == PrincipalKind::Service && self.groups.iter().any(|group| group == READERS)
    }

    /// The username, unless it is the one that EKS gives an entry by default.
    pub fn custom_username(&self) -> Option<&str> {
        let username = self.username.as_deref()?;
        (!username.starts_with("arn:")).then_some(username)
    }

    /// What a row that this principal's entry overrides would give it beyond that entry.
    pub fn shortfall_against<'r>(&self, row: &'r Mapping) -> Shortfall<'r> {
        let is_needed =
            |group: &str| is_custom_group(group) || (group == READERS && !self.has_full_rights());
        Shortfall {
            full_rights: row.has_group(MASTERS_GROUP) && !self.has_full_rights(),
            groups: row
                .groups
                .iter()
                .filter(|group| is_needed(group) && !self.groups.contains(group))
                .collect(),
        }
    }

    /// Its username and groups, as a row of aws-auth would have them.
    pub fn as_row(&self) -> Mapping {
        Mapping {
            arn: without_path(&self.arn),
            username: self.username.clone().unwrap_or_default(),
            groups: self.groups.clone(),
        }
    }
}

/// The rights that a row gives and an access entry does not.
#[derive(Debug)]
pub struct Shortfall<'r> {
    pub full_rights: bool,
    pub groups: BTreeSet<&'r String>,
}

impl Shortfall<'_> {
    pub fn is_empty(&self) -> bool {
        !self.full_rights && self.groups.is_empty()
    }

    /// Such as "`system:masters` and `deployers`".
    pub fn in_words(&self) -> String {
        let masters = self.full_rights.then_some(MASTERS_GROUP);
        codes(
            masters
                .into_iter()
                .chain(self.groups.iter().map(|group| group.as_str())),
        )
    }
}

/// Whether only the cluster's own RBAC says what the group may do.
pub fn is_custom_group(group: &str) -> bool {
    !group.is_empty() && !group.starts_with("system:") && group != READERS
}
