//! The rules' own documentation, for `explain` and for `docs/rules.md`.

use serde_json::{Value, json};

use super::Format;
use crate::core::rules::{self, Rule};
use crate::core::text::wrap;

fn parts(rule: &Rule) -> [(&'static str, &'static str); 6] {
    [
        ("Severity", rule.explanation.severity),
        ("Detects", rule.explanation.detects),
        ("Breaks", rule.explanation.breaks),
        ("Example", rule.explanation.example),
        ("Repair", rule.explanation.repair),
        ("Cannot see", rule.explanation.blind_spots),
    ]
}

fn as_json(rule: &Rule) -> Value {
    let fields = parts(rule)
        .into_iter()
        .map(|(name, text)| (name.to_lowercase().replace(' ', "_"), json!(text)));
    Value::Object(fields.chain([("id".to_owned(), json!(rule.id))]).collect())
}

pub fn explain(rule: &Rule, format: Format) -> String {
    let lines = |line: fn(&str, &str) -> String| {
        parts(rule).map(|(name, text)| line(name, text)).join("\n")
    };
    match format {
        Format::Json | Format::Sarif => super::json(&as_json(rule)),
        Format::Markdown => {
            format!(
                "## {}\n\n{}\n",
                rule.id,
                lines(|name, text| wrap(&format!("- **{name}:** {text}"), 118, "  "))
            )
        }
        Format::Text => {
            format!(
                "{}\n\n{}\n",
                rule.id,
                lines(|name, text| format!("{name:11} {}", wrap(text, 88, &" ".repeat(12))))
            )
        }
    }
}

const INTRODUCTION: &str = "# Rules

This page is the output of `eks-role-auditor explain --format markdown`. [How it judges](judging.md) defines node
sources, effective identity and the severities.
";

pub fn catalogue(format: Format) -> String {
    match format {
        Format::Json | Format::Sarif => super::json(
            &rules::ALL
                .iter()
                .map(|rule| as_json(rule))
                .collect::<Vec<_>>(),
        ),
        Format::Markdown => rules::ALL
            .iter()
            .fold(INTRODUCTION.to_owned(), |page, rule| {
                page + "\n" + &explain(rule, format)
            }),
        Format::Text => {
            let lines: String = rules::ALL
                .iter()
                .map(|rule| format!("{:26} {}\n", rule.id, rule.explanation.severity))
                .collect();
            lines + "\nRun `eks-role-auditor explain RULE` for one of them.\n"
        }
    }
}
