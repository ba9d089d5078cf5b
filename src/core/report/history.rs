//! Renders a cluster's history. Its JSON is public: add fields, and never rename one.

use anstyle::{AnsiColor, Style};
use jiff::Timestamp;
use serde_json::{Value, json};

use super::terminal::BOLD;
use crate::core::access::ListedPrincipal;
use crate::core::aws_auth::{Mapping, RowChange};
use crate::core::coverage::Principal;
use crate::core::ledger::history::{KnownAccess, Version};
use crate::core::ledger::index::{ClusterRecord, Fingerprint};
use crate::core::model::AccessPolicy;
use crate::core::text::{code, count, shorten, visible};

const VERSION: u32 = 1;
const REMOVED: Style = AnsiColor::Red.on_default();
const ADDED: Style = AnsiColor::Green.on_default();
/// A row can hold a username or groups of any length.
const LONGEST_LINE: usize = 1000;
const TIME: &str = "%Y-%m-%d %H:%M:%S UTC";

/// All that `history` shows.
pub struct ClusterHistory<'a> {
    pub cluster: &'a ClusterRecord,
    /// The newest comes first.
    pub versions: Vec<ComparedVersion<'a>>,
    pub access: &'a KnownAccess,
}

pub struct ComparedVersion<'a> {
    pub version: &'a Version,
    /// How it differs from the version before. `None` if either was too large to store.
    pub changes: Option<Vec<RowChange>>,
}

impl ClusterHistory<'_> {
    pub fn to_json(&self) -> Value {
        let versions: Vec<Value> = self.versions.iter().map(ComparedVersion::to_json).collect();
        let mut principals = Vec::new();
        for (principal, lost) in self.access.principals() {
            let mut listed = json!(ListedPrincipal::from(principal));
            listed["lost"] = json!(lost);
            principals.push(listed);
        }
        json!({
            "version": VERSION,
            "account": self.cluster.account,
            "region": self.cluster.region,
            "cluster": self.cluster.name,
            "versions": versions,
            "principals": principals,
        })
    }

    pub fn for_terminal(&self) -> String {
        let ClusterRecord {
            account,
            region,
            name,
            ..
        } = self.cluster;
        let mut blocks = vec![format!(
            "{BOLD}Cluster {} in {}, account {}: {} of aws-auth.{BOLD:#}",
            code(name),
            code(region),
            code(account),
            count(self.versions.len(), "version")
        )];
        if let Some(Fingerprint::Unreadable(obstacle)) = &self.cluster.aws_auth {
            let obstacle = code(&obstacle.to_string());
            blocks.push(format!(
                "The monitor cannot read aws-auth now ({obstacle}), so it may have changed since."
            ));
        }
        blocks.extend(self.versions.iter().map(ComparedVersion::for_terminal));

        let mut lost_entries = Vec::new();
        for (principal, lost) in self.access.principals() {
            if let Some(lost) = lost
                && principal.has_entry()
            {
                lost_entries.push(lost_entry(principal, lost));
            }
        }
        if !lost_entries.is_empty() {
            let title = "Access entries that were lately deleted or changed";
            blocks.push(format!(
                "{BOLD}{title}{BOLD:#}\n{}",
                lost_entries.join("\n")
            ));
        }
        blocks.join("\n\n") + "\n"
    }
}

impl ComparedVersion<'_> {
    fn to_json(&self) -> Value {
        let mut added = Vec::new();
        let mut removed = Vec::new();
        let mut changed = Vec::new();
        for change in self.changes.iter().flatten() {
            match change {
                RowChange::Added(row) => added.push(&row.arn),
                RowChange::Removed(row) => removed.push(&row.arn),
                RowChange::Changed { new, .. } => changed.push(&new.arn),
            }
        }
        json!({
            "number": self.version.number,
            "seen": self.version.seen,
            "actor": self.version.actor,
            "added": added,
            "removed": removed,
            "changed": changed,
            "broke": self.version.broke,
            "stored": self.version.is_stored,
            "compared": self.changes.is_some(),
        })
    }

    fn for_terminal(&self) -> String {
        let mut lines = vec![format!("{BOLD}{}{BOLD:#}", self.title())];
        let Some(changes) = &self.changes else {
            lines.push("  What changed is unknown: too much to store.".to_owned());
            return lines.join("\n");
        };
        for change in changes {
            if let RowChange::Removed(old) | RowChange::Changed { old, .. } = change {
                lines.push(styled(REMOVED, &format!("- {}", row_in_words(old))));
            }
            if let RowChange::Added(new) | RowChange::Changed { new, .. } = change {
                lines.push(styled(ADDED, &format!("+ {}", row_in_words(new))));
            }
        }
        if changes.is_empty() {
            lines.push("  Nobody's mapping changed.".to_owned());
        }
        lines.join("\n")
    }

    fn title(&self) -> String {
        let version = self.version;
        let seen = version.seen.strftime(TIME);
        let mut title = format!("Version {}, seen {seen}", version.number);
        if let Some(actor) = &version.actor {
            title += &format!(", by {}", code(actor));
        }
        if version.fingerprint == Fingerprint::Absent {
            title += " (no ConfigMap)";
        }
        if version.broke {
            title += " (locks nodes or administrators out)";
        }
        if !version.is_stored {
            title += " (too large to store)";
        }
        title
    }
}

fn row_in_words(row: &Mapping) -> String {
    let mut words = row.arn.clone();
    if !row.username.is_empty() {
        words += &format!("  as {}", row.username);
    }
    if !row.groups.is_empty() {
        words += &format!("  in {}", row.groups.join(", "));
    }
    words
}

fn lost_entry(principal: &Principal, lost: Timestamp) -> String {
    let mut rights: Vec<String> = principal
        .entry_type
        .iter()
        .map(ToString::to_string)
        .collect();
    rights.extend(principal.groups.iter().cloned());
    rights.extend(principal.policies.iter().map(AccessPolicy::in_words));
    let lost = lost.strftime(TIME);
    let line = format!("- {}  {}  until {lost}", principal.arn, rights.join(", "));
    styled(REMOVED, &line)
}

fn styled(style: Style, audited: &str) -> String {
    format!(
        "{style}{}{style:#}",
        visible(&shorten(audited, LONGEST_LINE))
    )
}
