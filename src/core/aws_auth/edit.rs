//! Small edits to aws-auth, as jq programs that fail unless the text still looks as it did.
//!
//! Each edit is tried on a copy first, and is offered only if every other row reads the same afterwards.

use std::ops::Range;

use super::{AwsAuth, MAP_ROLES, Mapping, RowRef, Section};
use crate::core::text::json_string as quoted;

/// Given no input, `kubectl replace` succeeds in silence, so jq has to speak.
const STALE: &str = r#"error("aws-auth has changed; audit again")"#;
const MOST_REREAD: usize = 4 << 20;
const MOST_ROWS: usize = 10;
const LONGEST_SNIPPET: usize = 2000;

#[derive(Debug)]
pub struct Edit {
    pub key: String,
    pub program: String,
    /// The key's text afterwards.
    pub result: String,
}

impl AwsAuth {
    /// Puts a row at the top of `mapRoles`. Several of these can be applied in any order.
    pub fn add_row(&self, mapping: &Mapping) -> Option<Edit> {
        let empty = Section::parse(MAP_ROLES, "");
        let section = self.sections.get(MAP_ROLES).unwrap_or(&empty);
        let text = section.text.as_str();
        let is_empty = section.rows.is_empty() && section.losses.is_empty();
        // `head` is the text before the first row, and `marker` is how a row begins.
        let (head, kept, marker, row) = match (section.flow_start, section.rows.first()) {
            _ if is_empty => (text, "", "- ".to_owned(), section.block_row(mapping, "")),
            (Some(start), _) => {
                (text.get(..=start)?, text.get(..=start)?, String::new(), section.flow_row(mapping) + ",")
            }
            (None, first) => {
                let (range, indent) = section.block_extent(&first?.span)?;
                (&text[..range.start], &text[..range.start], format!("{indent}- "), section.block_row(mapping, indent))
            }
        };
        let result = format!("{kept}{row}{}", &text[head.len()..]);
        let expected = std::iter::once(mapping).chain(section.rows.iter().map(|row| &row.mapping));
        self.verify(section, &result, expected.collect())?;
        let guard = format!(". == {} or startswith({})", quoted(head), quoted(&format!("{kept}{marker}")));
        let rest = if head.is_empty() { ".".to_owned() } else { format!("ltrimstr({})", quoted(head)) };
        let new = quoted(&format!("{kept}{row}"));
        let program = format!("select(.data.mapRoles // \"\" | {guard}) // {STALE} | .data.mapRoles |= {new} + {rest}");
        (head.len() <= LONGEST_SNIPPET).then(|| Edit { key: MAP_ROLES.to_owned(), program, result })
    }

    /// Replaces each of the rows with `mapping`, or removes them. They are in order, and in one key.
    pub fn replace_rows(&self, rows: &[RowRef], mapping: Option<&Mapping>) -> Option<Edit> {
        let original = rows.first()?.section;
        if rows.len() > MOST_ROWS || rows.iter().any(|row| row.section.key != original.key) {
            return None;
        }
        let (mut edited, mut steps) = (None::<Section>, Vec::new());
        // From the last row to the first, so that the indices hold.
        for index in rows.iter().rev().map(|row| row.index) {
            let section = edited.as_ref().unwrap_or(original);
            let (range, new) = section.splice(index, mapping)?;
            let wide = unique_around(&section.text, range.clone())?;
            let old = &section.text[wide.clone()];
            let new = format!("{}{new}{}", &section.text[wide.start..range.start], &section.text[range.end..wide.end]);
            let rows = section.rows.iter().enumerate();
            let expected = rows.filter_map(|(at, row)| if at == index { mapping } else { Some(&row.mapping) });
            let next = self.verify(section, &section.text.replace(old, &new), expected.collect())?;
            let field = format!(".data.{}", section.key);
            let (old, new) = (quoted(old), if new.is_empty() { String::new() } else { quoted(&new) + " + " });
            steps.push(format!(
                "({field} | split({old})) as $p | select($p | length == 2) // {STALE} | {field} = $p[0] + {new}$p[1]"
            ));
            edited = Some(next);
        }
        Some(Edit { key: original.key.clone(), program: steps.join(" | "), result: edited?.text })
    }

    fn verify(&self, before: &Section, text: &str, expected: Vec<&Mapping>) -> Option<Section> {
        self.reread.set(self.reread.get() + text.len());
        if before.broken.is_some() || self.reread.get() > MOST_REREAD {
            return None;
        }
        let after = Section::parse(&before.key, text);
        let intact = after.rows.iter().map(|row| &row.mapping).eq(expected) && after.losses.len() <= before.losses.len();
        (intact && after.broken.is_none()).then_some(after)
    }
}

impl Section {
    /// The bytes to replace, and with what, to change or remove a row.
    fn splice(&self, index: usize, mapping: Option<&Mapping>) -> Option<(Range<usize>, String)> {
        let span = self.rows.get(index)?.span.clone();
        if self.flow_start.is_none() {
            let (range, indent) = self.block_extent(&span)?;
            return Some((range, mapping.map(|mapping| self.block_row(mapping, indent)).unwrap_or_default()));
        }
        let (before, after) = (self.text.get(..span.start)?.trim_end(), self.text.get(span.end..)?.trim_start());
        Some(match mapping {
            Some(mapping) => (span, self.flow_row(mapping)),
            None if after.starts_with(',') => (span.start..self.text.len() - after.len() + 1, String::new()),
            None => (before.trim_end_matches(',').len()..span.end, String::new()),
        })
    }

    /// The whole lines of a row, from its dash on, and their indentation.
    fn block_extent(&self, span: &Range<usize>) -> Option<(Range<usize>, &str)> {
        let dash = self.text.get(..span.start)?.rfind('-')?;
        let start = self.lines.around(dash).start;
        let start = if start == 0 && self.text.starts_with('\u{feff}') { 3 } else { start };
        let indent = self.text.get(start..dash).filter(|indent| indent.bytes().all(|byte| byte == b' '))?;
        Some((start..self.lines.around(span.end.saturating_sub(1)).end, indent))
    }

    fn arn_key(&self) -> &'static str {
        if self.key == MAP_ROLES { "rolearn" } else { "userarn" }
    }

    fn block_row(&self, mapping: &Mapping, indent: &str) -> String {
        let mut row = format!("{indent}- {}: {}\n", self.arn_key(), scalar(&mapping.arn));
        if !mapping.username.is_empty() {
            row += &format!("{indent}  username: {}\n", scalar(&mapping.username));
        }
        if !mapping.groups.is_empty() {
            row += &format!("{indent}  groups:\n");
        }
        row + &mapping.groups.iter().map(|group| format!("{indent}  - {}\n", scalar(group))).collect::<String>()
    }

    fn flow_row(&self, mapping: &Mapping) -> String {
        serde_json::json!({self.arn_key(): mapping.arn, "username": mapping.username, "groups": mapping.groups})
            .to_string()
    }
}

fn scalar(text: &str) -> String {
    let plain = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.contains(':')
        && !text.ends_with(':')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_+=,.@-:/{}".contains(c));
    if plain { text.to_owned() } else { quoted(text) }
}

/// Widens a range until its text occurs nowhere else.
fn unique_around(text: &str, mut range: Range<usize>) -> Option<Range<usize>> {
    while range.len() <= LONGEST_SNIPPET {
        let snippet = text.get(range.clone()).filter(|snippet| !snippet.is_empty())?;
        if text.find(snippet) == text.rfind(snippet) {
            return Some(range);
        }
        range = text.floor_char_boundary(range.start.saturating_sub(16))..text.ceil_char_boundary(range.end + 16);
    }
    None
}
