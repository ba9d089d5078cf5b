//! aws-auth in the manifests that people keep, and the way from its lines back to their file.

mod search;

use std::collections::BTreeMap;
use std::ops::Range;

use super::AwsAuth;
use super::section::WIDEST_EXCERPT;
use crate::core::input::{InputError, TextFile};
use crate::core::lines::Lines;
use crate::core::model::{ConfigMap, Location};
use crate::core::text::shorten;

pub use search::find;

pub const MAX_FILE_BYTES: u64 = 8 << 20;

/// One aws-auth ConfigMap in a file.
pub struct Manifest<'a> {
    pub map: ConfigMap,
    file: &'a TextFile,
    lines: Lines,
    /// For each key in `map`, where its value is in the file.
    placements: BTreeMap<String, Placement>,
}

/// Where and how the value of a key is written in the file.
struct Placement {
    span: Range<usize>,
    /// It follows a `|`, so each of its lines is a line of the file.
    is_literal_block: bool,
}

impl Manifest<'_> {
    /// The mappings, unless a value is past the reader's limits.
    pub fn read(&self) -> Result<AwsAuth, InputError> {
        let aws_auth = AwsAuth::parse(&self.map);
        for (key, section) in &aws_auth.sections {
            if let Some(error) = &section.broken
                && error.exceeds_limit
            {
                return Err(self.file.error(format!("in {key}, {}", error.problem)));
            }
        }
        Ok(aws_auth)
    }

    /// Turns a location in the value of a key into a location in the file.
    pub fn relocate(&self, location: &mut Location) {
        let Some(placement) = self.placements.get(&location.key) else {
            return;
        };
        let first_line = self.lines.number(placement.span.start);
        location.line = if placement.is_literal_block {
            // The first line holds only the `|`.
            first_line + location.line
        } else {
            self.find_line(placement, location).unwrap_or(first_line)
        };
        location.file = Some(self.file.name.clone());
        location.text = shorten(&location.text, WIDEST_EXCERPT);
    }

    /// The lines of a quoted or folded value are not the file's, so the line's text is looked for.
    fn find_line(&self, placement: &Placement, location: &Location) -> Option<usize> {
        let wanted = location.text.trim().trim_end_matches('…');
        let value = self.map.data.get(&location.key)?;
        let earlier_lines = value.lines().take(location.line - 1);
        let earlier_matches: usize = earlier_lines.map(|line| line.matches(wanted).count()).sum();

        let written = self.file.text.get(placement.span.clone())?;
        let (offset, _) = written.match_indices(wanted).nth(earlier_matches)?;
        Some(self.lines.number(placement.span.start + offset))
    }
}
