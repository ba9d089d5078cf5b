//! What the ledger holds of one finding, and the notices that follow from it.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::core::finding::{Cause, Finding, Resolution, Severity};

#[derive(Debug, Clone)]
pub struct Policy {
    /// Zero announces on the first look.
    pub settle: SignedDuration,
    pub alert_threshold: Severity,
    /// Those who have a topic.
    pub audiences: Vec<Audience>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Programs,
    People,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Opened,
    Changed,
    Resolved(Resolution),
    /// For people only.
    Reminder,
}

#[derive(Debug, Clone)]
pub struct Notice {
    pub status: Status,
    pub finding: Finding,
    pub flapping: bool,
}

/// What a topic has heard of a finding.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Told {
    #[default]
    Nothing,
    /// Perhaps that it opened.
    Opening,
    /// That it is open, as of this revision.
    Open(u32),
    /// That it opened, and perhaps that it resolved.
    Closing,
}

/// A look disagreed with `Entry::open`, and a second one has yet to confirm it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Pending {
    pub since: Timestamp,
    pub cause: Option<Cause>,
}

/// A stored format: add fields only with a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub finding: Finding,
    #[serde(default)]
    pub open: bool,
    #[serde(default)]
    pub(super) pending: Option<Pending>,
    #[serde(default)]
    pub(super) reason: Option<Resolution>,
    /// Rises when it opens or changes.
    #[serde(default)]
    pub(super) revision: u32,
    /// Digests of the sources that have been announced since it opened.
    #[serde(default)]
    pub(super) sources: BTreeSet<String>,
    /// When the newest look began that spoke of this finding and not of its whole place.
    #[serde(default)]
    pub(super) looked: Timestamp,
    /// The last few times that it opened.
    #[serde(default)]
    pub(super) opens: Vec<Timestamp>,
    #[serde(default)]
    pub(super) flapping: bool,
    #[serde(default)]
    pub(super) programs: Told,
    #[serde(default)]
    pub(super) people: Told,
    #[serde(default)]
    pub(super) people_told_at: Timestamp,
    #[serde(default)]
    pub(super) remind: bool,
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
            opens: Vec::new(),
            flapping: false,
            programs: Told::Nothing,
            people: Told::Nothing,
            people_told_at: Timestamp::default(),
            remind: false,
        }
    }

    fn told(&self, audience: Audience) -> Told {
        if audience == Audience::People {
            self.people
        } else {
            self.programs
        }
    }

    fn set_told(&mut self, audience: Audience, told: Told) {
        *(if audience == Audience::People {
            &mut self.people
        } else {
            &mut self.programs
        }) = told;
    }

    fn statuses(&self, audience: Audience, policy: &Policy) -> Vec<Status> {
        let resolved = Status::Resolved(self.reason.unwrap_or(Resolution::Fixed));
        let for_people = audience == Audience::People;
        match (self.open, self.told(audience)) {
            _ if !policy.audiences.contains(&audience) => vec![],
            (true, Told::Nothing)
                if for_people && self.finding.severity < policy.alert_threshold =>
            {
                vec![]
            }
            (true, Told::Nothing | Told::Opening | Told::Closing) => vec![Status::Opened],
            (true, Told::Open(revision)) if revision != self.revision => vec![Status::Changed],
            (true, Told::Open(_)) if for_people && self.remind => vec![Status::Reminder],
            (true, Told::Open(_)) | (false, Told::Nothing) => vec![],
            // It may have arrived, and it may not, and nothing may resolve that was not announced.
            (false, Told::Opening) => vec![Status::Opened, resolved],
            (false, Told::Open(_) | Told::Closing) => vec![resolved],
        }
    }

    pub(super) fn notices(&self, audience: Audience, policy: &Policy) -> Vec<Notice> {
        let notice = |status| Notice {
            status,
            finding: self.finding.clone(),
            flapping: self.flapping && self.open,
        };
        self.statuses(audience, policy)
            .into_iter()
            .map(notice)
            .collect()
    }

    pub(super) fn owes(&self, policy: &Policy) -> bool {
        policy
            .audiences
            .iter()
            .any(|&audience| !self.statuses(audience, policy).is_empty())
    }

    pub(super) fn is_unannounced(&self, policy: &Policy) -> bool {
        policy
            .audiences
            .iter()
            .any(|&audience| self.statuses(audience, policy) == [Status::Opened])
    }

    pub(super) fn is_live(&self) -> bool {
        self.open || self.pending.is_some()
    }

    /// Notes what is about to be sent, in case nobody lives to note that it was.
    pub(super) fn intend(&mut self, policy: &Policy) {
        for &audience in &policy.audiences {
            match self.statuses(audience, policy).first() {
                Some(Status::Opened) => self.set_told(audience, Told::Opening),
                Some(Status::Resolved(_)) => self.set_told(audience, Told::Closing),
                _ => {}
            }
        }
    }

    /// Notes that the audience has had its notices, and says whether there were any.
    pub(super) fn confirm(&mut self, audience: Audience, policy: &Policy, now: Timestamp) -> bool {
        if self.statuses(audience, policy).is_empty() {
            return false;
        }
        self.set_told(
            audience,
            if self.open {
                Told::Open(self.revision)
            } else {
                Told::Nothing
            },
        );
        if audience == Audience::People {
            (self.people_told_at, self.remind) = (now, false);
        }
        true
    }

    pub(super) fn is_from_event_alone(&self) -> bool {
        crate::core::rules::is_from_event_alone(&self.finding)
    }

    /// Whether it may be forgotten once its history has stopped mattering.
    pub fn is_spent(&self) -> bool {
        let nothing_owed = [self.programs, self.people]
            .iter()
            .all(|told| *told == Told::Nothing);
        self.is_from_event_alone() || !self.is_live() && nothing_owed
    }
}
