//! Findings. Their JSON is public, and stored in the ledger: add fields only with a default.

use std::collections::BTreeMap;
use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::core::text::digest;

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    clap::ValueEnum,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    #[default]
    Low,
    Medium,
    High,
    Critical,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Critical => "critical",
        })
    }
}

/// In `summary`, `evidence` and `fix.summary`, audited text stands only inside [`crate::core::text::code`] spans.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub id: String,
    pub rule: String,
    pub severity: Severity,
    /// The severity that its rule gave it, before the configuration's.
    #[serde(skip)]
    pub own_severity: Severity,
    pub account: Option<String>,
    pub region: Option<String>,
    pub cluster: Option<String>,
    pub role: Option<String>,
    pub stack: Option<String>,
    /// Roles are global, so the stack that owns one may be in another region than its nodes.
    pub stack_region: Option<String>,
    /// The role, instance profile, ARN text, ConfigMap key, stack or call that the finding is about.
    pub subject: String,
    pub summary: String,
    pub affected: Vec<Affected>,
    pub evidence: Vec<String>,
    pub location: Option<Location>,
    pub fix: Fix,
    pub cause: Option<Cause>,
}

impl Finding {
    pub fn new(severity: Severity, subject: &str, summary: String) -> Self {
        Self {
            severity,
            subject: subject.to_owned(),
            summary,
            ..Self::default()
        }
    }

    pub fn on_role(severity: Severity, role: &str, summary: String) -> Self {
        Self {
            role: Some(role.to_owned()),
            ..Self::new(severity, &role.to_ascii_lowercase(), summary)
        }
    }

    pub fn evidence(mut self, lines: impl IntoIterator<Item = String>) -> Self {
        const MOST: usize = 12;
        self.evidence.extend(lines);
        if self.evidence.len() > MOST {
            let more = self.evidence.len() - MOST;
            self.evidence.truncate(MOST);
            self.evidence.push(format!("and {more} more like these"));
        }
        self
    }

    pub fn at(self, location: Option<Location>) -> Self {
        Self { location, ..self }
    }

    pub fn fix(self, fix: Fix) -> Self {
        Self { fix, ..self }
    }

    pub fn in_stack(self, region: &str, stack: &str) -> Self {
        Self {
            stack: Some(stack.to_owned()),
            stack_region: Some(region.to_owned()),
            ..self
        }
    }

    /// Derives the id. `origin` tells apart manifests that belong to no cluster.
    pub fn identify(&mut self, origin: &str) {
        let [account, region, cluster] =
            [&self.account, &self.region, &self.cluster].map(|f| f.as_deref().unwrap_or(""));
        self.id = digest(&[&self.rule, account, region, cluster, &self.subject, origin]);
    }

    /// Whether all that it affects is gone, and only remembered.
    pub fn only_lingers(&self) -> bool {
        !self.affected.is_empty() && self.affected.iter().all(|source| source.lingering)
    }

    pub fn affects(&self, source: &Affected) -> bool {
        self.affected
            .iter()
            .any(|own| own.kind == source.kind && own.name == source.name)
    }

    /// Worst first, then by place.
    pub fn order(&self) -> impl Ord + '_ {
        (
            std::cmp::Reverse(self.severity),
            &self.account,
            &self.region,
            &self.cluster,
            &self.rule,
            &self.subject,
            &self.id,
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SourceKind {
    ManagedNodeGroup,
    SelfManagedGroup,
    FargateProfile,
    Karpenter,
    AutoMode,
    Hybrid,
    Instance,
}

impl fmt::Display for SourceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ManagedNodeGroup => "managed-node-group",
            Self::SelfManagedGroup => "self-managed-group",
            Self::FargateProfile => "fargate-profile",
            Self::Karpenter => "karpenter",
            Self::AutoMode => "auto-mode",
            Self::Hybrid => "hybrid",
            Self::Instance => "instance",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Affected {
    pub kind: SourceKind,
    pub name: String,
    /// `None` is unknown, not zero.
    pub nodes: Option<u32>,
    /// For the monitor's settling; not published.
    #[serde(skip)]
    pub created: Option<Timestamp>,
    #[serde(skip)]
    pub lingering: bool,
}

/// How many nodes the findings reach, counting each source once, and whether some sources have no count.
pub fn nodes_reached<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> (u64, bool) {
    let sources = findings.into_iter().flat_map(|f| {
        f.affected.iter().map(move |source| {
            (
                (&f.account, &f.region, &f.cluster, source.kind, &source.name),
                source.nodes,
            )
        })
    });
    let sources: BTreeMap<_, _> = sources.collect();
    (
        sources
            .values()
            .flatten()
            .map(|&nodes| u64::from(nodes))
            .sum(),
        sources.values().any(Option::is_none),
    )
}

/// A line of aws-auth.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Location {
    /// With a file, `line` counts in that file. Without, it counts in the value of `key`.
    pub file: Option<String>,
    pub key: String,
    pub line: usize,
    pub text: String,
    pub label: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Fix {
    pub summary: String,
    pub commands: Vec<String>,
}

impl Fix {
    pub fn new(summary: impl Into<String>, commands: impl IntoIterator<Item = String>) -> Self {
        Self {
            summary: summary.into(),
            commands: commands.into_iter().collect(),
        }
    }

    pub fn by_hand(summary: impl Into<String>) -> Self {
        Self::new(summary, [])
    }

    pub fn then(mut self, next: Self) -> Self {
        self.summary = format!("{} {}", self.summary, next.summary)
            .trim()
            .to_owned();
        self.commands.extend(next.commands);
        self
    }
}

/// The event after which a finding was seen.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cause {
    pub event: String,
    pub actor: Option<String>,
    pub time: Option<Timestamp>,
    /// The error code, if the call failed.
    pub error: Option<String>,
}

impl Cause {
    /// How the `event` of an edit of aws-auth begins.
    pub const EDIT: &str = "aws-auth ";

    /// Whether it should replace `held` as the cause of what was first seen at `seen`. The first cause that names an actor
    /// is nearest to the change, but a later call did not make it, and no AWS call stands for an edit of aws-auth.
    pub fn explains_better(&self, held: Option<&Self>, seen: Timestamp) -> bool {
        let is_edit = |cause: &Self| cause.event.starts_with(Self::EDIT);
        self.time.is_none_or(|time| time <= seen)
            && held.is_none_or(|held| held.actor.is_none() && (is_edit(self) || !is_edit(held)))
    }

    /// Keeps the more telling of two causes: one that names an actor, then the later.
    pub fn prefer(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        first
            .into_iter()
            .chain(second)
            .max_by_key(|cause| (cause.actor.is_some(), cause.time))
    }
}
