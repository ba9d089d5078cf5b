//! The event after which a finding was seen, and who made it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// How the `event` of an edit of aws-auth begins.
const AWS_AUTH_EDIT: &str = "aws-auth ";

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    /// Such as `DeleteNodegroup`.
    pub event: String,
    pub actor: Option<String>,
    pub time: Option<Timestamp>,
    /// The error code, if the call failed.
    pub error: Option<String>,
}

impl Cause {
    /// An edit of aws-auth by nobody known. `verb` is what was done to it, such as `patch`.
    pub fn aws_auth_edit(verb: &str, time: Option<Timestamp>) -> Self {
        Self {
            event: format!("{AWS_AUTH_EDIT}{verb}"),
            actor: None,
            time,
            error: None,
        }
    }

    pub fn is_aws_auth_edit(&self) -> bool {
        self.event.starts_with(AWS_AUTH_EDIT)
    }

    /// Whether it should replace `held` as the cause of a change that was first seen at `seen`.
    pub fn explains_better(&self, held: Option<&Self>, seen: Timestamp) -> bool {
        // A call that was made after the change was seen did not make it.
        if self.time.is_some_and(|time| time > seen) {
            return false;
        }
        let Some(held) = held else {
            return true;
        };
        // The first cause that names an actor is the nearest to the change.
        if held.actor.is_some() {
            return false;
        }
        // No call to AWS edits aws-auth, so only a better record of the edit can replace one.
        self.is_aws_auth_edit() || !held.is_aws_auth_edit()
    }

    /// Keeps the more telling of two causes: the one that names an actor, or else the later.
    pub fn prefer(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        first
            .into_iter()
            .chain(second)
            .max_by_key(|cause| (cause.actor.is_some(), cause.time))
    }
}
