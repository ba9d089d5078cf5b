//! What an alert says of the edit of aws-auth that it follows.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Version, Versions};
use crate::core::aws_auth::{MASTERS_GROUP, NODES_GROUP, RowChange};
use crate::core::commands::{LedgerAddress, Profiles, RestoreLine};
use crate::core::finding::Cause;
use crate::core::model::{ClusterId, short_arn};
use crate::core::text::shorten;

/// A finding may wait this long for its second look, or for new nodes to get their mapping.
const RECENT: SignedDuration = SignedDuration::from_mins(15);
/// These leave most of a Slack message to the findings.
const MOST_ROWS_NAMED: usize = 8;
const LONGEST_NAME: usize = 80;

/// How aws-auth differs from an earlier version. It is stored: add fields only with a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LastEdit {
    /// The number of the version that the cluster has.
    pub version: u64,
    /// The number of the version that it is compared with.
    pub earlier: u64,
    /// Whether nodes or the last administrators are out because of it.
    pub is_harmful: bool,
    /// Whether it broke the cluster, even if access entries have made up for that since.
    pub broke: bool,
    /// `None` if the earlier version was too large to store.
    pub rows: Option<Differences>,
    pub ledger: LedgerAddress,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Differences {
    pub removed: Rows,
    pub changed: Rows,
    pub added: Rows,
}

/// The first few of some rows, by their ARNs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    pub names: Vec<String>,
    pub count: usize,
}

impl LastEdit {
    /// The version that an alert should compare the newest with. `None` if no alert would be about
    /// the newest, because it is harmless and no longer new.
    pub fn version_to_compare(versions: &Versions, now: Timestamp) -> Option<&Version> {
        let [.., previous, newest] = versions.all() else {
            return None;
        };
        if !newest.broke && newest.seen + RECENT < now {
            return None;
        }
        if newest.ends_recovery {
            let newest_first = versions.all().iter().rev();
            return newest_first.skip_while(|it| !it.broke).find(|it| !it.broke);
        }
        if newest.broke || previous.broke {
            return versions.before_last_break(now);
        }
        Some(previous)
    }

    /// Whether news with this cause should tell of it. A harmless edit is not to be undone for a
    /// fault that some call to AWS has made.
    pub fn bears_on(&self, cause: Option<&Cause>) -> bool {
        self.broke || cause.is_none_or(Cause::is_aws_auth_edit)
    }

    /// Whether `restore` would have anything to put back.
    pub fn can_be_undone(&self) -> bool {
        let rows = self.rows.as_ref();
        rows.is_some_and(|rows| rows.removed.count + rows.changed.count > 0)
    }

    pub fn restore_line<'l>(&'l self, account: &'l str, cluster: ClusterId<'l>) -> RestoreLine<'l> {
        RestoreLine {
            ledger: &self.ledger,
            account,
            cluster,
            to: Some(self.earlier),
            profiles: Profiles::default(),
        }
    }
}

impl Differences {
    /// The rows of administrators and nodes are named first.
    pub fn new(mut changes: Vec<RowChange>, account: &str) -> Self {
        changes.sort_by_key(|change| {
            let row = change.row();
            (!row.has_group(MASTERS_GROUP), !row.has_group(NODES_GROUP))
        });
        let mut differences = Self::default();
        for change in &changes {
            let rows = match change {
                RowChange::Removed(_) => &mut differences.removed,
                RowChange::Changed { .. } => &mut differences.changed,
                RowChange::Added(_) => &mut differences.added,
            };
            rows.count += 1;
            if rows.names.len() < MOST_ROWS_NAMED {
                let name = short_arn(&change.row().arn, account);
                rows.names.push(shorten(name, LONGEST_NAME));
            }
        }
        differences
    }
}
