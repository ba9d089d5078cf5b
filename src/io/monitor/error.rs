//! Why a task failed.

use crate::core::ledger;
use crate::core::model::Failure;
use crate::core::trigger::BadPayload;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Payload(#[from] BadPayload),
    /// The request is well formed and cannot be served.
    #[error("{0}")]
    Request(String),
    /// The work could not be finished now, and may succeed if it is tried again.
    #[error(transparent)]
    Ledger(#[from] ledger::Error),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::Ledger(failure.into())
    }
}

impl Error {
    /// The `errorType` that callers see.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Payload(_) => "BadPayload",
            Self::Request(_) => "BadRequest",
            Self::Ledger(ledger::Error::Busy) => "Busy",
            Self::Ledger(ledger::Error::OutOfTime) => "OutOfTime",
            Self::Ledger(ledger::Error::Failed(_)) => "CallFailed",
        }
    }
}

/// The first error among the results of work that was all tried, whatever failed.
pub(super) fn first_error<E>(results: Vec<Result<(), E>>) -> Result<(), E> {
    results.into_iter().collect()
}
