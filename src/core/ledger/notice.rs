//! What the ledger announces, to whom, and when.

use jiff::SignedDuration;

use super::Place;
use super::history::LastEdit;
use crate::core::finding::{Finding, Resolution, Severity};
use crate::core::model::Failure;

/// One piece of news about one finding.
#[derive(Debug, Clone)]
pub struct Notice {
    pub status: Status,
    pub finding: Finding,
    /// The finding keeps coming and going, so it will stay open until it has been gone for an
    /// hour.
    pub flapping: bool,
    /// For a finding that is fixed, why its nodes may not be back even so.
    pub caveat: Option<String>,
    /// The edit of aws-auth that it follows.
    pub edit: Option<LastEdit>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Opened,
    /// Its severity has changed, or it affects another node source.
    Changed,
    Resolved(Resolution),
    /// It is critical and still open. Only people are reminded.
    Reminder,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Audience {
    /// The subscribers of the findings topic, which get every change as JSON.
    Programs,
    /// The subscribers of the alerts topic, who get what is severe enough in words.
    People,
}

/// The deployment's choices about what is announced.
#[derive(Debug, Clone)]
pub struct NoticeOptions {
    /// How long a change must last before a second look can confirm it. With zero, the first look
    /// announces it.
    pub settle: SignedDuration,
    /// People do not hear of a finding until it is this severe.
    pub alert_threshold: Severity,
    /// The audiences that have a topic.
    pub audiences: Vec<Audience>,
}

/// Where notices go.
pub trait Outlet {
    /// Tells programs of one change.
    async fn publish(&self, notice: &Notice) -> Result<(), Failure>;
    /// Tells people all the news of one place.
    async fn alert(&self, place: &Place, notices: &[Notice]) -> Result<(), Failure>;
}
