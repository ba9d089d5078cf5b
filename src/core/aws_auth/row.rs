//! One row of `mapRoles` or `mapUsers`, and where it was written.

use std::ops::Range;

use super::{Mapping, Section};
use crate::core::model::Location;

/// A row that is written as a map, whether or not the authenticator keeps it.
#[derive(Debug, Default)]
pub struct Row {
    pub mapping: Mapping,
    /// The authenticator keeps it, and compares its ARN with callers.
    pub live: bool,
    /// Its ARN field is there and holds nothing.
    pub blank: bool,
    /// Its bytes in the section's text, without the dash.
    pub span: Range<usize>,
    /// Where its ARN field starts or, if it has none, where the row does.
    pub arn_offset: usize,
}

/// A row and the section that it is in.
#[derive(Debug, Clone, Copy)]
pub struct RowRef<'a> {
    pub section: &'a Section,
    /// Its place in the section's rows.
    pub index: usize,
    pub row: &'a Row,
}

impl RowRef<'_> {
    /// Points at the line of its ARN.
    pub fn locate(&self, label: &str) -> Location {
        self.section.locate(self.row.arn_offset, label)
    }

    /// Names the line of its ARN for a sentence, as in "mapRoles line 3".
    pub fn line(&self) -> String {
        self.section.line(self.row.arn_offset)
    }
}
