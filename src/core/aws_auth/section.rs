//! One key of the ConfigMap: its text, the rows in it, and what the authenticator loses of it.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::decode::decode_row;
use super::go_yaml::{self, Node, Value};
use super::keys::intended_key;
use super::{FoldedArn, MAP_ACCOUNTS, MAP_ROLES, MAX_BYTES, Row, RowRef, SyntaxError};
use crate::core::lines::Lines;
use crate::core::model::Location;
use crate::core::text::{code, shorten};

/// What tools write as the value of a key that has no rows.
const EMPTY_VALUES: [&str; 4] = ["", "``", "\"\"", "''"];
/// How much of a line a [`Location`] shows.
pub(super) const WIDEST_EXCERPT: usize = 200;

/// One key of the ConfigMap. Each is read by itself, so an error in one spares the others.
#[derive(Debug, Default)]
pub struct Section {
    pub key: String,
    pub text: String,
    pub rows: Vec<Row>,
    /// The error for which the authenticator ignores all of it.
    pub broken: Option<SyntaxError>,
    /// In the order of the text.
    pub losses: Vec<SilentLoss>,
    /// The account ids, if this is `mapAccounts`.
    pub(super) accounts: BTreeSet<String>,
    /// For each ARN, the index of its last live row.
    winners: HashMap<FoldedArn, usize>,
    /// The offset of the list, if it is written in brackets rather than with dashes.
    pub(super) flow_start: Option<usize>,
    lines: Lines,
}

/// Something that parses, but that the authenticator drops or blanks without a word.
#[derive(Debug)]
pub struct SilentLoss {
    /// A byte offset in the section's text.
    pub offset: usize,
    pub problem: String,
}

impl SilentLoss {
    pub(super) fn new(offset: usize, problem: impl Into<String>) -> Self {
        Self {
            offset,
            problem: problem.into(),
        }
    }
}

impl Section {
    pub(super) fn parse(key: &str, text: &str) -> Self {
        let mut section = Self {
            key: key.to_owned(),
            text: text.to_owned(),
            lines: Lines::new(text),
            ..Self::default()
        };
        if EMPTY_VALUES.contains(&text.trim()) {
            return section;
        }
        match intended_key(key) {
            Some(known) if known == key => section.broken = section.read_text().err(),
            Some(known) => {
                let problem = format!("the key {} is ignored: only `{known}` is read", code(key));
                section.losses.push(SilentLoss::new(0, problem));
            }
            None => {}
        }
        section.losses.sort_by_key(|loss| loss.offset);
        section
    }

    fn read_text(&mut self) -> Result<(), SyntaxError> {
        if self.text.len() > MAX_BYTES {
            return Err(SyntaxError::limit_exceeded(0, "it is larger than 1 MiB"));
        }
        let documents = go_yaml::parse_first(&self.text)?;
        if let Some(root) = documents.roots.first()
            && !root.is_null()
        {
            self.read_list(root)?;
        }
        if let Some(offset) = documents.unread_from {
            let problem = "everything from here on is ignored: \
                it follows `---`, or is indented less than the first row";
            self.losses.push(SilentLoss::new(offset, problem));
        }
        Ok(())
    }

    fn read_list(&mut self, root: &Node) -> Result<(), SyntaxError> {
        let Value::List { items, is_flow } = &root.value else {
            let found = root.type_name();
            let problem = format!("it is {found}, not a list of rows that each start with a dash");
            return Err(SyntaxError::new(root.span.start, problem));
        };
        if *is_flow {
            self.flow_start = Some(root.span.start);
        }
        if self.key == MAP_ACCOUNTS {
            let ids = items.iter().filter_map(|item| item.as_written());
            self.accounts = ids.map(str::to_owned).collect();
            return Ok(());
        }
        go_yaml::check_convertible_to_json(root, &self.text)?;
        for item in items {
            if let Some(row) = decode_row(item, &self.key, &mut self.losses) {
                self.push_row(row);
            }
        }
        Ok(())
    }

    fn push_row(&mut self, row: Row) {
        if row.live {
            if self.has_uncertain_winner(&row) {
                let problem = "an earlier row has this ARN in another case, and either may win";
                self.losses.push(SilentLoss::new(row.arn_offset, problem));
            }
            self.winners
                .insert(row.mapping.folded_arn(), self.rows.len());
        }
        self.rows.push(row);
    }

    /// In `mapUsers`, if two rows' ARNs differ only in case, the winner varies between requests.
    fn has_uncertain_winner(&self, row: &Row) -> bool {
        if self.key == MAP_ROLES {
            return false;
        }
        let Some(earlier) = self.winner(&row.mapping.folded_arn()) else {
            return false;
        };
        let earlier = &earlier.row.mapping;
        earlier.arn != row.mapping.arn && !earlier.same_identity(&row.mapping)
    }

    /// Whether it parses, and to no rows at all, as `[]` or a comment does.
    pub(super) fn is_empty(&self) -> bool {
        self.broken.is_none() && self.rows.is_empty()
    }

    pub(super) fn row_refs(&self) -> impl Iterator<Item = RowRef<'_>> {
        (0..self.rows.len()).filter_map(|index| self.row_ref(index))
    }

    /// The last live row with this ARN. The groups of earlier ones are not merged into it.
    pub(super) fn winner(&self, arn: &FoldedArn) -> Option<RowRef<'_>> {
        self.row_ref(*self.winners.get(arn)?)
    }

    pub fn row_ref(&self, index: usize) -> Option<RowRef<'_>> {
        Some(RowRef {
            section: self,
            index,
            row: self.rows.get(index)?,
        })
    }

    /// Names the line for a sentence, as in "mapRoles line 3".
    pub fn line(&self, offset: usize) -> String {
        format!("{} line {}", self.key_name(), self.lines.number(offset))
    }

    /// The bytes of the line that holds `offset`, with its line break.
    pub(super) fn line_around(&self, offset: usize) -> Range<usize> {
        self.lines.around(offset)
    }

    /// The key, safe for prose.
    pub fn key_name(&self) -> String {
        if self.key.chars().all(|c| c.is_ascii_alphanumeric()) {
            self.key.clone()
        } else {
            code(&self.key)
        }
    }

    /// Points at the line that holds `offset`.
    pub fn locate(&self, offset: usize, label: &str) -> Location {
        let (start, text) = self.excerpt(offset);
        let indentation = text.len() - text.trim_start().len();
        Location {
            file: None,
            key: self.key.clone(),
            line: self.lines.number(offset),
            column: None,
            offset: start + indentation,
            text,
            label: label.to_owned(),
        }
    }

    /// What to show of the line that holds `offset`, and where that starts.
    fn excerpt(&self, offset: usize) -> (usize, String) {
        let mut shown = self.line_around(offset);
        // One-line JSON can be very long, so it is shown from the fault on.
        if shown.len() > WIDEST_EXCERPT {
            shown.start = self.text.floor_char_boundary(offset.min(shown.end));
        }
        let start = shown.start;
        let text = self.text.get(shown).unwrap_or_default();
        let excerpt = shorten(text.trim_end_matches(['\r', '\n']), WIDEST_EXCERPT);
        (start, excerpt)
    }
}
