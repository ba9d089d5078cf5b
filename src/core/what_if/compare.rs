//! Compares the findings after a change with those before it.

use std::collections::{BTreeMap, BTreeSet};

use super::failed_reads::RelevantReads;
use super::flaws;
use crate::core::audit::Findings;
use crate::core::coverage::Coverage;
use crate::core::finding::{Finding, SourceKind};
use crate::core::model::{AuthMode, Call};
use crate::core::rules;

/// The account that holds the change's target, before the change and after it.
pub struct Coverages<'a> {
    pub before: Coverage<'a>,
    pub after: Coverage<'a>,
}

impl Coverages<'_> {
    fn show_new_flaw(&self, finding: &Finding) -> bool {
        finding.account.as_deref() == Some(self.after.account().number)
            && flaws::has_new_flaw(finding, &self.before, &self.after)
    }
}

/// Keeps the faults that the change adds or worsens, and the failed reads that could hide one.
pub fn keep_what_is_new(
    after: &mut Findings,
    before: &Findings,
    coverages: Option<&Coverages>,
    relevant_reads: Option<&RelevantReads>,
) {
    let mut before_by_subject = BTreeMap::<_, Vec<&Finding>>::new();
    for finding in before.all() {
        let namesakes = before_by_subject.entry(cluster_and_subject(finding));
        namesakes.or_default().push(finding);
    }
    after.retain(|finding| {
        if rules::is_failed_read(finding) {
            // If the target was not found, any failed read could be what hides it.
            return relevant_reads.is_none_or(|reads| reads.include(finding));
        }
        // It would seem new after a change that mends the fault which explained it.
        if rules::behaviour_of(finding).repeats_a_past_failure {
            return false;
        }
        if coverages.is_some_and(|coverages| coverages.show_new_flaw(finding)) {
            return true;
        }
        let namesakes = before_by_subject.get(&cluster_and_subject(finding));
        namesakes
            .into_iter()
            .flatten()
            .filter(|old| finding.id == old.id || finding.has_moved_from(old))
            .all(|old| is_worse(finding, old))
    });
}

/// Keeps the failed read of an aws-auth that the change would have its cluster ignore. The audit
/// after the change no longer misses it, and it hides who would be stranded.
pub fn keep_unread_rows(after: &mut Findings, before: &Findings, coverages: &Coverages) {
    for finding in &before.active {
        let cluster = finding
            .cluster_id()
            .and_then(|id| coverages.after.cluster(id));
        if rules::failed_call(finding) == Some(&Call::GetAwsAuth)
            && finding.account.as_deref() == Some(coverages.after.account().number)
            && cluster.is_some_and(|cluster| cluster.mode() == Some(AuthMode::Api))
        {
            after.active.push(finding.clone());
        }
    }
    after.put_in_order();
}

fn cluster_and_subject(finding: &Finding) -> (Option<String>, String) {
    (finding.cluster.clone(), finding.subject.as_str().to_owned())
}

fn is_worse(new: &Finding, old: &Finding) -> bool {
    new.rule_severity > old.rule_severity || !sources_of(new).is_subset(&sources_of(old))
}

fn sources_of(finding: &Finding) -> BTreeSet<(SourceKind, &str)> {
    let affected = finding.affected.iter();
    affected
        .map(|source| (source.kind, source.name.as_str()))
        .collect()
}
