//! The report as a SARIF 2.1.0 log, which code scanning services read.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::core::audit::Report;
use crate::core::finding::{Finding, Severity};
use crate::core::rules::{self, Rule};

/// The characters of a file's path that are percent-encoded in its URI.
const ENCODED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub(super) fn render(report: &Report) -> Value {
    let descriptors: Vec<Value> = rules::ALL.iter().map(|rule| descriptor(rule)).collect();
    let driver = json!({
        "name": "eks-role-auditor",
        "version": env!("CARGO_PKG_VERSION"),
        "rules": descriptors,
    });
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results(report)}],
    })
}

fn descriptor(rule: &Rule) -> Value {
    let explanation = &rule.explanation;
    json!({
        "id": rule.id,
        "shortDescription": {"text": first_sentence(explanation.detects)},
        "fullDescription": {"text": format!("{} {}", explanation.detects, explanation.breaks)},
        "help": {"text": explanation.repair},
    })
}

fn first_sentence(text: &str) -> &str {
    text.split_inclusive(". ").next().unwrap_or_default().trim()
}

fn results(report: &Report) -> Vec<Value> {
    let mut results: Vec<Value> = report.findings.active.iter().map(result).collect();
    for suppressed in &report.findings.suppressed {
        let mut result = result(&suppressed.finding);
        result["suppressions"] = json!([{"kind": "external", "justification": suppressed.reason}]);
        results.push(result);
    }
    results
}

fn result(finding: &Finding) -> Value {
    let message = format!("{} {}", finding.summary, finding.fix.summary);
    json!({
        "ruleId": finding.rule,
        "level": level(finding.severity),
        "message": {"text": escape(&message)},
        "locations": [location(finding)],
        "partialFingerprints": {"findingId/v1": finding.id},
        "properties": {
            "severity": finding.severity,
            "evidence": finding.evidence,
            "commands": finding.fix.commands,
        },
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical | Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low => "note",
    }
}

/// In a SARIF message, brackets make links and braces make placeholders.
fn escape(message: &str) -> String {
    message
        .replace('[', "\\[")
        .replace(']', "\\]")
        .replace('{', "{{")
        .replace('}', "}}")
}

/// Every finding has a logical location. Only one that is in a file has a physical location too.
fn location(finding: &Finding) -> Value {
    let logical = json!({"fullyQualifiedName": qualified_name(finding), "kind": "resource"});
    let mut location = json!({"logicalLocations": [logical]});
    if let Some(in_aws_auth) = &finding.location
        && let Some(file) = &in_aws_auth.file
    {
        location["physicalLocation"] = json!({
            "artifactLocation": {"uri": file_uri(file)},
            "region": {"startLine": in_aws_auth.line},
        });
    }
    location
}

/// `account/region/cluster/subject`, without the parts that the finding lacks.
fn qualified_name(finding: &Finding) -> String {
    let parts = [
        finding.account.as_deref(),
        finding.region.as_deref(),
        finding.cluster.as_deref(),
        Some(finding.subject.as_str()),
    ];
    let known: Vec<&str> = parts.into_iter().flatten().collect();
    known.join("/")
}

fn file_uri(file: &str) -> String {
    let path = utf8_percent_encode(file.trim_start_matches("./"), ENCODED_IN_PATH);
    if file.starts_with('/') {
        format!("file://{path}")
    } else {
        path.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_absolute_path_gets_a_scheme() {
        assert_eq!(file_uri("./k8s/aws auth.yaml"), "k8s/aws%20auth.yaml");
        assert_eq!(file_uri("/k8s/aws-auth.yaml"), "file:///k8s/aws-auth.yaml");
    }
}
