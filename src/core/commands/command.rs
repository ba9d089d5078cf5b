//! One shell command for a person to paste.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A complete line of shell. Only [`Commands`](super::Commands) can write one, so that no audited
/// text reaches a shell unquoted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Command(String);

impl Command {
    pub(super) fn new(line: impl fmt::Display) -> Self {
        Self(line.to_string())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether it talks to a cluster's API server rather than to AWS.
    pub fn uses_kubectl(&self) -> bool {
        self.0.starts_with("kubectl ")
    }

    /// The same command as a comment, so that pasting the block that holds it does not run it.
    pub fn commented_out(self) -> Self {
        Self(format!("# {self}"))
    }
}

impl fmt::Display for Command {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
