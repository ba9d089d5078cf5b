//! What a rule reports.

use std::collections::BTreeMap;

use crate::core::coverage::{ClusterView, NodeSource};
use crate::core::finding::{
    Affected, Finding, Fix, RuleId, Severity, SourceKind, Subject, SubjectKind,
};
use crate::core::model::{ClusterId, Location, RoleName, without_path};
use crate::core::text::digest;

/// More lines of evidence than this are counted, and not shown.
const MOST_EVIDENCE: usize = 12;

/// A finding that does not yet have its rule, account and id.
///
/// It cannot be made without a subject, evidence and a fix. Names and other audited text go into
/// its sentences only through [`code`](crate::core::text::code).
pub struct Fault {
    severity: Severity,
    subject: Subject,
    subject_kind: SubjectKind,
    /// What sets its id apart from that of another fault with the same subject.
    id_suffix: Option<String>,
    summary: String,
    evidence: Vec<String>,
    fix: Fix,
    region: Option<String>,
    cluster: Option<String>,
    role: Option<RoleName>,
    stack: Option<String>,
    stack_region: Option<String>,
    affected: Vec<Affected>,
    location: Option<Location>,
}

impl Fault {
    /// A rule should report one fault for each subject in a cluster or region, since only the first
    /// is sure to keep its id. `summary` is one sentence, and Slack shows only the first line of
    /// `evidence`.
    pub fn new(
        severity: Severity,
        subject: Subject,
        summary: String,
        evidence: Vec<String>,
        fix: Fix,
    ) -> Self {
        Self {
            severity,
            subject,
            subject_kind: SubjectKind::Usual,
            id_suffix: None,
            summary,
            evidence: limit_evidence(evidence),
            fix,
            region: None,
            cluster: None,
            role: None,
            stack: None,
            stack_region: None,
            affected: Vec::new(),
            location: None,
        }
    }

    /// A fault whose subject is a role.
    pub fn on_role(
        severity: Severity,
        role: &RoleName,
        summary: String,
        evidence: Vec<String>,
        fix: Fix,
    ) -> Self {
        Self::new(severity, Subject::iam_name(role), summary, evidence, fix)
            .with_role(Some(role.clone()))
    }

    /// A fault whose subject is a role or a user of any account. Only a role of the cluster's own
    /// account goes by its name.
    pub fn on_principal(
        severity: Severity,
        cluster: &ClusterView,
        arn: &str,
        summary: String,
        evidence: Vec<String>,
        fix: Fix,
    ) -> Self {
        match cluster.own_role(arn) {
            Some(role) => Self::on_role(severity, &role, summary, evidence, fix),
            None => {
                let subject = Subject::ignoring_case(&without_path(arn));
                Self::new(severity, subject, summary, evidence, fix)
            }
        }
    }

    /// Says what kind of thing the subject is, where a role could have the same name.
    pub fn with_subject_kind(self, subject_kind: SubjectKind) -> Self {
        Self {
            subject_kind,
            ..self
        }
    }

    /// For a subject that is a source's name, which sources of other kinds often have too. The id
    /// then stays the same as findings on those come and go.
    pub fn with_kind_in_id(self, kind: SourceKind) -> Self {
        Self {
            id_suffix: Some(kind.to_string()),
            ..self
        }
    }

    /// Names the role that a fault with another subject has to do with.
    pub fn with_role(self, role: Option<RoleName>) -> Self {
        Self { role, ..self }
    }

    /// Lists the sources, and lowers the severity if none of them deserves as much: for example,
    /// when all are scaled to zero.
    pub fn affecting(mut self, sources: &[&NodeSource]) -> Self {
        if let Some(limit) = sources.iter().map(|source| source.severity_limit()).max() {
            self.severity = self.severity.min(limit);
        }
        self.listing(sources)
    }

    /// Lists the sources, and leaves the severity alone.
    pub fn listing(mut self, sources: &[&NodeSource]) -> Self {
        self.affected = sources.iter().map(|source| source.affected()).collect();
        self.affected
            .sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
        self.affected
            .dedup_by(|a, b| a.kind == b.kind && a.name == b.name);
        self
    }

    /// Corrects the number of nodes of each listed source, for a fault that hits only some of them.
    pub fn counting_nodes(mut self, count: impl Fn(&Affected) -> Option<u32>) -> Self {
        for source in &mut self.affected {
            source.nodes = count(source);
        }
        self
    }

    /// Points at a line of aws-auth.
    pub fn at(self, location: impl Into<Option<Location>>) -> Self {
        Self {
            location: location.into(),
            ..self
        }
    }

    pub fn in_region(self, region: &str) -> Self {
        Self {
            region: Some(region.to_owned()),
            ..self
        }
    }

    pub fn in_cluster(self, cluster: ClusterId) -> Self {
        Self {
            cluster: Some(cluster.name.to_owned()),
            ..self.in_region(cluster.region)
        }
    }

    /// Names the stack that it has to do with, which may be in another region than the fault.
    pub fn with_stack(self, region: &str, stack: &str) -> Self {
        Self {
            stack: Some(stack.to_owned()),
            stack_region: Some(region.to_owned()),
            ..self
        }
    }

    /// Makes sure that the faults of one run of a rule get different ids, even if their subjects
    /// have the same name.
    pub fn tell_namesakes_apart(faults: &mut [Self]) {
        let mut namesakes = BTreeMap::<_, Vec<&mut Self>>::new();
        for fault in faults {
            let place = (fault.region.clone(), fault.cluster.clone());
            let key = (
                place,
                fault.subject.as_str().to_owned(),
                fault.id_suffix.clone(),
            );
            namesakes.entry(key).or_default().push(fault);
        }
        for mut faults in namesakes.into_values() {
            faults.sort_by_key(|fault| fault.subject_kind);
            let mut count_by_kind = BTreeMap::<SubjectKind, usize>::new();
            for fault in faults.into_iter().skip(1) {
                let count = count_by_kind.entry(fault.subject_kind).or_default();
                *count += 1;
                let kind = fault
                    .id_suffix
                    .take()
                    .unwrap_or_else(|| fault.subject_kind.to_string());
                fault.id_suffix = Some(format!("{kind} {count}"));
            }
        }
    }

    /// The finding, for a fault in an account.
    pub fn found_in_account(self, rule: &RuleId, account: &str) -> Finding {
        self.into_finding(rule, Some(account), "")
    }

    /// The finding, for a fault in a file. `manifest` tells apart the manifests of one run.
    pub fn found_in_manifest(self, rule: &RuleId, manifest: &str) -> Finding {
        self.into_finding(rule, None, manifest)
    }

    fn into_finding(self, rule: &RuleId, account: Option<&str>, manifest: &str) -> Finding {
        // Users and the ledger rely on ids, so these parts and their order must never change.
        let mut parts = vec![
            rule.as_str(),
            account.unwrap_or_default(),
            self.region.as_deref().unwrap_or_default(),
            self.cluster.as_deref().unwrap_or_default(),
            self.subject.as_str(),
            manifest,
        ];
        parts.extend(self.id_suffix.as_deref());
        Finding {
            id: digest(&parts),
            rule: rule.clone(),
            severity: self.severity,
            rule_severity: self.severity,
            account: account.map(str::to_owned),
            region: self.region,
            cluster: self.cluster,
            role: self.role,
            stack: self.stack,
            stack_region: self.stack_region,
            subject: self.subject,
            summary: self.summary,
            affected: self.affected,
            evidence: self.evidence,
            location: self.location,
            fix: self.fix,
            cause: None,
        }
    }
}

fn limit_evidence(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MOST_EVIDENCE {
        let more = lines.split_off(MOST_EVIDENCE).len();
        lines.push(format!("and {more} more like these"));
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn evidence_past_the_limit_is_counted() {
        let lines = limit_evidence((1..=20).map(|line| line.to_string()).collect());
        assert_eq!(lines[11..], ["12", "and 8 more like these"]);
    }
}
