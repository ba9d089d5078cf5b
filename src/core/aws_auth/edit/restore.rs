//! The edit that brings back an earlier version's lost and damaged rows, and keeps newer ones.
//!
//! Where it can, it changes only those rows. Otherwise it writes their whole key, and then insists
//! that the key's text is exactly what it was.

use std::collections::BTreeMap;

use super::add::Insertion;
use super::layout::block_rows;
use super::{Change, FAIL_AS_STALE, Verifier, change_rows};
use crate::core::aws_auth::{
    AwsAuth, MAP_ACCOUNTS, MAP_ROLES, MAP_USERS, Mapping, RowChange, Section, row_changes,
};
use crate::core::model::ConfigMap;
use crate::core::text::json_string;

/// jq's numbers are exact far beyond this prime times [`CHECKSUM_FACTOR`].
const CHECKSUM_MODULUS: u64 = 4_294_967_291;
const CHECKSUM_FACTOR: u64 = 257;
/// Two keys' programs must fit one argument of jq, which Linux limits to 128 KiB.
const LONGEST_PROGRAM: usize = 50_000;
/// An object's annotations may have 256 KiB in all. This leaves room for keys that are not read.
const MOST_ANNOTATED_BYTES: usize = 200_000;

/// One write of aws-auth that may change several keys. Two writes would not do, since the first
/// could take away the rights that the second needs.
#[derive(Debug)]
pub struct Restoration {
    /// By key. It is empty if nothing is lost or damaged.
    pub edits: BTreeMap<&'static str, KeyEdit>,
    /// Whether the result may be too large for `kubectl` to keep a copy of it in an annotation.
    pub outgrows_an_annotation: bool,
}

/// The part of a [`Restoration`] for one key.
#[derive(Debug)]
pub struct KeyEdit {
    /// A jq program from the ConfigMap's JSON to the changed ConfigMap's.
    pub program: String,
    /// Whole lines, which the program expects in a variable that is named after the key. They can
    /// be too long for an argument of jq.
    pub input: Option<String>,
    /// The key's text afterwards.
    pub result: String,
}

/// The versions that a restoration is worked out from.
pub struct Texts<'a> {
    /// The one to go back to.
    pub earlier: &'a AwsAuth,
    /// What the cluster has now.
    pub present: &'a AwsAuth,
    /// The same, except that a key which does not parse is as it was when it last did. It says
    /// which rows have been added since.
    pub legible: &'a AwsAuth,
}

impl Restoration {
    /// `None` if no edit would read back as it should.
    pub fn new(texts: &Texts) -> Option<Self> {
        let mut edits = BTreeMap::new();
        for key in [MAP_ROLES, MAP_USERS] {
            let in_key = KeyRestoration::new(texts, key);
            if in_key.is_needed() {
                edits.insert(key, in_key.in_place().unwrap_or_else(|| in_key.whole_key()));
            }
        }
        if let Some(edit) = restore_accounts(texts) {
            edits.insert(MAP_ACCOUNTS, edit);
        }
        let mut restoration = Self {
            edits,
            outgrows_an_annotation: false,
        };
        let result = restoration.apply_to(texts.present);
        let bytes: usize = result
            .data
            .values()
            .map(|text| json_string(text).len())
            .sum();
        restoration.outgrows_an_annotation = bytes > MOST_ANNOTATED_BYTES;
        restoration.is_right(texts).then_some(restoration)
    }

    /// The data that the ConfigMap has afterwards.
    pub fn apply_to(&self, present: &AwsAuth) -> ConfigMap {
        let mut map = ConfigMap::default();
        for (key, section) in &present.sections {
            map.data.insert(key.clone(), section.text.clone());
        }
        for (&key, edit) in &self.edits {
            map.data.insert(key.to_owned(), edit.result.clone());
        }
        map
    }

    /// Whether the result has every row of the earlier version, and every other row of the present.
    fn is_right(&self, texts: &Texts) -> bool {
        let result = AwsAuth::parse(&self.apply_to(texts.present));
        let has_newer_rows =
            row_changes(texts.legible, &result)
                .iter()
                .all(|change| match change {
                    RowChange::Added(_) => true,
                    RowChange::Changed { old, .. } => texts.earlier.winner(&old.arn).is_some(),
                    RowChange::Removed(_) => false,
                });
        result.has_every_row_of(texts.earlier) && has_newer_rows
    }
}

/// What has to happen in `mapRoles`, or in `mapUsers`.
struct KeyRestoration<'a> {
    texts: &'a Texts<'a>,
    key: &'static str,
    /// Rows that the earlier version had under this key, for ARNs that have no row now.
    lost: Vec<&'a Mapping>,
    /// Rows under this key that give an ARN another identity than it had.
    damaged: Vec<Change<'a>>,
}

impl<'a> KeyRestoration<'a> {
    fn new(texts: &'a Texts<'a>, key: &'static str) -> Self {
        let Texts {
            earlier, legible, ..
        } = texts;
        let lost = earlier
            .winners()
            .filter(|found| found.section.key == key)
            .map(|found| &found.row.mapping)
            .filter(|row| legible.winner(&row.arn).is_none())
            .collect();
        let damaged = legible
            .rows(key)
            .filter(|found| found.row.live)
            .filter_map(|found| {
                let mended = mended(texts, &found.row.mapping)?;
                Some(Change::replace(found, mended))
            })
            .collect();
        Self {
            texts,
            key,
            lost,
            damaged,
        }
    }

    fn is_needed(&self) -> bool {
        let has_hidden_rows = self.is_broken() && self.legible_rows().next().is_some();
        !self.lost.is_empty() || !self.damaged.is_empty() || has_hidden_rows
    }

    fn is_broken(&self) -> bool {
        let section = self.texts.present.sections.get(self.key);
        section.is_some_and(|section| section.broken.is_some())
    }

    fn legible_rows(&self) -> impl Iterator<Item = &'a Mapping> {
        let section = self.texts.legible.sections.get(self.key);
        section.into_iter().flat_map(live_rows)
    }

    /// `None` if the key has no rows to leave alone, or they are laid out too oddly.
    fn in_place(&self) -> Option<KeyEdit> {
        if self.is_broken() || self.legible_rows().next().is_none() {
            return None;
        }
        let verifier = Verifier::default();
        let mut steps = Vec::new();
        let mut result = self.texts.present.sections.get(self.key)?.text.clone();
        if !self.damaged.is_empty() {
            let edit = change_rows(&self.damaged, &verifier)?;
            if edit.program.len() > LONGEST_PROGRAM {
                return None;
            }
            steps.push(edit.program);
            result = edit.result;
        }
        let mut input = None;
        if !self.lost.is_empty() {
            let section = Section::parse(self.key, &result);
            let mut insertion = Insertion::new(&section, &self.lost, &verifier)?;
            insertion.rows = as_whole_lines(&insertion.rows);
            if result.contains(&insertion.rows) {
                return None;
            }
            steps.push(insertion.jq_program_with_variable(&section));
            result = insertion.apply_to(&result);
            input = Some(insertion.rows);
        }
        Some(KeyEdit {
            program: steps.join(" | "),
            input,
            result,
        })
    }

    /// The earlier text, with its comments, under the rows that it does not have.
    fn whole_key(&self) -> KeyEdit {
        let Texts {
            earlier, present, ..
        } = self.texts;
        let empty = Section::parse(self.key, "");
        let section = earlier.sections.get(self.key).unwrap_or(&empty);
        let newer: Vec<&Mapping> = self
            .legible_rows()
            .filter(|row| section.winner(&row.folded_arn()).is_none())
            .map(|row| mended(self.texts, row).unwrap_or(row))
            .collect();
        let as_written = if newer.is_empty() {
            Some(section.text.clone())
        } else {
            let insertion = Insertion::new(section, &newer, &Verifier::default());
            insertion.map(|insertion| insertion.apply_to(&section.text))
        };
        let rows: Vec<&Mapping> = newer.into_iter().chain(live_rows(section)).collect();
        // A line break that is added at the end becomes part of a value that is written with `|`.
        let reads_the_same = |text: &String| {
            live_rows(&Section::parse(self.key, &as_whole_lines(text))).eq(rows.iter().copied())
        };
        let text = as_written
            .filter(reads_the_same)
            .unwrap_or_else(|| block_rows(section, &rows, ""));
        overwrite(present, self.key, &text)
    }
}

fn live_rows(section: &Section) -> impl Iterator<Item = &Mapping> {
    let live = section.rows.iter().filter(|row| row.live);
    live.map(|row| &row.mapping)
}

/// The earlier version's row for the same ARN, if this row is to give way to it.
fn mended<'a>(texts: &Texts<'a>, row: &Mapping) -> Option<&'a Mapping> {
    let earlier = &texts.earlier.winner(&row.arn)?.row.mapping;
    let in_force = &texts.legible.winner(&row.arn)?.row.mapping;
    let is_damaged = !in_force.same_identity(earlier) && !row.same_identity(earlier);
    is_damaged.then_some(earlier)
}

/// `None` if every account is there.
fn restore_accounts(texts: &Texts) -> Option<KeyEdit> {
    let mut ids: Vec<&String> = texts.earlier.accounts().collect();
    ids.extend(texts.legible.accounts());
    ids.sort();
    ids.dedup();
    if ids.iter().copied().eq(texts.present.accounts()) {
        return None;
    }
    let text: String = ids.iter().map(|id| format!("- \"{id}\"\n")).collect();
    Some(overwrite(texts.present, MAP_ACCOUNTS, &text))
}

fn overwrite(present: &AwsAuth, key: &str, text: &str) -> KeyEdit {
    let old = present.sections.get(key);
    let checksum = checksum(old.map_or("", |section| &section.text));
    let text = as_whole_lines(text);
    KeyEdit {
        program: format!(
            "select((.data.{key} // \"\" \
             | reduce explode[] as $c (0; (. * {CHECKSUM_FACTOR} + $c) % {CHECKSUM_MODULUS})) \
             == {checksum}) // {FAIL_AS_STALE} | .data.{key} = ${key}"
        ),
        input: Some(text.clone()),
        result: text,
    }
}

/// Stands for a text that may be too long to quote. jq has no digest of its own.
fn checksum(text: &str) -> u64 {
    text.chars().fold(0, |sum, c| {
        (sum * CHECKSUM_FACTOR + u64::from(c)) % CHECKSUM_MODULUS
    })
}

fn as_whole_lines(text: &str) -> String {
    format!("{}\n", text.strip_suffix('\n').unwrap_or(text))
}
