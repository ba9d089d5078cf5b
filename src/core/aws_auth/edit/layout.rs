//! How rows are laid out in the text, so that an edit can write in the style that it finds.
//!
//! YAML has two styles of list: *block*, with a dash before each row, and *flow*, in brackets.

use std::ops::Range;

use crate::core::aws_auth::go_yaml::byte_order_mark_length;
use crate::core::aws_auth::keys::arn_field;
use crate::core::aws_auth::{Mapping, Row, Section};

/// The whole lines that a row of a block list takes up.
pub struct BlockLines<'a> {
    pub range: Range<usize>,
    /// The spaces before the dash.
    pub indent: &'a str,
}

/// The lines of a row, from that of its dash on. `None` unless only spaces precede the dash.
pub fn block_lines<'a>(section: &'a Section, row: &Row) -> Option<BlockLines<'a>> {
    let dash = section.text.get(..row.span.start)?.rfind('-')?;
    let mut start = section.line_around(dash).start;
    if start == 0 {
        start = byte_order_mark_length(&section.text);
    }
    let indent = section.text.get(start..dash)?;
    if indent.bytes().any(|byte| byte != b' ') {
        return None;
    }
    let last_byte = row.span.end.saturating_sub(1);
    let end = section.line_around(last_byte).end;
    Some(BlockLines {
        range: start..end,
        indent,
    })
}

/// Writes a row for a block list, as whole lines.
pub fn block_row(section: &Section, mapping: &Mapping, indent: &str) -> String {
    let field = arn_field(&section.key);
    let mut row = format!("{indent}- {field}: {}\n", yaml_string(&mapping.arn));
    if !mapping.username.is_empty() {
        row += &format!("{indent}  username: {}\n", yaml_string(&mapping.username));
    }
    if !mapping.groups.is_empty() {
        row += &format!("{indent}  groups:\n");
    }
    for group in &mapping.groups {
        row += &format!("{indent}  - {}\n", yaml_string(group));
    }
    row
}

pub fn block_rows(section: &Section, mappings: &[&Mapping], indent: &str) -> String {
    let rows = mappings.iter().map(|row| block_row(section, row, indent));
    rows.collect()
}

/// Writes a row for a flow list, as JSON.
pub fn flow_row(section: &Section, mapping: &Mapping) -> String {
    let row = serde_json::json!({
        arn_field(&section.key): mapping.arn,
        "username": mapping.username,
        "groups": mapping.groups,
    });
    row.to_string()
}

/// Quotes the text, unless it is sure to be read back unchanged.
fn yaml_string(text: &str) -> String {
    // With a colon inside, as in an ARN or `system:nodes`, it cannot be a boolean or a number.
    let needs_no_quotes = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.contains(':')
        && !text.ends_with(':')
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_+=,.@-:/{}".contains(c));
    if needs_no_quotes {
        text.to_owned()
    } else {
        double_quoted(text)
    }
}

/// In printable ASCII. JSON's form would not do, since YAML refuses its pairs of surrogates.
fn double_quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            ' '..='~' => quoted.push(c),
            ..='\u{ffff}' => quoted += &format!("\\u{:04x}", u32::from(c)),
            _ => quoted += &format!("\\U{:08x}", u32::from(c)),
        }
    }
    quoted + "\""
}
