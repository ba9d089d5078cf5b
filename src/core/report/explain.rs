//! The rules' own documentation, for `explain` and for `docs/rules.md`.

use serde_json::{Map, Value, json};

use super::{Format, json};
use crate::core::rules::{self, Rule};
use crate::core::text::wrap;

const MARKDOWN_WIDTH: usize = 118;
/// In a terminal, the headings stand in one column and their texts in a second.
const HEADING_WIDTH: usize = 12;
const TEXT_WIDTH: usize = 88;
/// The column of rule ids in the list of all rules.
const ID_WIDTH: usize = 26;

const INTRODUCTION: &str = "\
# Rules

This page is the output of `eks-role-auditor explain --format markdown`. [How it \
                            judges](judging.md) defines node
sources, effective identity and the severities.
";

/// Describes one rule.
pub fn explain(rule: &Rule, format: Format) -> String {
    match format {
        Format::Json | Format::Sarif => json(&as_json(rule)),
        Format::Markdown => as_markdown(rule),
        Format::Text => as_text(rule),
    }
}

/// Describes every rule. As text it only lists them, with their severities.
pub fn catalogue(format: Format) -> String {
    match format {
        Format::Json | Format::Sarif => {
            let all: Vec<Value> = rules::ALL.iter().map(|rule| as_json(rule)).collect();
            json(&all)
        }
        Format::Markdown => {
            let mut page = INTRODUCTION.to_owned();
            for rule in rules::ALL {
                page += &format!("\n{}", as_markdown(rule));
            }
            page
        }
        Format::Text => {
            let mut list = String::new();
            for rule in rules::ALL {
                list += &format!("{:ID_WIDTH$} {}\n", rule.id, rule.explanation.severity);
            }
            list + "\nRun `eks-role-auditor explain RULE` for one of them.\n"
        }
    }
}

/// One part of a rule's explanation.
struct Part {
    heading: &'static str,
    json_field: &'static str,
    text: &'static str,
}

impl Part {
    fn new(heading: &'static str, json_field: &'static str, text: &'static str) -> Self {
        Self {
            heading,
            json_field,
            text,
        }
    }
}

fn parts(rule: &Rule) -> [Part; 6] {
    let explanation = &rule.explanation;
    [
        Part::new("Severity", "severity", explanation.severity),
        Part::new("Detects", "detects", explanation.detects),
        Part::new("Breaks", "breaks", explanation.breaks),
        Part::new("Example", "example", explanation.example),
        Part::new("Repair", "repair", explanation.repair),
        Part::new("Cannot see", "cannot_see", explanation.blind_spots),
    ]
}

fn as_json(rule: &Rule) -> Value {
    let mut fields = Map::new();
    for part in parts(rule) {
        fields.insert(part.json_field.to_owned(), json!(part.text));
    }
    fields.insert("id".to_owned(), json!(rule.id));
    Value::Object(fields)
}

fn as_markdown(rule: &Rule) -> String {
    let mut section = format!("## {}\n\n", rule.id);
    for part in parts(rule) {
        let item = format!("- **{}:** {}", part.heading, part.text);
        section += &format!("{}\n", wrap(&item, MARKDOWN_WIDTH, "  "));
    }
    section
}

fn as_text(rule: &Rule) -> String {
    let indent = " ".repeat(HEADING_WIDTH);
    let mut page = format!("{}\n\n", rule.id);
    for part in parts(rule) {
        let text = wrap(part.text, TEXT_WIDTH, &indent);
        page += &format!("{:HEADING_WIDTH$}{text}\n", part.heading);
    }
    page
}
