//! What the ledger holds of one finding, and the notices that follow from it.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::history::LastEdit;
use super::{Audience, Notice, NoticeOptions, Status};
use crate::core::audit::Basis;
use crate::core::finding::{Cause, Finding, Resolution};
use crate::core::rules;

/// A finding that opens or rises in severity this many times within [`FLAPPING_WINDOW`] flaps.
const FLAPPING_COUNT: usize = 3;
pub(super) const FLAPPING_WINDOW: SignedDuration = SignedDuration::from_hours(1);

/// What a topic has heard of a finding.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Told {
    /// Nothing, or that it resolved.
    #[default]
    Nothing,
    /// Perhaps that it opened.
    Opening,
    /// That it is open, as of this revision of the entry.
    Open(u32),
    /// That it opened, and perhaps that it resolved.
    Closing,
}

/// A look disagreed with [`Entry::open`], and a second one has yet to confirm it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Pending {
    pub since: Timestamp,
    pub cause: Option<Cause>,
}

/// One finding and its history. It is stored: add fields only with a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub finding: Finding,
    #[serde(default)]
    pub open: bool,
    #[serde(default)]
    pub(super) pending: Option<Pending>,
    /// Why it resolved, if it has.
    #[serde(default)]
    pub(super) reason: Option<Resolution>,
    /// Rises when it opens or changes.
    #[serde(default)]
    pub(super) revision: u32,
    /// Digests of the node sources that have been announced since it opened.
    #[serde(default)]
    pub(super) sources: BTreeSet<String>,
    /// The start of the newest look that covered this finding without covering its whole area.
    /// The place's head has the time of the other looks.
    #[serde(default)]
    pub(super) looked: Timestamp,
    /// The last few times that it opened or rose in severity.
    #[serde(default, rename = "opens")]
    pub(super) worsened_at: Vec<Timestamp>,
    #[serde(default)]
    pub(super) flapping: bool,
    #[serde(default)]
    pub(super) programs: Told,
    #[serde(default)]
    pub(super) people: Told,
    #[serde(default)]
    pub(super) people_told_at: Timestamp,
    /// Whether people are owed a reminder.
    #[serde(default)]
    pub(super) remind: bool,
    /// What the finding rested on when it was last seen.
    #[serde(default, skip_serializing_if = "Basis::is_empty")]
    pub(super) basis: Basis,
    /// What was unchecked when it was fixed, if the nodes may be out for that reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) caveat: Option<String>,
    /// The edit of aws-auth that its latest news followed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) edit: Option<LastEdit>,
}

impl Entry {
    /// An entry for a finding that is not open yet, and that nobody has heard of.
    pub(super) fn new(finding: Finding) -> Self {
        Self {
            finding,
            open: false,
            pending: None,
            reason: None,
            revision: 0,
            sources: BTreeSet::new(),
            looked: Timestamp::default(),
            worsened_at: Vec::new(),
            flapping: false,
            programs: Told::Nothing,
            people: Told::Nothing,
            people_told_at: Timestamp::default(),
            remind: false,
            basis: Basis::default(),
            caveat: None,
            edit: None,
        }
    }

    /// Whether it is open, or waits for a second look to open it.
    pub fn is_live(&self) -> bool {
        self.open || self.pending.is_some()
    }

    pub(super) fn is_announced_only_once(&self) -> bool {
        rules::is_announced_only_once(&self.finding)
    }

    /// Whether the entry is needed only for its recent history, and so can be left to expire.
    pub fn may_expire(&self) -> bool {
        let nothing_is_owed = self.programs == Told::Nothing && self.people == Told::Nothing;
        self.is_announced_only_once() || (!self.is_live() && nothing_is_owed)
    }

    /// Notes an opening or a rise in severity.
    pub(super) fn count_toward_flapping(&mut self, now: Timestamp) {
        self.worsened_at
            .retain(|&time| time + FLAPPING_WINDOW > now);
        self.worsened_at.push(now);
        self.flapping = self.worsened_at.len() >= FLAPPING_COUNT;
    }

    pub(super) fn has_worsened_lately(&self, now: Timestamp) -> bool {
        self.worsened_at
            .last()
            .is_some_and(|&time| time + FLAPPING_WINDOW > now)
    }

    /// Ends the wait for a second look, and gives the cause that was noted for the change.
    pub(super) fn take_pending_cause(&mut self) -> Option<Cause> {
        self.pending.take()?.cause
    }

    fn told(&self, audience: Audience) -> Told {
        match audience {
            Audience::Programs => self.programs,
            Audience::People => self.people,
        }
    }

    fn set_told(&mut self, audience: Audience, told: Told) {
        match audience {
            Audience::Programs => self.programs = told,
            Audience::People => self.people = told,
        }
    }

    /// What the audience must be told, in order, to know the state of the finding.
    fn owed_to(&self, audience: Audience, options: &NoticeOptions) -> Vec<Status> {
        if !options.audiences.contains(&audience) {
            return Vec::new();
        }
        let resolved = Status::Resolved(self.reason.unwrap_or(Resolution::Fixed));
        let for_people = audience == Audience::People;
        let is_too_mild = for_people && self.finding.severity < options.alert_threshold;
        match (self.open, self.told(audience)) {
            (true, Told::Nothing) if is_too_mild => vec![],
            (true, Told::Nothing | Told::Opening | Told::Closing) => vec![Status::Opened],
            (true, Told::Open(revision)) if revision != self.revision => vec![Status::Changed],
            (true, Told::Open(_)) if for_people && self.remind => vec![Status::Reminder],
            (true, Told::Open(_)) | (false, Told::Nothing) => vec![],
            // The opening may not have arrived, and nothing may resolve that was not announced.
            (false, Told::Opening) => vec![Status::Opened, resolved],
            (false, Told::Open(_) | Told::Closing) => vec![resolved],
        }
    }

    pub(super) fn notices(&self, audience: Audience, options: &NoticeOptions) -> Vec<Notice> {
        self.owed_to(audience, options)
            .into_iter()
            .map(|status| Notice {
                status,
                finding: self.finding.clone(),
                flapping: self.flapping && self.open,
                edit: self.edit.clone(),
                caveat: match status {
                    Status::Resolved(_) => self.caveat.clone(),
                    Status::Opened | Status::Changed | Status::Reminder => None,
                },
            })
            .collect()
    }

    pub(super) fn owes_a_notice(&self, options: &NoticeOptions) -> bool {
        options
            .audiences
            .iter()
            .any(|&audience| !self.owed_to(audience, options).is_empty())
    }

    /// Whether it is open and some audience has yet to hear that.
    pub(super) fn is_unannounced(&self, options: &NoticeOptions) -> bool {
        options
            .audiences
            .iter()
            .any(|&audience| self.owed_to(audience, options) == [Status::Opened])
    }

    /// Notes what is about to be sent, in case the worker dies before it can note that it was.
    pub(super) fn mark_sending(&mut self, options: &NoticeOptions) {
        for &audience in &options.audiences {
            match self.owed_to(audience, options).first() {
                Some(Status::Opened) => self.set_told(audience, Told::Opening),
                Some(Status::Resolved(_)) => self.set_told(audience, Told::Closing),
                Some(Status::Changed | Status::Reminder) | None => {}
            }
        }
    }

    /// Notes that the audience has had its notices, and says whether there were any.
    pub(super) fn mark_sent(
        &mut self,
        audience: Audience,
        options: &NoticeOptions,
        now: Timestamp,
    ) -> bool {
        if self.owed_to(audience, options).is_empty() {
            return false;
        }
        if self.open {
            self.set_told(audience, Told::Open(self.revision));
        } else {
            self.set_told(audience, Told::Nothing);
        }
        if audience == Audience::People {
            self.people_told_at = now;
            self.remind = false;
        }
        true
    }
}
