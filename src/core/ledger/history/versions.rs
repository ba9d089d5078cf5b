//! The list of a cluster's versions of aws-auth, and what one look changes in it.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::core::finding::Cause;
use crate::core::ledger::index::Fingerprint;
use crate::core::model::{ConfigMap, Read};

const MOST_VERSIONS: usize = 20;
/// How long a version is kept after the next has replaced it.
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(90 * 24);
/// For this long after a cluster has recovered, `restore` still goes back to before it broke.
pub(super) const AFTERMATH: SignedDuration = SignedDuration::from_hours(24);
/// A look reads aws-auth a little after it starts.
const READING_TIME: SignedDuration = SignedDuration::from_secs(10);

/// It is stored: add fields only with a default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Versions {
    /// Rises with every write. A write succeeds only if the stored revision is the one before.
    pub revision: u64,
    /// When the look that last changed the list began to read. An older look adds nothing.
    looked: Timestamp,
    /// No number is given out twice, even to a new cluster of the same name.
    last_number: u64,
    /// The oldest comes first.
    list: Vec<Version>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub number: u64,
    /// When a look first saw it.
    pub seen: Timestamp,
    /// Who wrote it, if an audit log said so.
    pub actor: Option<String>,
    pub fingerprint: Fingerprint,
    /// It lacks or damages a row that nodes, or the last administrators, depended on.
    pub broke: bool,
    /// It is the first to lack one of those rows. A later one may only have failed to mend that.
    pub did_new_harm: bool,
    /// It follows versions that broke the cluster, and has every row that those had lost.
    pub ends_recovery: bool,
    /// False if its text was too large.
    pub is_stored: bool,
}

/// Names the item that holds a version's text. Workers that race for a number write different
/// items, unless they saw the same text.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct TextId {
    pub number: u64,
    pub fingerprint: String,
}

impl Version {
    pub fn text_id(&self) -> TextId {
        TextId {
            number: self.number,
            fingerprint: self.fingerprint.clone().into(),
        }
    }
}

/// What one look saw of a cluster's aws-auth.
#[derive(Debug, Clone, Copy)]
pub struct Sighting<'a> {
    /// When the look began to read the cluster.
    pub read_at: Timestamp,
    pub cluster_created: Option<Timestamp>,
    /// `None` in `API` mode, where the versions only grow old.
    pub aws_auth: Option<&'a Read<ConfigMap>>,
    pub cause: Option<&'a Cause>,
    pub harm: Harm,
}

/// Whether nodes or the last administrators are out for want of a row that they had.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Harm {
    None,
    /// Each time is when the look began to read that first missed such a row.
    Done {
        first: Timestamp,
        latest: Timestamp,
    },
}

impl Harm {
    pub fn at(times: impl IntoIterator<Item = Timestamp>) -> Self {
        let times: BTreeSet<Timestamp> = times.into_iter().collect();
        match (times.first(), times.last()) {
            (Some(&first), Some(&latest)) => Self::Done { first, latest },
            _ => Self::None,
        }
    }
}

impl Versions {
    /// The oldest comes first.
    pub fn all(&self) -> &[Version] {
        &self.list
    }

    pub fn newest(&self) -> Option<&Version> {
        self.list.last()
    }

    pub fn numbered(&self, number: u64) -> Option<&Version> {
        self.list.iter().find(|version| version.number == number)
    }

    pub fn last_good(&self) -> Option<&Version> {
        self.list.iter().rfind(|version| !version.broke)
    }

    /// The version before the edit that last broke the cluster, unless all is back or the cluster
    /// recovered long ago.
    pub fn before_last_break(&self, now: Timestamp) -> Option<&Version> {
        let position = self.list.iter().rposition(|version| version.broke)?;
        let (until_break, since) = self.list.split_at(position + 1);
        let is_long_ago = since
            .first()
            .is_some_and(|first| first.seen + AFTERMATH < now);
        if is_long_ago || since.iter().any(|version| version.ends_recovery) {
            return None;
        }
        until_break.iter().rfind(|version| !version.broke)
    }

    /// The versions after `earlier` that a harmful edit of the last break replaced.
    ///
    /// A cluster can stay broken in one way for long, and gain rows which a second edit then drops.
    pub fn replaced_by_harm(&self, earlier: &Version, now: Timestamp) -> Vec<&Version> {
        let Some(before_break) = self.before_last_break(now) else {
            return Vec::new();
        };
        let pairs = self.list.iter().zip(self.list.iter().skip(1));
        pairs
            .filter(|(_, next)| {
                next.broke && next.did_new_harm && next.number > before_break.number
            })
            .map(|(replaced, _)| replaced)
            .filter(|replaced| replaced.number > earlier.number)
            .collect()
    }

    /// Whether no list can ever name the text again.
    pub fn has_no_use_for(&self, text: &TextId) -> bool {
        let listed = self.numbered(text.number);
        text.number <= self.last_number && listed.is_none_or(|listed| listed.text_id() != *text)
    }

    /// Forgets the versions if they were those of an earlier cluster of the same name.
    pub fn of_cluster_created(mut self, created: Option<Timestamp>) -> Self {
        if created.is_some_and(|created| created > self.looked) {
            self.list.clear();
        }
        self
    }

    /// Adds a version if the look saw a new one, and says whether it did. Its text is taken to be
    /// stored.
    pub(super) fn add_if_new(&mut self, sighting: &Sighting) -> bool {
        let Some(fingerprint) = sighting.aws_auth.map(Fingerprint::of) else {
            return false;
        };
        let is_newest = self
            .newest()
            .is_some_and(|newest| newest.fingerprint == fingerprint);
        if is_newest {
            self.credit_newest(sighting);
        }
        if is_newest || !fingerprint.was_read() || sighting.read_at < self.looked {
            return false;
        }
        self.last_number += 1;
        self.list.push(Version {
            number: self.last_number,
            seen: sighting.read_at,
            actor: editor(sighting).and_then(|cause| cause.actor.clone()),
            fingerprint,
            broke: false,
            did_new_harm: false,
            ends_recovery: false,
            is_stored: true,
        });
        true
    }

    pub(super) fn note_newest_is_too_large(&mut self) {
        if let Some(newest) = self.list.last_mut() {
            newest.is_stored = false;
        }
    }

    pub(super) fn note_newest_ends_recovery(&mut self) {
        if let Some(newest) = self.list.last_mut() {
            newest.ends_recovery = true;
        }
    }

    /// The watch may see an edit before the audit log says who made it.
    fn credit_newest(&mut self, sighting: &Sighting) {
        let Some(Cause {
            actor,
            time: Some(time),
            ..
        }) = editor(sighting)
        else {
            return;
        };
        if let [.., previous, newest] = self.list.as_mut_slice()
            && newest.actor.is_none()
            && (previous.seen..=newest.seen + READING_TIME).contains(time)
        {
            newest.actor.clone_from(actor);
        }
    }

    /// Marks the versions that did harm, and drops those that are no longer to be kept.
    pub(super) fn judge(&mut self, sighting: &Sighting) {
        let could_not_read = sighting
            .aws_auth
            .is_some_and(|read| read.failure().is_some());
        if could_not_read || sighting.read_at < self.looked {
            return;
        }
        if sighting.aws_auth.is_some() {
            self.mark(sighting);
        }
        self.prune(sighting.read_at);
    }

    fn mark(&mut self, sighting: &Sighting) {
        let Some(newest) = self.list.last_mut() else {
            return;
        };
        match sighting.harm {
            Harm::Done { first, latest } => {
                newest.broke = true;
                for version in &mut self.list {
                    version.broke |= version.seen >= first;
                }
                if let Some(version) = self.list.iter_mut().find(|version| version.seen >= latest) {
                    version.did_new_harm = true;
                }
            }
            // The cluster has done without the rows for a day, so they were meant to go.
            Harm::None if newest.seen + AFTERMATH < sighting.read_at => newest.broke = false,
            Harm::None => {}
        }
    }

    fn prune(&mut self, now: Timestamp) {
        let mut good = self.list.iter().filter(|version| !version.broke);
        let always_kept = [
            good.clone().next_back().map(|version| version.number),
            good.rfind(|version| version.is_stored)
                .map(|version| version.number),
        ];
        let first_recent = self.list.len().saturating_sub(MOST_VERSIONS);
        let mut kept = Vec::new();
        for (position, version) in self.list.iter().enumerate() {
            let successor = self.list.get(position + 1);
            let has_expired = successor.is_some_and(|next| next.seen + KEPT_FOR < now);
            if (position >= first_recent && !has_expired)
                || always_kept.contains(&Some(version.number))
            {
                kept.push(version.clone());
            }
        }
        self.list = kept;
    }

    /// Makes it the successor of the list that it was copied from.
    pub(super) fn advance(&mut self, read_at: Timestamp) {
        self.revision += 1;
        self.looked = self.looked.max(read_at);
    }
}

/// The look's cause, if it is an audit log's record of an edit.
fn editor<'a>(sighting: &Sighting<'a>) -> Option<&'a Cause> {
    sighting
        .cause
        .filter(|cause| cause.is_aws_auth_edit() && cause.actor.is_some())
}
