//! Something that a cluster has, or had lately.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// How long something is remembered after it was lost, unless a finding still needs it.
const REMEMBERED_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);

/// It is stored: add fields only with a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Known<T> {
    /// As a look last saw it work.
    pub was: T,
    /// When a look first missed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lost: Option<Timestamp>,
}

impl<T> Known<T> {
    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.lost.is_some_and(|lost| lost + REMEMBERED_FOR < now)
    }
}

/// Takes in what a look saw. What it did not see is lost, unless `may_be_hidden` says otherwise.
///
/// What is present comes first, and then the latest losses, so that a cap cuts the oldest.
pub fn update<T, Key: Ord>(
    known: &mut Vec<Known<T>>,
    present: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> Key,
    may_be_hidden: impl Fn(&T) -> bool,
    now: Timestamp,
) {
    let mut by_key = BTreeMap::new();
    for mut earlier in known.drain(..) {
        if !may_be_hidden(&earlier.was) {
            earlier.lost.get_or_insert(now);
        }
        by_key.insert(key(&earlier.was), earlier);
    }
    for was in present {
        by_key.insert(key(&was), Known { was, lost: None });
    }
    known.extend(by_key.into_values());
    known.sort_by_key(|each| each.lost.map(std::cmp::Reverse));
}
