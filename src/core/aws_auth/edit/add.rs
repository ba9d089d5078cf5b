//! The edit that puts rows at the top of a key.

use super::layout::{block_lines, block_rows, flow_row};
use super::{Edit, FAIL_AS_STALE, LONGEST_SNIPPET, Verifier};
use crate::core::aws_auth::{Mapping, Section};
use crate::core::text::json_string;

pub fn add_row(section: &Section, mapping: &Mapping, verifier: &Verifier) -> Option<Edit> {
    let insertion = Insertion::new(section, &[mapping], verifier)?;
    let new_start = json_string(&format!("{}{}", insertion.new_head, insertion.rows));
    Some(Edit {
        key: section.key.clone(),
        program: insertion.jq_program(section, &new_start),
        repeatable_program: None,
        result: insertion.apply_to(&section.text),
    })
}

/// The section's text with the rows at its top.
pub fn with_rows(section: &Section, mappings: &[&Mapping], verifier: &Verifier) -> Option<String> {
    Some(Insertion::new(section, mappings, verifier)?.apply_to(&section.text))
}

/// New first rows, and the text that comes before them.
pub(super) struct Insertion<'a> {
    /// The text before the first row: comments, say, or an opening bracket.
    old_head: &'a str,
    /// What is kept of that. It is all of it, unless the section had no rows.
    new_head: &'a str,
    /// How any row of this list begins.
    row_prefix: String,
    pub rows: String,
}

impl<'a> Insertion<'a> {
    /// `None` if there is no safe way to add the rows.
    pub fn new(section: &'a Section, mappings: &[&Mapping], verifier: &Verifier) -> Option<Self> {
        verifier.allow_try(section)?;
        let insertion = Self::plan(section, mappings)?;
        let mut expected = mappings.to_vec();
        expected.extend(section.rows.iter().map(|row| &row.mapping));
        verifier.verify(section, &insertion.apply_to(&section.text), &expected)?;
        (insertion.old_head.len() <= LONGEST_SNIPPET).then_some(insertion)
    }

    fn plan(section: &'a Section, mappings: &[&Mapping]) -> Option<Self> {
        if section.rows.is_empty() && section.losses.is_empty() {
            return Some(Self::in_empty_section(section, mappings));
        }
        match section.flow_start {
            Some(bracket) => Self::in_flow_list(section, mappings, bracket),
            None => Self::in_block_list(section, mappings),
        }
    }

    /// The whole text, which may be `[]`, gives way to a block list.
    fn in_empty_section(section: &'a Section, mappings: &[&Mapping]) -> Self {
        Self {
            old_head: &section.text,
            new_head: "",
            row_prefix: "- ".to_owned(),
            rows: block_rows(section, mappings, ""),
        }
    }

    fn in_flow_list(section: &'a Section, mappings: &[&Mapping], bracket: usize) -> Option<Self> {
        let head = section.text.get(..=bracket)?;
        let rows = mappings.iter().map(|row| flow_row(section, row) + ",");
        Some(Self {
            old_head: head,
            new_head: head,
            row_prefix: String::new(),
            rows: rows.collect(),
        })
    }

    fn in_block_list(section: &'a Section, mappings: &[&Mapping]) -> Option<Self> {
        let first_row = block_lines(section, section.rows.first()?)?;
        let head = &section.text[..first_row.range.start];
        Some(Self {
            old_head: head,
            new_head: head,
            row_prefix: format!("{}- ", first_row.indent),
            rows: block_rows(section, mappings, first_row.indent),
        })
    }

    /// Whether removing the first rows of a block list could leave a comment or a blank line first.
    fn has_lines_between_rows(&self, text: &str) -> bool {
        let is_block_list = !self.row_prefix.is_empty();
        is_block_list
            && text[self.old_head.len()..]
                .lines()
                .map(str::trim_start)
                .any(|line| line.is_empty() || line.starts_with('#'))
    }

    pub fn apply_to(&self, text: &str) -> String {
        let rest = &text[self.old_head.len()..];
        format!("{}{}{rest}", self.new_head, self.rows)
    }

    /// Like [`Self::jq_program`], with the rows in a jq variable that is named after the key. It
    /// fails if they are there already.
    pub fn jq_program_with_variable(&self, section: &Section) -> String {
        let key = &section.key;
        let new_start = match self.new_head {
            "" => format!("${key}"),
            head => format!("{} + ${key}", json_string(head)),
        };
        format!(
            "select(.data.{key} // \"\" | contains(${key}) | not) // {FAIL_AS_STALE} | {}",
            self.jq_program(section, &new_start)
        )
    }

    /// The guard asks only how the text starts, so it still holds after other rows were added,
    /// changed or removed. `new_start` is the jq for the new head and the rows.
    fn jq_program(&self, section: &Section, new_start: &str) -> String {
        let key = &section.key;
        let old_head = json_string(self.old_head);
        let start_of_a_row = json_string(&format!("{}{}", self.new_head, self.row_prefix));
        let mut guard = format!(". == {old_head} or startswith({start_of_a_row})");
        if self.has_lines_between_rows(&section.text) {
            let skipped_lines = r"( *(#.*)?\r?\n)*";
            let pattern = json_string(&format!(r"\A{skipped_lines}({}|\z)", self.row_prefix));
            guard = format!("startswith({old_head}) and (ltrimstr({old_head}) | test({pattern}))");
        }
        let rest = if self.old_head.is_empty() {
            ".".to_owned()
        } else {
            format!("ltrimstr({old_head})")
        };
        format!(
            "select(.data.{key} // \"\" | {guard}) // {FAIL_AS_STALE} \
            | .data.{key} |= {new_start} + {rest}"
        )
    }
}
