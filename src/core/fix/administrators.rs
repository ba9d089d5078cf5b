//! Fixes that give a cluster an administrator again. They use only AWS's API, since nobody may be
//! able to use kubectl.

use super::mode;
use super::planned_entry::PlannedEntry;
use crate::core::commands::Commands;
use crate::core::coverage::{ClusterView, Principal, PrincipalKind};
use crate::core::finding::Fix;
use crate::core::model::{Arn, AuthMode, bare_name};
use crate::core::text::codes;

/// The commands for more would not fit an alert, and one is enough to get back in.
const MOST_READMITTED: usize = 3;

/// Makes administrators of the first few of these, or else of whoever runs the commands.
pub fn readmit(cluster: &ClusterView, former: &[&Principal]) -> Fix {
    let mut entries = entries_for(cluster, former);
    entries.truncate(MOST_READMITTED);
    let admit = if entries.is_empty() {
        admit_the_caller(cluster)
    } else {
        let names = codes(entries.iter().map(|entry| bare_name(&entry.principal)));
        Fix::new(
            format!("Give administrator's rights to {names} through access entries."),
            entries.iter().flat_map(|entry| entry.commands(cluster)),
        )
    };
    if cluster.mode() == Some(AuthMode::ConfigMap) {
        let caution = Fix::by_hand(
            "If someone can still use kubectl, such as the cluster's creator, have them put the \
             rows back. Otherwise:",
        );
        Fix::in_order([caution, mode::turn_on_entries(cluster), admit])
    } else {
        admit
    }
}

/// For a cluster that reads access entries, and of which no administrator can be brought back.
pub fn admit_the_caller(cluster: &ClusterView) -> Fix {
    Fix::new(
        "Make the role or user that runs these commands an administrator, through an access entry.",
        [Commands::new(cluster.account()).make_caller_an_administrator(cluster.id())],
    )
}

/// The entries that make administrators of those former ones that can still be.
///
/// This account's roles come first. Nothing shows whether the others still exist, and EKS refuses
/// an entry for one that does not.
pub fn entries_for(cluster: &ClusterView, former: &[&Principal]) -> Vec<PlannedEntry> {
    let mut entries: Vec<PlannedEntry> = former
        .iter()
        .filter_map(|principal| present_self(cluster, principal))
        .filter_map(|principal| PlannedEntry::like(cluster, &principal).ok())
        .collect();
    entries.sort_by_cached_key(|entry| {
        let is_sure = cluster.role_with_arn(&entry.principal).is_some();
        (!is_sure, entry.principal.clone())
    });
    entries.dedup_by(|a, b| a.principal == b.principal);
    entries
}

/// The principal under the ARN that it has now. `None` if its role is gone for good, or has become
/// a node's.
fn present_self(cluster: &ClusterView, former: &Principal) -> Option<Principal> {
    let mut principal = former.clone();
    if cluster.lacks_role(&former.arn) {
        let name = Arn::role(&former.arn)?.name();
        principal
            .arn
            .clone_from(&cluster.iam().successor_of(name)?.arn);
    }
    let sources = cluster.sources_using_arn(&principal.arn);
    let present = cluster.access().principal(&principal.arn);
    let is_for_nodes = sources.iter().any(|source| source.is_surely_nodes())
        || present.is_some_and(|present| present.kind == PrincipalKind::Node);
    (!is_for_nodes).then_some(principal)
}
