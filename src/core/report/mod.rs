//! The result of an audit, and the ways of showing it.

mod explain;
mod markdown;
mod sarif;
mod terminal;

pub use explain::{catalogue, explain};
use serde::Serialize;

use crate::core::audit::{Covered, Report};
use crate::core::finding::{Finding, Severity, nodes_reached};
use crate::core::text::{code, count, list};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Sarif,
}

/// Text has colour, which the stream that prints it strips unless it is a terminal.
pub fn render(report: &Report, format: Format) -> String {
    match format {
        Format::Text => terminal::render(report),
        Format::Json => json(report),
        Format::Markdown => markdown::render(report),
        Format::Sarif => json(&sarif::render(report)),
    }
}

/// The sentence that sums it up.
fn verdict(report: &Report) -> String {
    let of = |severity| {
        report
            .findings
            .active
            .iter()
            .filter(|finding| finding.severity == severity)
            .count()
    };
    let severities = [
        Severity::Critical,
        Severity::High,
        Severity::Medium,
        Severity::Low,
    ];
    let parts: Vec<String> = severities
        .into_iter()
        .filter(|&s| of(s) > 0)
        .map(|s| format!("{} {s}", of(s)))
        .collect();
    let mut tally = match parts.as_slice() {
        [] => "no findings".to_owned(),
        _ => format!(
            "{} ({})",
            count(report.findings.active.len(), "finding"),
            parts.join(", ")
        ),
    };
    if !report.findings.suppressed.is_empty() {
        tally += &format!(", {} suppressed", report.findings.suppressed.len());
    }
    let unknown = report.is_incomplete();
    let caveat = if unknown {
        " Not everything could be checked, so this is no all-clear."
    } else {
        ""
    };
    match &report.change {
        Some(change) => {
            let faults = report.faults();
            let reach = reach(faults)
                .map(|nodes| format!(", reaching {nodes}"))
                .unwrap_or_default();
            format!(
                "{} would add or worsen {tally}{reach}. Checked {}.{caveat}",
                change.description, report.extent
            )
        }
        None => format!("Checked {}: {tally}.{caveat}", report.extent),
    }
}

fn skipped_note(report: &Report) -> Option<String> {
    let regions: std::collections::BTreeSet<String> = report
        .skipped
        .iter()
        .map(|skipped| code(&skipped.region))
        .collect();
    (!regions.is_empty()).then(|| {
        format!(
            "Skipped, because a service control policy denies them: {}.",
            list(regions)
        )
    })
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).unwrap_or_default() + "\n"
}

/// How many nodes the findings reach, in words.
pub fn reach<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Option<String> {
    let nodes = nodes_reached(findings);
    match (nodes.counted, nodes.has_uncounted) {
        (0, false) => None,
        (0, true) => Some("nodes that cannot be counted".to_owned()),
        (nodes, false) => Some(count(nodes, "node")),
        (nodes, true) => Some(format!("at least {}", count(nodes, "node"))),
    }
}

/// Where a finding is, with the names in code spans.
pub fn place(finding: &Finding) -> Option<String> {
    let cluster = finding
        .cluster
        .iter()
        .map(|name| format!("cluster {}", code(name)));
    let parts: Vec<String> = cluster
        .chain(finding.region.iter().map(|name| code(name)))
        .chain(
            finding
                .account
                .iter()
                .map(|id| format!("account {}", code(id))),
        )
        .collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

const HEADINGS: [&str; 6] = ["Cluster", "Source", "Kind", "Nodes", "Role", "Mapped by"];

/// `wide` is for a report that spans several accounts or regions.
fn cells(covered: &Covered, wide: bool) -> [String; 6] {
    [
        if wide {
            format!("{}/{}/{}", covered.account, covered.region, covered.cluster)
        } else {
            covered.cluster.clone()
        },
        covered.name.clone(),
        covered.kind.to_string(),
        covered
            .nodes
            .map_or("-".to_owned(), |nodes| nodes.to_string()),
        covered.role.as_deref().unwrap_or("-").to_owned(),
        if covered.eks {
            covered.mapped_by.to_string()
        } else {
            "(not EKS)".to_owned()
        },
    ]
}

fn rows(all: &[Covered]) -> Vec<[String; 6]> {
    let wide = all
        .windows(2)
        .any(|pair| (&pair[0].account, &pair[0].region) != (&pair[1].account, &pair[1].region));
    all.iter().map(|covered| cells(covered, wide)).collect()
}
