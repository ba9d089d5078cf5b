//! The way back to an earlier state of a cluster, as steps for a person to run.
//!
//! With kubectl, [`rows`] puts back what aws-auth has lost. Without it, [`entries`] lets the
//! administrators and the nodes in through access entries.

pub mod entries;
pub mod rows;

use jiff::Timestamp;
use serde::Serialize;

use crate::core::finding::Fix;
use crate::core::ledger::history::{Version, Versions};
use crate::core::ledger::index::Fingerprint;
use crate::core::model::{ConfigMap, Read};
use crate::core::text::list;

const VERSION: u32 = 1;

/// What `restore` prints. Its JSON is public: add fields, and never rename one.
#[derive(Debug, Serialize)]
pub struct Plan {
    version: u32,
    /// What the steps are for, or why there are none.
    pub description: String,
    pub steps: Vec<Fix>,
}

impl Plan {
    fn new(description: impl Into<String>, steps: Vec<Fix>) -> Self {
        Self {
            version: VERSION,
            description: description.into(),
            steps,
        }
    }
}

/// The version before the edit that broke the cluster. `None` if no edit has, or not lately.
///
/// `present` is the cluster's aws-auth, as just read.
pub fn default_version<'v>(
    versions: &'v Versions,
    present: Option<&Read<ConfigMap>>,
    now: Timestamp,
) -> Option<&'v Version> {
    let newest = versions.newest()?;
    // An edit that locks the monitor out is one that it never sees.
    let may_have_unseen_edit = Fingerprint::of(present?) != newest.fingerprint;
    if may_have_unseen_edit && !newest.broke {
        return Some(newest);
    }
    versions.before_last_break(now)
}

/// The version that a user has asked for. The error says which there are.
pub fn chosen_version(versions: &Versions, number: u64) -> Result<&Version, String> {
    versions.numbered(number).ok_or_else(|| {
        let numbers = versions.all().iter().rev();
        let numbers = list(numbers.map(|version| version.number.to_string()));
        format!("the ledger has no version {number} of this aws-auth; it has {numbers}")
    })
}

/// Such as "version 3, first seen at 03:12 UTC on 01 Dec 2026".
fn in_words(version: &Version) -> String {
    let seen = version.seen.strftime("%H:%M UTC on %d %b %Y");
    format!("version {}, first seen at {seen}", version.number)
}
