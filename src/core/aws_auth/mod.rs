//! Reads the aws-auth ConfigMap as aws-iam-authenticator 0.7 does, keeping where each thing was written.
//!
//! The authenticator turns each value into JSON and decodes that leniently: a syntax error loses the whole key,
//! a value of the wrong type is blanked, and a row without an ARN is dropped. None of it is reported to anyone.

pub mod edit;
mod go_yaml;
pub mod manifest;
mod rows;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use crate::core::lines::Lines;
use crate::core::model::{Arn, ConfigMap, Location};
use crate::core::text::{code, shorten};
pub use go_yaml::Error as SyntaxError;

pub const MAP_ROLES: &str = "mapRoles";
pub const MAP_USERS: &str = "mapUsers";
pub const MAP_ACCOUNTS: &str = "mapAccounts";
/// Kubernetes stores no larger ConfigMap.
pub const MAX_BYTES: usize = 1 << 20;

pub const NODES_GROUP: &str = "system:nodes";
pub const MASTERS_GROUP: &str = "system:masters";

#[derive(Debug, Default)]
pub struct AwsAuth {
    pub sections: BTreeMap<String, Section>,
    /// Field managers that will write it again.
    pub managers: Vec<String>,
    /// Bytes that checking edits has read again, which bounds the cost of a ConfigMap with many faults.
    reread: Cell<usize>,
}

/// One key of the ConfigMap.
#[derive(Debug, Default)]
pub struct Section {
    pub key: String,
    pub text: String,
    pub rows: Vec<Row>,
    /// Why none of it counts.
    pub broken: Option<SyntaxError>,
    /// What is silently dropped or blanked.
    pub losses: Vec<SilentLoss>,
    accounts: Vec<String>,
    /// The last live row of each lower-cased ARN.
    winners: HashMap<String, usize>,
    /// Where the list starts, if it is written in brackets.
    flow_start: Option<usize>,
    lines: Lines,
}

#[derive(Debug)]
pub struct SilentLoss {
    pub offset: usize,
    pub problem: String,
}

/// Who a caller becomes in Kubernetes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Mapping {
    pub arn: String,
    pub username: String,
    pub groups: Vec<String>,
}

impl Mapping {
    pub fn has_group(&self, group: &str) -> bool {
        self.groups.iter().any(|have| have == group)
    }

    pub fn same_identity(&self, other: &Self) -> bool {
        let set = |mapping: &Self| mapping.groups.iter().cloned().collect::<std::collections::BTreeSet<_>>();
        self.username == other.username && set(self) == set(other)
    }
}

#[derive(Debug, Default)]
pub struct Row {
    pub mapping: Mapping,
    /// The authenticator keeps it, and compares its ARN with callers.
    pub live: bool,
    /// Its ARN key is there and holds nothing.
    pub blank: bool,
    pub span: Range<usize>,
    pub arn_offset: usize,
}

/// A row and the key that it is in.
#[derive(Debug, Clone, Copy)]
pub struct RowRef<'a> {
    pub section: &'a Section,
    pub index: usize,
    pub row: &'a Row,
}

impl RowRef<'_> {
    pub fn locate(&self, label: &str) -> Location {
        self.section.locate(self.row.arn_offset, label)
    }

    pub fn line(&self) -> String {
        self.section.line(self.row.arn_offset)
    }
}

impl AwsAuth {
    pub fn parse(map: &ConfigMap) -> Self {
        let sections = map.data.iter().map(|(key, text)| (key.clone(), Section::parse(key, text)));
        Self { sections: sections.collect(), managers: map.managers.clone(), reread: Cell::new(0) }
    }

    pub fn rows<'a>(&'a self, key: &str) -> impl Iterator<Item = RowRef<'a>> + use<'a> {
        let rows = |section: &'a Section| {
            section.rows.iter().enumerate().map(move |(index, row)| RowRef { section, index, row })
        };
        self.sections.get(key).into_iter().flat_map(rows)
    }

    pub fn live_rows(&self) -> impl Iterator<Item = RowRef<'_>> {
        self.rows(MAP_ROLES).chain(self.rows(MAP_USERS)).filter(|found| found.row.live)
    }

    /// The row that decides for a caller with this ARN, which has no path.
    pub fn winner(&self, arn: &str) -> Option<RowRef<'_>> {
        [MAP_ROLES, MAP_USERS].into_iter().find_map(|key| {
            let section = self.sections.get(key)?;
            let index = *section.winners.get(&arn.to_ascii_lowercase())?;
            Some(RowRef { section, index, row: section.rows.get(index)? })
        })
    }

    /// Whether `mapAccounts` lets the caller in, with no groups.
    pub fn admits_account_of(&self, arn: &str) -> bool {
        let listed =
            |arn: Arn| self.sections.get(MAP_ACCOUNTS).is_some_and(|s| s.accounts.iter().any(|id| id == arn.account));
        Arn::parse(arn).is_some_and(listed)
    }
}

/// Whether the authenticator reads this key, or it looks meant for one that it does.
pub fn is_mapping_key(key: &str) -> bool {
    intended_key(key).is_some()
}

fn intended_key(key: &str) -> Option<&'static str> {
    let lower = key.to_ascii_lowercase();
    let near = |known: &&str| lower.len() < 20 && strsim::osa_distance(&lower, &known.to_ascii_lowercase()) <= 2;
    [MAP_ROLES, MAP_USERS, MAP_ACCOUNTS].into_iter().find(near)
}

impl Section {
    fn parse(key: &str, text: &str) -> Self {
        let mut section =
            Self { key: key.to_owned(), text: text.to_owned(), lines: Lines::new(text), ..Self::default() };
        match intended_key(key) {
            _ if ["", "``", "\"\"", "''"].contains(&text.trim()) => {}
            Some(known) if known == key => section.broken = section.read().err(),
            Some(known) => section.slip(0, format!("the key {} is ignored: only `{known}` is read", code(key))),
            None => {}
        }
        section.losses.sort_by_key(|slip| slip.offset);
        section
    }

    fn read(&mut self) -> Result<(), SyntaxError> {
        if self.text.len() > MAX_BYTES {
            return Err(SyntaxError { offset: 0, problem: "it is larger than 1 MiB".into(), limit: true });
        }
        let (documents, rest) = go_yaml::parse(&self.text, 1)?;
        if let Some(root) = documents.first().filter(|root| !root.is_null()) {
            let go_yaml::Value::List { items, flow } = &root.value else {
                let problem = format!("it is {}, not a list of rows that each start with a dash", root.type_name());
                return Err(SyntaxError { offset: root.span.start, problem, limit: false });
            };
            self.flow_start = flow.then_some(root.span.start);
            if self.key == MAP_ACCOUNTS {
                self.accounts = items.iter().filter_map(|item| item.written()).map(str::to_owned).collect();
            } else {
                root.check_convertible(&self.text)?;
                items.iter().for_each(|item| self.read_row(item));
            }
        }
        if let Some(offset) = rest {
            self.slip(
                offset,
                "everything from here on is ignored: it follows `---`, or is indented less than the first row".into(),
            );
        }
        Ok(())
    }

    fn slip(&mut self, offset: usize, problem: String) {
        self.losses.push(SilentLoss { offset, problem });
    }

    /// Names the line for a sentence.
    pub fn line(&self, offset: usize) -> String {
        format!("{} line {}", self.key_name(), self.lines.number(offset))
    }

    /// The key, safe for prose.
    pub fn key_name(&self) -> String {
        if self.key.chars().all(|c| c.is_ascii_alphanumeric()) { self.key.clone() } else { code(&self.key) }
    }

    pub fn locate(&self, offset: usize, label: &str) -> Location {
        const WIDEST: usize = 200;
        let line = self.lines.around(offset);
        // One-line JSON can be very long, so it is shown from the fault on.
        let start = if line.len() > WIDEST { self.text.floor_char_boundary(offset.min(line.end)) } else { line.start };
        let text = self.text.get(start..line.end).unwrap_or_default().trim_end_matches(['\r', '\n']);
        let (key, line) = (self.key.clone(), self.lines.number(offset));
        Location { file: None, key, line, text: shorten(text, WIDEST), label: label.to_owned() }
    }
}
