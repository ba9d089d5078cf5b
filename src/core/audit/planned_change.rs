//! What a what-if's report says of the change itself. Its JSON is public: add fields, and never
//! rename one.

use serde::Serialize;
use strum::Display;

use crate::core::finding::Fix;
use crate::core::fix::planned_entry::PlannedEntry;
use crate::core::model::{ADMIN_POLICY, AuthMode, OwnedClusterId};
use crate::core::text::codes;

#[derive(Debug, Serialize)]
pub struct PlannedChange {
    /// Such as "Deleting role `node`".
    pub description: String,
    /// The nodes that the findings reach, as far as they can be counted.
    pub nodes: u64,
    /// What makes the change safe, in order. The last step is the change itself, unless something
    /// stands in its way. Empty if no steps are needed or known.
    pub steps: Vec<Fix>,
    /// Everyone but nodes whose access the change would alter.
    pub access: Vec<AccessChange>,
    /// The addresses or logical ids of the resources that could bear on identity, and whose effect
    /// is not modelled.
    pub not_judged: Vec<String>,
    /// Only for a switch to `API` mode.
    #[serde(flatten)]
    pub migration: Option<Migration>,
}

#[derive(Debug, Serialize)]
pub struct AccessChange {
    pub account: String,
    pub region: String,
    pub cluster: String,
    /// For an account in `mapAccounts`, its id.
    pub arn: String,
    pub change: Difference,
    /// Whether it is an administrator before the change, or after it.
    pub administrator: bool,
}

#[derive(Debug, Display, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Difference {
    Lost,
    Changed,
    Gained,
}

/// What becomes of a cluster's aws-auth on the way to `API` mode.
#[derive(Debug, Serialize)]
pub struct Migration {
    pub rows: Vec<MigratedRow>,
    #[serde(skip)]
    pub account: String,
    #[serde(skip)]
    pub cluster: OwnedClusterId,
    /// The mode that the cluster has now.
    #[serde(skip)]
    pub mode: AuthMode,
    /// Whether every row and entry could be read, so that `rows` accounts for all.
    #[serde(skip)]
    pub is_complete: bool,
    /// Whether entries override all the rows that have `system:masters`, and none makes an
    /// administrator. A step that failed halfway leaves that.
    #[serde(skip)]
    pub has_demoted_every_administrator: bool,
}

/// A row that works today, or that an access entry overrides.
#[derive(Debug, Serialize)]
pub struct MigratedRow {
    /// With its path, where that is known. For `mapAccounts`, the account's id.
    pub arn: String,
    pub outcome: RowOutcome,
    pub why: String,
    /// The entry that it needs and does not have.
    #[serde(skip)]
    pub new_entry: Option<NewRowEntry>,
}

#[derive(Debug, Display, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum RowOutcome {
    Lost,
    Changed,
    Carried,
}

#[derive(Debug)]
pub struct NewRowEntry {
    pub entry: PlannedEntry,
    pub predecessor: Predecessor,
}

/// What a principal has by the time that its new entry is to be made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Predecessor {
    None,
    /// An entry for an earlier role of the same name.
    Stale,
    /// This very entry, which EKS makes for a managed group or a Fargate profile.
    SameFromEks,
    /// An entry from EKS whose type does not suit all the role's nodes.
    UnsuitableFromEks,
}

impl Migration {
    pub fn rows_with(&self, outcome: RowOutcome) -> impl Iterator<Item = &MigratedRow> {
        self.rows.iter().filter(move |row| row.outcome == outcome)
    }

    /// Why the switch must not be made now. `None` if every row has an entry that will do.
    pub fn what_is_undone(&self) -> Option<String> {
        let lack_an_entry: Vec<&String> = self
            .rows
            .iter()
            .filter(|row| row.outcome == RowOutcome::Lost || row.new_entry.is_some())
            .map(|row| &row.arn)
            .collect();
        if !lack_an_entry.is_empty() {
            Some(format!(
                "no access entry is there for {}",
                codes(lack_an_entry)
            ))
        } else if !self.is_complete {
            Some("some rows, entries or roles could not be read".to_owned())
        } else if self.has_demoted_every_administrator {
            Some(format!("no administrator's entry has `{ADMIN_POLICY}` yet"))
        } else {
            None
        }
    }

    pub fn new_entries(&self) -> impl Iterator<Item = &NewRowEntry> {
        self.rows.iter().filter_map(|row| row.new_entry.as_ref())
    }
}
