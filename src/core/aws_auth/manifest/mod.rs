//! aws-auth in the manifests that people keep, and the way from its lines back to their file.

mod markup;
mod other_files;
mod placement;
mod search;

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

pub use markup::Markup;
use placement::Placement;

use super::section::WIDEST_EXCERPT;
use super::{AwsAuth, MAP_ROLES, Placeholders, Section};
use crate::core::input::{InputError, TextFile};
use crate::core::lines::Lines;
use crate::core::model::{ConfigMap, Location};

pub use search::{find, find_with_patches, read_objects};

pub const MAX_FILE_BYTES: u64 = 8 << 20;

/// One aws-auth ConfigMap in a file, or one patch of it.
pub struct Manifest<'a> {
    pub map: ConfigMap,
    /// What a `${NAME}` in one of its ARNs is taken for.
    pub placeholders: Placeholders,
    /// It sets only the keys that it has, and leaves the others as they are in the cluster.
    is_patch: bool,
    file: &'a TextFile,
    /// The lines of the file, which all its manifests share.
    lines: Rc<Lines>,
    /// For each key in `map`, where its value is in the file.
    placements: BTreeMap<String, Placement>,
}

impl Manifest<'_> {
    /// The mappings, unless a value is past the reader's limits.
    pub fn read(&self) -> Result<AwsAuth, InputError> {
        let mut aws_auth = AwsAuth::parse(&self.map);
        aws_auth.placeholders = self.placeholders;
        for (key, section) in &aws_auth.sections {
            if let Some(error) = &section.broken
                && error.exceeds_limit
            {
                return Err(self.file.error(format!("in {key}, {}", error.problem)));
            }
        }
        Ok(aws_auth)
    }

    /// Like [`Self::read`], but it also refuses a value that cannot be read until it is rendered.
    pub fn read_unless_template(&self) -> Result<AwsAuth, InputError> {
        let aws_auth = self.read()?;
        for section in aws_auth.sections.values() {
            if let Some(markup) = markup_in_the_way(section) {
                let mut location = section.locate(markup.offset, "");
                self.relocate(&mut location);
                return Err(self.file.error(format!(
                    "line {}: {} cannot be read as it is; {}",
                    location.line,
                    section.key_name(),
                    markup.advice()
                )));
            }
        }
        Ok(aws_auth)
    }

    /// Whether applying it leaves `mapRoles` absent or empty.
    pub fn maps_no_roles(&self) -> bool {
        match self.map.data.get(MAP_ROLES) {
            Some(text) => !has_a_field(text) && Section::parse(MAP_ROLES, text).is_empty(),
            None => !self.is_patch,
        }
    }

    /// Turns a location in the value of a key into a location in the file.
    pub fn relocate(&self, location: &mut Location) {
        let key = &location.key;
        let (Some(placement), Some(value)) = (self.placements.get(key), self.map.data.get(key))
        else {
            return;
        };
        let offset = placement.offset_in_file(location.offset, value, &self.file.text);
        location.file = Some(self.file.name.clone());
        location.line = self.lines.number(offset);
        location.column = Some(self.lines.column(offset));

        // A block's line is shown as the file has it, with the block's indentation.
        let line = self.lines.around(offset);
        if placement.is_literal_block() && line.len() <= WIDEST_EXCERPT {
            let text = self.file.text.get(line).unwrap_or_default();
            location.text = text.trim_end_matches('\n').to_owned();
        }
    }
}

/// Whether a colon stands outside the comments. That spares nearly every file a second parse.
fn has_a_field(text: &str) -> bool {
    text.lines()
        .filter_map(|line| line.split('#').next())
        .any(|content| content.contains(':'))
}

/// The markup of a template, if that is why the section does not parse or loses a part.
fn markup_in_the_way(section: &Section) -> Option<Markup> {
    if section.broken.is_some() {
        return Markup::that_breaks(&section.text, |text| {
            Section::parse(&section.key, text).broken.is_none()
        });
    }
    let losses = section.losses.iter();
    let mut lines: Vec<Range<usize>> = losses
        .map(|loss| section.line_around(loss.offset))
        .collect();
    lines.dedup();
    lines
        .into_iter()
        .find_map(|line| Markup::in_place_of_structure(section.text.get(line.clone())?, line.start))
}
