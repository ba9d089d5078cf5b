//! Lets the administrators and the nodes in again through access entries, with only AWS's API.

use std::collections::BTreeMap;

use super::Plan;
use crate::core::aws_auth::{AwsAuth, FoldedArn};
use crate::core::commands::{Command, RestoreLine};
use crate::core::coverage::{ClusterView, NodeKind, Principal, PrincipalKind, can_match};
use crate::core::finding::Fix;
use crate::core::fix::planned_entry::PlannedEntry;
use crate::core::fix::{administrators, identity, mode, restore_line};
use crate::core::ledger::history::KnownAccess;
use crate::core::model::{AuthMode, RoleName, short_arn};
use crate::core::text::{code, codes};

/// `rows` are those of the version to go back to, and `line` is the run of `restore` that puts them
/// back.
pub fn plan(
    cluster: &ClusterView,
    known: &KnownAccess,
    rows: Option<&AwsAuth>,
    line: RestoreLine,
) -> Plan {
    let holders = rows.map_or_else(Vec::new, |rows| row_holders(cluster, known, rows));
    let mut steps = administrator_steps(cluster, &holders);
    steps.extend(node_steps(cluster, known, &holders));
    if cluster.mode() == Some(AuthMode::ConfigMap) {
        steps.insert(0, mode::turn_on_entries(cluster));
    }
    if steps.is_empty() {
        let description = "The administrators and the nodes have access entries. There is nothing \
                           to do through AWS's API.";
        return Plan::new(description, steps);
    }
    if rows.is_some() && cluster.mode().is_some_and(AuthMode::reads_aws_auth) {
        steps.push(restore_line::step(
            "The entries take a few seconds to work. Then, as an administrator, print what puts \
             back the rows of everyone else, the auditor among them.",
            line,
            [line.with_kubectl()],
        ));
    }
    let description = "This lets the administrators and the nodes in through access entries. It \
                       needs only AWS's API, and each step can be run again.";
    Plan::new(description, steps)
}

/// Who the rows made of their principals. A role that cannot be read now keeps the path that the
/// monitor knew.
fn row_holders(cluster: &ClusterView, known: &KnownAccess, rows: &AwsAuth) -> Vec<Principal> {
    let known_arns: BTreeMap<FoldedArn, &String> = known
        .principals()
        .map(|(principal, _)| (principal.id(), &principal.arn))
        .collect();
    let mut holders = Vec::new();
    for found in rows.winners() {
        let row = &found.row.mapping;
        if can_match(&row.arn, cluster.account().partition) {
            let mut holder = cluster.principal_under(row);
            if let Some(&arn) = known_arns.get(&holder.id()) {
                holder.arn.clone_from(arn);
            }
            holders.push(holder);
        }
    }
    holders
}

/// A principal that may no longer exist has a step of its own, so that it holds up no other.
fn administrator_steps(cluster: &ClusterView, holders: &[Principal]) -> Vec<Fix> {
    let access = cluster.access();
    let has_entry = |arn: &str| {
        access
            .principal(arn)
            .is_some_and(|it| it.has_entry() && it.may_get_in())
    };
    let mut former: Vec<&Principal> = cluster.past().administrators.iter().collect();
    // A row under an access entry made nobody an administrator.
    former.extend(
        holders
            .iter()
            .filter(|each| each.is_administrator() && !has_entry(&each.arn)),
    );

    let mut entries = administrators::entries_for(cluster, &former);
    if entries.is_empty() && !cluster.has_administrator() {
        return vec![administrators::admit_the_caller(cluster)];
    }
    entries.retain(|entry| {
        let present = access.principal(&entry.principal);
        !present.is_some_and(|it| it.has_entry() && it.is_administrator())
    });
    let (sure, unsure): (Vec<PlannedEntry>, Vec<PlannedEntry>) = entries
        .into_iter()
        .partition(|entry| cluster.role_with_arn(&entry.principal).is_some());

    let mut steps = Vec::new();
    if !sure.is_empty() {
        steps.push(create(cluster, "Give administrator's rights to", &sure));
    }
    for entry in unsure {
        let step = create(cluster, "Give administrator's rights to", &[entry]);
        steps.push(step.followed_by(Fix::by_hand(
            "EKS refuses one that no longer exists, and another account's role without its path. \
             Go on with the next step even so.",
        )));
    }
    steps
}

fn node_steps(cluster: &ClusterView, known: &KnownAccess, holders: &[Principal]) -> Vec<Fix> {
    // The step that turns entries on has made those of these roles.
    let mut corrected: Vec<RoleName> = Vec::new();
    if cluster.mode() == Some(AuthMode::ConfigMap) {
        corrected.extend(mode::corrections(cluster).into_iter().map(|(role, _)| role));
    }
    let mut entries = Vec::new();
    let mut other_steps = Vec::new();
    for (arn, worked_as) in node_roles(cluster, known, holders) {
        if cluster.lacks_role(arn) || corrected.contains(&RoleName::in_arn(arn)) {
            continue;
        }
        let name = code(short_arn(arn, cluster.account().number));
        if let Some(listed) = cluster.entry_of(cluster.whole_arn(arn)) {
            if identity::needs_new_entry(cluster, arn, listed.entry) {
                let arn = cluster.whole_arn(arn);
                let renew = identity::recreate_entry(cluster, listed.principal, arn, listed.entry);
                other_steps.push(Fix::by_hand(format!("For {name}:")).followed_by(renew));
            }
            continue;
        }
        let entry = match worked_as {
            Some(principal) => PlannedEntry::like(cluster, principal),
            None => {
                let kind = NodeKind::of_all(&cluster.sources_using_arn(arn));
                PlannedEntry::for_node_kind(cluster, arn, kind.named_as_in(cluster, arn))
            }
        };
        match entry {
            Ok(entry) => entries.push(entry),
            Err(why) => other_steps.push(Fix::by_hand(format!(
                "The nodes of {name} must wait for their row. {why}"
            ))),
        }
    }
    let mut steps = Vec::new();
    if !entries.is_empty() {
        steps.push(create(cluster, "Give a node's access entry to", &entries));
    }
    steps.extend(other_steps);
    steps
}

/// The ARN of each role that runs nodes or is mapped for them, with an identity that worked.
fn node_roles<'r>(
    cluster: &'r ClusterView,
    known: &'r KnownAccess,
    holders: &'r [Principal],
) -> Vec<(&'r str, Option<&'r Principal>)> {
    let mut roles = BTreeMap::new();
    for role in cluster.node_roles() {
        if role.surely_runs_nodes() {
            let worked_as = cluster.past().node(role.arn);
            roles.insert(FoldedArn::of_principal(role.arn), (role.arn, worked_as));
        }
    }
    let still_mapped = known.principals().filter(|(_, lost)| lost.is_none());
    let mapped = still_mapped.map(|(principal, _)| principal).chain(holders);
    for principal in mapped.filter(|each| each.kind == PrincipalKind::Node) {
        let (_, worked_as) = roles
            .entry(principal.id())
            .or_insert((&principal.arn, None));
        worked_as.get_or_insert(principal);
    }
    roles.into_values().collect()
}

/// `action` begins the summary, and the principals end its first sentence.
fn create(cluster: &ClusterView, action: &str, entries: &[PlannedEntry]) -> Fix {
    let account = cluster.account().number;
    let names = codes(
        entries
            .iter()
            .map(|entry| short_arn(&entry.principal, account)),
    );
    let commands: Vec<Command> = entries
        .iter()
        .flat_map(|entry| entry.commands(cluster))
        .collect();
    let mut parts = vec![Fix::new(format!("{action} {names}."), commands)];
    for entry in entries.iter().filter(|entry| !entry.differences.is_empty()) {
        let name = code(short_arn(&entry.principal, account));
        parts.push(Fix::by_hand(format!(
            "For {name}: {}",
            entry.differences.join(" ")
        )));
    }
    Fix::in_order(parts)
}
