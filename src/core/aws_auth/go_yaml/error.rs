//! The error that loses a whole text.

/// Why a text cannot be read, and where.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SyntaxError {
    /// A byte offset in the text.
    pub offset: usize,
    pub problem: String,
    /// The text may be valid, but is larger or deeper than this program reads.
    pub exceeds_limit: bool,
}

impl SyntaxError {
    pub fn new(offset: usize, problem: impl Into<String>) -> Self {
        Self {
            offset,
            problem: problem.into(),
            exceeds_limit: false,
        }
    }

    pub fn limit_exceeded(offset: usize, problem: impl Into<String>) -> Self {
        Self {
            offset,
            problem: problem.into(),
            exceeds_limit: true,
        }
    }
}
