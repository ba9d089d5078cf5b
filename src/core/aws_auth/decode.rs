//! Decodes one row the way Go's JSON decoder fills the authenticator's struct.
//!
//! The names of fields ignore case, unknown fields are skipped, and a value of the wrong type
//! leaves its field as it was, which is usually empty.

use super::go_yaml::{Entry, Node};
use super::keys::arn_field;
use super::{MAP_ROLES, Row, SilentLoss};
use crate::core::text::code;

/// Decodes an item of the list under `section_key`, and adds what is lost of it to `losses`.
///
/// `None` if the item is not a map.
pub fn decode_row(node: &Node, section_key: &str, losses: &mut Vec<SilentLoss>) -> Option<Row> {
    if !node.is_map() {
        let problem = format!(
            "this row is {}, not a map, and is dropped",
            node.type_name()
        );
        losses.push(SilentLoss::new(node.span.start, problem));
        return None;
    }
    for key in node.overridden_keys() {
        let name = code(key.as_written().unwrap_or_default());
        let problem =
            format!("this {name} is overridden later in the same row; is a dash missing?");
        losses.push(SilentLoss::new(key.span.start, problem));
    }

    // The JSON has its keys sorted, and of two spellings of one field the later wins.
    let mut entries: Vec<&Entry> = node.entries().iter().collect();
    entries.sort_by_key(|entry| entry.name());
    let mut decoder = RowDecoder::new(node, section_key, losses);
    for entry in entries {
        decoder.read_field(entry);
    }
    Some(decoder.finish())
}

/// What a row has in its `rolearn` or `userarn`.
#[derive(Clone, Copy, PartialEq)]
enum ArnField {
    Missing,
    /// Null or empty text.
    Blank,
    /// Any other value, of any type.
    Filled,
}

/// A row whose fields are being read.
struct RowDecoder<'a> {
    section_key: &'a str,
    losses: &'a mut Vec<SilentLoss>,
    row: Row,
    arn: ArnField,
    /// The row matches IAM Identity Center roles by their permission set, in place of an ARN.
    has_sso: bool,
}

impl<'a> RowDecoder<'a> {
    fn new(node: &Node, section_key: &'a str, losses: &'a mut Vec<SilentLoss>) -> Self {
        Self {
            section_key,
            losses,
            row: Row {
                span: node.span.clone(),
                arn_offset: node.span.start,
                ..Row::default()
            },
            arn: ArnField::Missing,
            has_sso: false,
        }
    }

    fn read_field(&mut self, entry: &Entry) {
        let name = entry.name();
        let field = name.to_ascii_lowercase();
        match field.as_str() {
            "username" => self.read_username(entry),
            "groups" => self.read_groups(entry),
            "userid" => {
                // No rule needs the value, but a wrong type is still reported.
                self.text_of(entry);
            }
            "sso" if self.section_key == MAP_ROLES => self.has_sso = !entry.value.is_null(),
            other if other == arn_field(self.section_key) => self.read_arn(entry),
            _ => {
                let problem = format!("the key {} is unknown and ignored", code(name));
                self.lose(entry.offset(), problem);
                return;
            }
        }
        if name != field {
            let name = code(name);
            let problem = format!("older authenticators ignore {name}; write `{field}`");
            self.lose(entry.offset(), problem);
        }
    }

    fn read_arn(&mut self, entry: &Entry) {
        if let Some(arn) = self.text_of(entry) {
            self.row.mapping.arn = arn;
        }
        self.row.arn_offset = entry.offset();
        self.arn = if entry.value.is_null() || entry.value.as_text() == Some("") {
            ArnField::Blank
        } else {
            ArnField::Filled
        };
    }

    fn read_username(&mut self, entry: &Entry) {
        if let Some(username) = self.text_of(entry) {
            self.row.mapping.username = username;
        }
    }

    fn read_groups(&mut self, entry: &Entry) {
        if !entry.value.is_list() && !entry.value.is_null() {
            let found = entry.value.type_name();
            let problem = format!("`groups` is {found}, not a list, so the row has no groups");
            self.lose(entry.offset(), problem);
            return;
        }
        self.row.mapping.groups.clear();
        for item in entry.value.items() {
            if has_wrong_type(item) {
                let found = item.type_name();
                let problem = format!("this group is {found}, not text, and is blanked");
                self.lose(item.span.start, problem);
            }
            let group = item.as_text().unwrap_or_default();
            self.row.mapping.groups.push(group.to_owned());
        }
    }

    /// The text of a field. A value of another type is recorded as lost.
    fn text_of(&mut self, entry: &Entry) -> Option<String> {
        if has_wrong_type(&entry.value) {
            let name = code(entry.name());
            let found = entry.value.type_name();
            let problem = format!("{name} is {found}, not text, and is blanked");
            self.lose(entry.offset(), problem);
        }
        entry.value.as_text().map(str::to_owned)
    }

    /// Decides whether the authenticator keeps the row.
    fn finish(mut self) -> Row {
        let has_arn = !self.row.mapping.arn.is_empty();
        if has_arn && self.has_sso {
            let problem = "a row with both `rolearn` and `sso` is dropped";
            self.lose(self.row.arn_offset, problem);
        } else if has_arn {
            self.row.live = true;
        } else if !self.has_sso {
            self.finish_without_arn();
        }
        self.row
    }

    fn finish_without_arn(&mut self) {
        self.row.blank = self.arn == ArnField::Blank;
        let is_reported_elsewhere = match self.arn {
            ArnField::Missing => false,
            // A blank `rolearn` has a rule of its own.
            ArnField::Blank => self.section_key == MAP_ROLES,
            // The value had the wrong type, which is a loss already.
            ArnField::Filled => true,
        };
        if !is_reported_elsewhere {
            let field = arn_field(self.section_key);
            // At the row's end it comes after the row's other losses, which usually explain it.
            let offset = self.row.span.end.saturating_sub(1);
            self.lose(offset, format!("this row has no `{field}` and is dropped"));
        }
    }

    fn lose(&mut self, offset: usize, problem: impl Into<String>) {
        self.losses.push(SilentLoss::new(offset, problem));
    }
}

/// Whether a value cannot go into a Go string. Null can, and changes nothing.
fn has_wrong_type(value: &Node) -> bool {
    value.as_text().is_none() && !value.is_null()
}
