//! Tries an edit by reading its result as the authenticator would.

use std::cell::Cell;

use crate::core::aws_auth::{Mapping, Section};

const MOST_BYTES_REREAD: usize = 4 << 20;

/// Tries the edits of one ConfigMap.
///
/// Each try reads a whole key again. So that a large ConfigMap with many faults stays cheap, edits
/// are refused once too much has been read.
#[derive(Debug, Default)]
pub struct Verifier {
    bytes_reread: Cell<usize>,
}

impl Verifier {
    /// Reads `new_text`, if it has exactly the `expected` rows and loses no more than `before`.
    pub fn verify(
        &self,
        before: &Section,
        new_text: &str,
        expected: &[&Mapping],
    ) -> Option<Section> {
        self.bytes_reread.update(|bytes| bytes + new_text.len());
        if before.broken.is_some() || self.bytes_reread.get() > MOST_BYTES_REREAD {
            return None;
        }
        let after = Section::parse(&before.key, new_text);
        let mappings: Vec<&Mapping> = after.rows.iter().map(|row| &row.mapping).collect();
        let loses_more = after.losses.len() > before.losses.len();
        if after.broken.is_some() || mappings != expected || loses_more {
            return None;
        }
        Some(after)
    }
}
