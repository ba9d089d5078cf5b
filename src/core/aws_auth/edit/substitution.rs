//! One step of an edit: a snippet of text, and what is to take its place.
//!
//! jq sees a key of aws-auth as one string, so a row is found by its text. Where it can, a step
//! quotes nothing of the rows around, because the fix of another finding may have changed those.

use std::ops::Range;

use super::layout::{block_lines, block_row, flow_row};
use super::{FAIL_AS_STALE, LONGEST_SNIPPET};
use crate::core::aws_auth::{Mapping, Section};
use crate::core::text::json_string;

/// How many bytes a snippet grows on each side while it is not unique.
const WIDENING_STEP: usize = 16;

/// The jq that does what [`join_dropping_a_comma`] does, for the parts in `$p`.
const JOIN_DROPPING_A_COMMA: &str = concat!(
    r#"reduce $p[1:][] as $next ($p[0]; if $next | test("\\A\\s*,") "#,
    r#"then . + ($next | sub(","; "")) else sub(",\\s*\\z"; "") + $next end)"#,
);

pub struct Substitution {
    pub old: String,
    pub new: String,
    /// How often `old` is in the text. Each is replaced.
    occurrences: usize,
    /// It removes rows from a flow list, so a comma has to go with each.
    drops_commas: bool,
    /// For a row of a block list, the pattern of a text that would continue it. A row that has
    /// gained a line still starts with `old`, and that line would be left to join another row.
    continuation: Option<String>,
}

impl Substitution {
    /// Plans the change of the row at `index`, which with its copies makes `copies` rows to change.
    ///
    /// If the row's text is nowhere else, this changes them all. Otherwise it changes that row.
    pub fn plan(
        section: &Section,
        index: usize,
        replacement: Option<&Mapping>,
        copies: usize,
    ) -> Option<Self> {
        let row = section.rows.get(index)?;
        let is_flow_list = section.flow_start.is_some();
        let mut continuation = None;
        let (range, new) = if is_flow_list {
            let new = replacement.map(|mapping| flow_row(section, mapping));
            (row.span.clone(), new)
        } else {
            let lines = block_lines(section, row)?;
            let new = replacement.map(|mapping| block_row(section, mapping, lines.indent));
            let ends_its_line = section.text[lines.range.clone()].ends_with('\n');
            continuation = Some(continuation_of(lines.indent, ends_its_line));
            (lines.range, new)
        };
        let text = &section.text;
        let old = text.get(range.clone())?;
        if old.is_empty() || old.len() > LONGEST_SNIPPET {
            return None;
        }
        let drops_commas = is_flow_list && new.is_none();
        let new = new.unwrap_or_default();
        if text.matches(old).count() == copies {
            return Some(Self {
                old: old.to_owned(),
                new,
                occurrences: copies,
                drops_commas,
                continuation,
            });
        }
        let range = if drops_commas {
            span_with_comma(text, &range)?
        } else {
            range
        };
        Self::with_surroundings(text, range, &new)
    }

    /// Tells the range from others like it by the text around it.
    fn with_surroundings(text: &str, range: Range<usize>, new: &str) -> Option<Self> {
        let snippet = widen_until_unique(text, range.clone())?;
        let before = &text[snippet.start..range.start];
        let after = &text[range.end..snippet.end];
        Some(Self {
            old: text[snippet].to_owned(),
            new: format!("{before}{new}{after}"),
            occurrences: 1,
            drops_commas: false,
            continuation: None,
        })
    }

    pub fn occurrences(&self) -> usize {
        self.occurrences
    }

    pub fn apply_to(&self, text: &str) -> String {
        if !self.drops_commas {
            return text.replace(&self.old, &self.new);
        }
        let parts = text.split(&self.old).map(str::to_owned);
        parts
            .reduce(|before, after| join_dropping_a_comma(&before, &after))
            .unwrap_or_default()
    }

    /// Splits the text at the snippet, and fails unless that gives as many parts as it did.
    pub fn jq_program(&self, key: &str) -> String {
        let old = json_string(&self.old);
        let new = json_string(&self.new);
        let joined = if self.drops_commas {
            JOIN_DROPPING_A_COMMA.to_owned()
        } else if self.occurrences > 1 {
            format!("($p | join({new}))")
        } else if self.new.is_empty() {
            "$p[0] + $p[1]".to_owned()
        } else {
            format!("$p[0] + {new} + $p[1]")
        };
        let mut guard = format!("length == {}", self.occurrences + 1);
        if let Some(pattern) = &self.continuation {
            guard += &format!(" and (.[1:] | any(test({})) | not)", json_string(pattern));
        }
        format!(
            "(.data.{key} | split({old})) as $p \
            | select($p | {guard}) // {FAIL_AS_STALE} \
            | .data.{key} = {joined}"
        )
    }
}

/// After any comments and blank lines, a line that is indented more than the row's dash.
fn continuation_of(indent: &str, row_ends_its_line: bool) -> String {
    let deeper_line = format!(r"\A( *(#.*)?\r?\n)*{indent} +[^\s#]");
    if row_ends_its_line {
        deeper_line
    } else {
        format!(r"\A\S|{deeper_line}")
    }
}

/// Closes the gap that a row of a flow list leaves. The comma after it goes or, if it was the last
/// row, the comma before it.
fn join_dropping_a_comma(before: &str, after: &str) -> String {
    if after.trim_start().starts_with(',') {
        return format!("{before}{}", after.replacen(',', "", 1));
    }
    let before = before.trim_end().strip_suffix(',').unwrap_or(before);
    format!("{before}{after}")
}

/// A row of a flow list with the comma after it or, for the last row, the comma before it.
fn span_with_comma(text: &str, row: &Range<usize>) -> Option<Range<usize>> {
    let before = text.get(..row.start)?.trim_end();
    let after = text.get(row.end..)?.trim_start();
    match after.strip_prefix(',') {
        Some(after_comma) => Some(row.start..text.len() - after_comma.len()),
        None => Some(before.trim_end_matches(',').len()..row.end),
    }
}

/// Widens a range until its text occurs nowhere else. `None` if it would grow too long.
fn widen_until_unique(text: &str, mut range: Range<usize>) -> Option<Range<usize>> {
    while range.len() <= LONGEST_SNIPPET {
        let snippet = text.get(range.clone())?;
        if text.find(snippet) == text.rfind(snippet) {
            return Some(range);
        }
        range.start = text.floor_char_boundary(range.start.saturating_sub(WIDENING_STEP));
        range.end = text.ceil_char_boundary(range.end + WIDENING_STEP);
    }
    None
}
