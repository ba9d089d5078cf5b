//! The result of an audit, and the ways of showing it.

mod explain;
mod markdown;
mod sarif;
mod terminal;

pub use explain::{catalogue, explain};
use jiff::Timestamp;
use serde::Serialize;

use crate::core::config::Config;
use crate::core::coverage::{Binding, ClusterKind, Coverage};
use crate::core::model::{Finding, Severity, Snapshot, SourceKind, nodes_reached};
use crate::core::rules;
use crate::core::text::{code, count, list};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Sarif,
}

#[derive(Debug, Serialize)]
pub struct Report {
    version: u32,
    pub findings: Vec<Finding>,
    pub suppressed: Vec<Suppressed>,
    pub coverage: Vec<Covered>,
    /// Regions that a service control policy closes.
    pub skipped: Vec<Skipped>,
    /// Only from `what-if`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    /// What was looked at, for the closing line.
    #[serde(skip)]
    pub extent: String,
}

#[derive(Debug, Serialize)]
pub struct Suppressed {
    pub finding: Finding,
    pub reason: String,
    pub until: Option<jiff::civil::Date>,
}

#[derive(Debug, Serialize)]
pub struct Covered {
    pub account: String,
    pub region: String,
    pub cluster: String,
    pub kind: SourceKind,
    pub name: String,
    pub role: Option<String>,
    pub mapped_by: &'static str,
    pub nodes: Option<u32>,
    /// False for a cluster that only tags name, whose nodes need no mapping.
    pub eks: bool,
}

#[derive(Debug, Serialize)]
pub struct Skipped {
    pub account: String,
    pub region: String,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub description: String,
    /// Nodes that the findings reach, as far as they can be counted.
    pub nodes: u64,
    /// What makes the change safe, in order; the last step is the change itself. Empty if none is needed or known.
    pub steps: Vec<crate::core::model::Fix>,
}

impl Report {
    /// Applies the configuration's severities and suppressions, and puts the worst first.
    pub fn new(mut findings: Vec<Finding>, config: &Config, now: Timestamp) -> Self {
        findings.iter_mut().for_each(|finding| {
            (finding.own_severity, finding.severity) =
                (finding.severity, config.severity_of(finding))
        });
        findings.sort_by(|a, b| a.order().cmp(&b.order()));
        findings.dedup_by(|a, b| a.id == b.id);
        let (findings, all) = (Vec::new(), findings);
        let mut report = Self {
            version: 1,
            findings,
            suppressed: Vec::new(),
            coverage: Vec::new(),
            skipped: Vec::new(),
            change: None,
            extent: String::new(),
        };
        for finding in all {
            match config.suppression_of(&finding, now) {
                Some(rule) => report.suppressed.push(Suppressed {
                    finding,
                    reason: rule.reason.clone(),
                    until: rule.until,
                }),
                None => report.findings.push(finding),
            }
        }
        report
    }

    pub fn audit(snapshot: &Snapshot, config: &Config, now: Timestamp) -> Self {
        let (mut findings, mut covered, mut clusters) = (Vec::new(), Vec::new(), 0);
        for account in &snapshot.accounts {
            let coverage = Coverage::new(account);
            findings.extend(rules::judge_account(&coverage, config));
            covered.extend(table(&coverage));
            clusters += coverage.clusters.len();
        }
        let skipped = snapshot.accounts.iter().flat_map(|account| {
            account.skipped_regions.iter().map(|region| Skipped {
                account: account.id.clone(),
                region: region.clone(),
            })
        });
        let extent = format!(
            "{} of {} in {}",
            count(covered.len(), "node source"),
            count(clusters, "cluster"),
            snapshot.extent()
        );
        Self {
            coverage: covered,
            skipped: skipped.collect(),
            extent,
            ..Self::new(findings, config, now)
        }
    }

    /// 1 for a finding at or above `fail_on`, else 3 if something could not be read, else 0.
    pub fn exit_code(&self, fail_on: Severity) -> u8 {
        let (incomplete, faults): (Vec<_>, Vec<_>) = self
            .findings
            .iter()
            .partition(|f| f.rule == rules::audit_incomplete::RULE.id);
        if faults.iter().any(|finding| finding.severity >= fail_on) {
            1
        } else {
            3 * u8::from(!incomplete.is_empty())
        }
    }

    /// Text has colour, which the stream that prints it strips unless it is a terminal.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => terminal::render(self),
            Format::Json => json(self),
            Format::Markdown => markdown::render(self),
            Format::Sarif => json(&sarif::render(self)),
        }
    }

    /// The sentence that sums it up.
    fn verdict(&self) -> String {
        let of = |severity| {
            self.findings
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
                count(self.findings.len(), "finding"),
                parts.join(", ")
            ),
        };
        if !self.suppressed.is_empty() {
            tally += &format!(", {} suppressed", self.suppressed.len());
        }
        let unknown = self
            .findings
            .iter()
            .any(|finding| finding.rule == rules::audit_incomplete::RULE.id);
        let caveat = if unknown {
            " Not everything could be checked, so this is no all-clear."
        } else {
            ""
        };
        match &self.change {
            Some(change) => {
                let faults = self
                    .findings
                    .iter()
                    .filter(|finding| finding.rule != rules::audit_incomplete::RULE.id);
                let reach = reach(faults)
                    .map(|nodes| format!(", reaching {nodes}"))
                    .unwrap_or_default();
                format!(
                    "{} would add or worsen {tally}{reach}. Checked {}.{caveat}",
                    change.description, self.extent
                )
            }
            None => format!("Checked {}: {tally}.{caveat}", self.extent),
        }
    }

    fn skipped_note(&self) -> Option<String> {
        let regions: std::collections::BTreeSet<String> = self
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
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).unwrap_or_default() + "\n"
}

/// How many nodes the findings reach, in words.
pub fn reach<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Option<String> {
    match nodes_reached(findings) {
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

fn table<'c>(coverage: &'c Coverage) -> impl Iterator<Item = Covered> + 'c {
    coverage.clusters.iter().flat_map(|cluster| {
        cluster.sources.iter().map(|source| Covered {
            account: cluster.account.id.clone(),
            region: cluster.region.name.clone(),
            cluster: cluster.name.to_owned(),
            kind: source.kind,
            name: source.name.to_owned(),
            role: source.binding.role().map(str::to_owned),
            mapped_by: match (cluster.kind, source.binding) {
                (ClusterKind::Eks(_), Binding::Role(arn)) => cluster.identity(arn).mapped_by(),
                (ClusterKind::Unknown, _) | (ClusterKind::Eks(_), Binding::Unknown(_)) => "unknown",
                _ => "none",
            },
            nodes: source.nodes,
            eks: !matches!(cluster.kind, ClusterKind::Tagged),
        })
    })
}

impl Covered {
    const HEADINGS: [&'static str; 6] = ["Cluster", "Source", "Kind", "Nodes", "Role", "Mapped by"];

    /// `wide` is for a report that spans several accounts or regions.
    fn cells(&self, wide: bool) -> [String; 6] {
        [
            if wide {
                format!("{}/{}/{}", self.account, self.region, self.cluster)
            } else {
                self.cluster.clone()
            },
            self.name.clone(),
            self.kind.to_string(),
            self.nodes.map_or("-".to_owned(), |nodes| nodes.to_string()),
            self.role.clone().unwrap_or_else(|| "-".to_owned()),
            if self.eks {
                self.mapped_by
            } else {
                "(not EKS)"
            }
            .to_owned(),
        ]
    }

    fn rows(all: &[Self]) -> Vec<[String; 6]> {
        let wide = all
            .windows(2)
            .any(|pair| (&pair[0].account, &pair[0].region) != (&pair[1].account, &pair[1].region));
        all.iter().map(|covered| covered.cells(wide)).collect()
    }
}
