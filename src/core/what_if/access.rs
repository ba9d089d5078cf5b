//! What a change does to people's access.

use std::collections::BTreeSet;

use super::compare::Coverages;
use crate::core::audit::{AccessChange, Difference};
use crate::core::aws_auth::MASTERS_GROUP;
use crate::core::coverage::{
    BeforeChange, ClusterView, Coverage, Memory, Past, Principal, PrincipalKind,
};
use crate::core::model::{ADMIN_POLICY, AccessPolicy, AuthMode};

/// Tells the audit of the changed account what each of its clusters was like before.
pub fn memory_of(coverages: &Coverages) -> Memory {
    let mut memory = Memory::default();
    for after in coverages.after.clusters() {
        let before = coverages.before.cluster(after.id());
        let past = match before.filter(|before| before.is_eks()) {
            Some(before) => past_from(before),
            None => Past {
                creator_was_unlisted: true,
                ..Past::default()
            },
        };
        memory.set_past(after.id(), past);
    }
    memory
}

fn past_from(before: &ClusterView) -> Past {
    let access = before.access();
    let row_holders = access
        .principals()
        .filter(|each| !each.has_entry() && each.may_get_in());
    Past {
        administrators: access.administrators().cloned().collect(),
        creator_was_unlisted: before.mode() == Some(AuthMode::ConfigMap),
        before_change: Some(BeforeChange {
            row_holders: row_holders.cloned().collect(),
            accounts: access.accounts.clone(),
            has_unread_rows: has_unread_rows(before),
        }),
        ..Past::default()
    }
}

/// Whether aws-auth counts, and could not be read.
pub fn has_unread_rows(cluster: &ClusterView) -> bool {
    let Some(eks) = cluster.unrecorded().eks() else {
        return false;
    };
    let has_failed = eks.aws_auth.iter().any(|read| read.failure().is_some());
    eks.mode.reads_aws_auth() && has_failed
}

/// By cluster, the losses first. Nodes have findings instead, and a cluster that the change deletes
/// has nobody to lock out.
pub fn changes(coverages: &Coverages) -> Vec<AccessChange> {
    let mut all = Vec::new();
    for after in coverages.after.clusters() {
        if !after.is_eks() {
            continue;
        }
        let mut in_cluster = changes_in(eks_cluster(&coverages.before, after), after);
        in_cluster.sort_by_key(|each| (each.change, !each.administrator));
        all.extend(in_cluster);
    }
    all
}

fn eks_cluster<'c, 'a>(
    coverage: &'c Coverage<'a>,
    like: &ClusterView,
) -> Option<&'c ClusterView<'a>> {
    coverage.cluster(like.id()).filter(|found| found.is_eks())
}

/// `before` is `None` for a cluster that the change creates.
fn changes_in(before: Option<&ClusterView>, after: &ClusterView) -> Vec<AccessChange> {
    let sides = || before.into_iter().chain([after]);
    let mut seen = BTreeSet::new();
    let mut changes = Vec::new();
    for principal in sides().flat_map(|side| side.access().principals()) {
        let arn = &principal.arn;
        if !seen.insert(principal.id()) || sides().any(|side| side.is_in_doubt_of(arn)) {
            continue;
        }
        let old = before.and_then(|before| admitted(before, arn));
        let new = admitted(after, arn);
        let both = || old.into_iter().chain(new);
        if let Some(difference) = difference(old, new)
            && both().any(|each| each.kind != PrincipalKind::Node)
        {
            let is_administrator = both().any(Principal::is_administrator);
            changes.push(change_in(after, arn, difference, is_administrator));
        }
    }
    if !sides().any(has_unread_rows) {
        let no_accounts = BTreeSet::new();
        let old = before.map_or(&no_accounts, |before| &before.access().accounts);
        let new = &after.access().accounts;
        for id in old.difference(new) {
            changes.push(change_in(after, id, Difference::Lost, false));
        }
        for id in new.difference(old) {
            changes.push(change_in(after, id, Difference::Gained, false));
        }
    }
    changes
}

fn admitted<'c>(cluster: &'c ClusterView, arn: &str) -> Option<&'c Principal> {
    let principal = cluster.access().principal(arn)?;
    principal.may_get_in().then_some(principal)
}

fn difference(old: Option<&Principal>, new: Option<&Principal>) -> Option<Difference> {
    match (old, new) {
        (Some(old), Some(new)) if Rights::of(old) != Rights::of(new) => Some(Difference::Changed),
        (Some(_), None) => Some(Difference::Lost),
        (None, Some(_)) => Some(Difference::Gained),
        _ => None,
    }
}

/// What a principal may do, spelt the same for a row and for an entry.
#[derive(PartialEq)]
struct Rights<'p> {
    are_full: bool,
    /// RBAC can bind it, which adds nothing to full rights.
    username: Option<&'p str>,
    groups: BTreeSet<&'p String>,
    policies: BTreeSet<&'p AccessPolicy>,
}

impl<'p> Rights<'p> {
    fn of(principal: &'p Principal) -> Self {
        let are_full = principal.has_full_rights();
        let groups = principal.groups.iter();
        let policies = principal.policies.iter();
        Self {
            are_full,
            username: if are_full {
                None
            } else {
                principal.custom_username()
            },
            groups: groups.filter(|&group| group != MASTERS_GROUP).collect(),
            policies: policies
                .filter(|policy| !policy.is_for_cluster(ADMIN_POLICY))
                .collect(),
        }
    }
}

fn change_in(
    cluster: &ClusterView,
    arn: &str,
    change: Difference,
    administrator: bool,
) -> AccessChange {
    AccessChange {
        account: cluster.account().number.to_owned(),
        region: cluster.id().region.to_owned(),
        cluster: cluster.id().name.to_owned(),
        arn: arn.to_owned(),
        change,
        administrator,
    }
}
