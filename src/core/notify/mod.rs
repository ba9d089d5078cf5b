//! Words the ledger's notices for the two SNS topics. `io::topics` sends the results.
//!
//! Programs get a [`FindingMessage`] for each notice. People get one [`Alert`] for all the notices
//! of a place.

mod alert;
mod arrange;
mod edit;
mod finding_message;
mod fit;
mod headline;
mod links;
mod medium;
mod wording;

pub use alert::Alert;
pub use finding_message::FindingMessage;
