//! Compares the findings after a change with those before it.

use std::collections::{BTreeMap, BTreeSet};

use super::locate::Site;
use super::{Change, flaws};
use crate::core::audit::Findings;
use crate::core::coverage::Coverage;
use crate::core::finding::{Finding, SourceKind};
use crate::core::model::{AuthMode, Call, Region, Stack};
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

    /// Whether the cluster of the failed read is left with a source whose identity is unknown. The
    /// finding does not tell, since it lists no source that only a node class shows.
    fn leave_an_identity_unknown(&self, failed_read: &Finding) -> bool {
        let cluster = failed_read
            .cluster_id()
            .and_then(|id| self.after.cluster(id));
        cluster.is_some_and(|cluster| !cluster.sources_of_unknown_identity().is_empty())
    }
}

/// Keeps the faults that the change adds or worsens, and the failed reads that could hide one.
pub fn keep_what_is_new(
    after: &mut Findings,
    before: &Findings,
    change: &Change,
    site: Option<Site>,
    coverages: Option<&Coverages>,
) {
    let mut before_by_subject = BTreeMap::<_, Vec<&Finding>>::new();
    for finding in before.all() {
        let namesakes = before_by_subject.entry(cluster_and_subject(finding));
        namesakes.or_default().push(finding);
    }
    after.retain(|finding| {
        if rules::is_failed_read(finding) {
            // If the target was not found, any failed read could be what hides it.
            return site.is_none_or(|site| could_hide_an_effect(finding, change, site, coverages));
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

fn could_hide_an_effect(
    failed_read: &Finding,
    change: &Change,
    site: Site,
    coverages: Option<&Coverages>,
) -> bool {
    !deletes_nothing_for_nodes(change, site)
        && !is_elsewhere(failed_read, change, site)
        && call_matters(failed_read, change, coverages)
}

/// Whether the change deletes a stack that is known to hold nothing on which nodes could depend.
pub fn deletes_nothing_for_nodes(change: &Change, site: Site) -> bool {
    match (change, site.region) {
        (Change::DeleteStack(name), Some(region)) => holds_nothing_for_nodes(region, name),
        _ => false,
    }
}

fn holds_nothing_for_nodes(region: &Region, stack_name_or_id: &str) -> bool {
    region
        .stacks()
        .iter()
        .find(|stack| stack.has_name_or_id(stack_name_or_id))
        .and_then(Stack::found_resources)
        .is_some_and(|resources| resources.items.is_empty())
}

/// Whether the read failed in another account or, for a change to one cluster, in another region or
/// cluster.
fn is_elsewhere(failed_read: &Finding, change: &Change, site: Site) -> bool {
    if failed_read.account.as_ref() != Some(&site.account.id) {
        return true;
    }
    let (Some(cluster), Some(region)) = (change.cluster(), site.region) else {
        return false;
    };
    let in_other_cluster = failed_read
        .cluster
        .as_ref()
        .is_some_and(|name| name != cluster);
    let in_other_region = failed_read
        .region
        .as_ref()
        .is_some_and(|name| *name != region.name);
    in_other_cluster || in_other_region
}

fn call_matters(failed_read: &Finding, change: &Change, coverages: Option<&Coverages>) -> bool {
    match Call::from(failed_read.subject.as_str()) {
        call if call.is_to_cloudformation() => matches!(change, Change::DeleteStack(_)),
        // Where the listing of roles fails, those that matter are read singly.
        Call::GetAccountAuthorizationDetails => false,
        // With every node on an access entry, removing a row breaks none.
        Call::GetAwsAuth if matches!(change, Change::DeleteNodegroup { .. }) => {
            coverages.is_none_or(|coverages| coverages.leave_an_identity_unknown(failed_read))
        }
        _ => true,
    }
}
