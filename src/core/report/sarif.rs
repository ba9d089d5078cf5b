//! SARIF 2.1.0, for code scanning.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::Report;
use crate::core::finding::{Finding, Severity};
use crate::core::rules::{self, Rule};

const PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub(super) fn render(report: &Report) -> Value {
    let suppressed = report.findings.suppressed.iter().map(|suppressed| {
        let mut result = result(&suppressed.finding);
        result["suppressions"] = json!([{"kind": "external", "justification": suppressed.reason}]);
        result
    });
    let rules: Vec<Value> = rules::ALL.iter().map(|rule| descriptor(rule)).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "eks-role-auditor", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "results": report.findings.active.iter().map(result).chain(suppressed).collect::<Vec<_>>(),
        }],
    })
}

fn descriptor(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.explanation.detects.split_inclusive(". ").next().unwrap_or_default().trim()},
        "fullDescription": {"text": format!("{} {}", rule.explanation.detects, rule.explanation.breaks)},
        "help": {"text": rule.explanation.repair},
    })
}

fn result(finding: &Finding) -> Value {
    let level = match finding.severity {
        Severity::Critical | Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low => "note",
    };
    let place = [&finding.account, &finding.region, &finding.cluster]
        .into_iter()
        .flatten()
        .map(String::as_str);
    let name = place
        .chain([finding.subject.as_str()])
        .collect::<Vec<_>>()
        .join("/");
    let mut location =
        json!({"logicalLocations": [{"fullyQualifiedName": name, "kind": "resource"}]});
    if let Some((at, file)) = finding
        .location
        .as_ref()
        .and_then(|at| Some((at, at.file.as_ref()?)))
    {
        let path = utf8_percent_encode(file.trim_start_matches("./"), PATH);
        let uri = if file.starts_with('/') {
            format!("file://{path}")
        } else {
            path.to_string()
        };
        location["physicalLocation"] =
            json!({"artifactLocation": {"uri": uri}, "region": {"startLine": at.line}});
    }
    // In a SARIF message, brackets make links and braces make placeholders.
    let text = format!("{} {}", finding.summary, finding.fix.summary)
        .replace('[', "\\[")
        .replace(']', "\\]");
    json!({
        "ruleId": finding.rule,
        "level": level,
        "message": {"text": text.replace('{', "{{").replace('}', "}}")},
        "locations": [location],
        "partialFingerprints": {"findingId/v1": finding.id},
        "properties": {"severity": finding.severity, "evidence": finding.evidence, "commands": finding.fix.commands},
    })
}
