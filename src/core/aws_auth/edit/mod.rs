//! Small edits to aws-auth, as jq programs that fail unless the text still looks as it did.
//!
//! An edit changes the text and not the parsed rows, so that comments and layout survive. Each is
//! tried on a copy first, and is offered only if every other row reads the same afterwards.

mod add;
mod layout;
mod repeat;
mod replace;
mod restore;
mod substitution;
mod verify;

pub(super) use add::{add_row, with_rows};
pub use replace::Change;
pub(super) use replace::change_rows;
pub use restore::{Restoration, Texts};
pub(super) use verify::Verifier;

/// The jq that stops an edit whose text has changed since the audit.
///
/// Given no input, `kubectl replace` succeeds in silence, so jq has to report the failure.
const FAIL_AS_STALE: &str = r#"error("aws-auth has changed; audit again")"#;

/// The most bytes of existing text that a program may quote, so that it stays readable.
const LONGEST_SNIPPET: usize = 2000;

/// A change to one key of aws-auth.
#[derive(Debug)]
pub struct Edit {
    pub key: String,
    /// A jq program from the ConfigMap's JSON to the changed ConfigMap's.
    pub program: String,
    /// The same, except that it also succeeds if the change has already been made.
    pub repeatable_program: Option<String>,
    /// The key's text afterwards.
    pub result: String,
}
