//! Fixes that change who a role is in a cluster.

use super::node_row;
use super::obstacle::Obstacle;
use crate::core::commands::{Command, Commands, NewEntry};
use crate::core::coverage::{ClusterView, Identity, NodeKind, Principal, PrincipalKind};
use crate::core::finding::Fix;
use crate::core::model::{
    ADMIN_POLICY, AUTO_NODE_POLICY, AccessEntry, AccessPolicy, AuthMode, EntryType,
};

/// Gives a role that has no identity the one that its nodes need: an access entry if the mode
/// reads them, and otherwise a row.
pub fn map_node_role(cluster: &ClusterView, role_arn: &str, kind: NodeKind) -> Fix {
    if let Some(obstacle) = Obstacle::to_mapping(cluster, role_arn) {
        return obstacle.advice();
    }
    if !cluster.mode().is_some_and(AuthMode::reads_entries) {
        return super::aws_auth::add_row(cluster, &node_row::first_row(cluster, role_arn, kind));
    }
    let kind = kind.named_as_in(cluster, role_arn);
    let summary = format!(
        "Create an access entry of type `{}` for the role.",
        kind.entry_type()
    );
    Fix::new(summary, create_node_entry(cluster, None, role_arn, kind))
}

/// Gives the role an entry for its nodes, in place of the one of `old_principal` if there is one.
pub fn create_node_entry(
    cluster: &ClusterView,
    old_principal: Option<&str>,
    role_arn: &str,
    kind: NodeKind,
) -> Vec<Command> {
    let entry = NewEntry {
        kind: Some(kind.entry_type()),
        ..NewEntry::default()
    };
    let mut steps = vec![create_entry(cluster, old_principal, role_arn, &entry)];
    if kind == NodeKind::AutoMode {
        steps.push(associate_auto_node_policy(cluster, role_arn));
    }
    steps
}

/// Gives the role an entry, in place of the one of `old_principal` if there is one.
pub fn create_entry(
    cluster: &ClusterView,
    old_principal: Option<&str>,
    role_arn: &str,
    entry: &NewEntry,
) -> Command {
    let commands = Commands::new(cluster.account());
    match old_principal {
        Some(old) => commands.replace_entry(cluster.id(), old, role_arn, entry),
        None => commands.create_entry(cluster.id(), role_arn, entry),
    }
}

pub fn associate_auto_node_policy(cluster: &ClusterView, principal: &str) -> Command {
    let policy = AccessPolicy::for_cluster(cluster.account().partition, AUTO_NODE_POLICY);
    Commands::new(cluster.account()).associate(cluster.id(), principal, &policy)
}

/// Whether only a new entry can mend the role's present one.
pub fn needs_new_entry(cluster: &ClusterView, role_arn: &str, present: &AccessEntry) -> bool {
    cluster.has_stale_entry(role_arn)
        || kind_to_retype_for(cluster, role_arn, &present.kind).is_some()
}

/// The kind of node that the role's entry should be for, if an entry of the type `present` does not
/// suit its nodes and one of another type would.
fn kind_to_retype_for(
    cluster: &ClusterView,
    role_arn: &str,
    present: &EntryType,
) -> Option<NodeKind> {
    let sources = cluster.sources_meant_for(role_arn);
    let runs_nodes = sources.iter().any(|source| source.is_surely_nodes());
    if !runs_nodes || Obstacle::to_mapping(cluster, role_arn).is_some() {
        return None;
    }
    let kind = NodeKind::of_all(&sources).named_as_in(cluster, role_arn);
    (!kind.accepts_entry_type(present)).then_some(kind)
}

/// Deletes the entry of `principal` and makes it again, for the role that has the name now.
///
/// Several rules can find fault with one entry. Each takes its steps from here, so that their
/// fixes agree: the new entry suits the role's nodes, and makes them no administrators.
pub fn recreate_entry(
    cluster: &ClusterView,
    principal: &str,
    role_arn: &str,
    old: &AccessEntry,
) -> Fix {
    let has_sources = !cluster.sources_meant_for(role_arn).is_empty();
    if has_sources && cluster.is_role_for_pods(role_arn) {
        return Obstacle::MadeForPods.advice();
    }
    if is_better_off_with_its_row(cluster, role_arn) {
        let delete = Commands::new(cluster.account()).delete_entry(cluster.id(), principal);
        return Fix::new(
            "Delete the access entry, and leave the role to its row. No type of entry suits \
             Windows nodes that go by their instance id.",
            [delete],
        );
    }
    if would_shadow_its_row(cluster, role_arn, old) {
        let delete = Commands::new(cluster.account()).delete_entry(cluster.id(), principal);
        return Fix::new(
            "Delete the access entry, and leave the role to its row. A new entry like it would \
             take away rights that the row gives.",
            [delete],
        );
    }
    let Some(kind) = kind_to_retype_for(cluster, role_arn, &old.kind) else {
        return recreate_with_same_type(cluster, principal, role_arn, old);
    };
    let summary = format!(
        "Replace the access entry with one of type `{}`; a type cannot be changed.",
        kind.entry_type()
    );
    let steps = create_node_entry(cluster, Some(principal), role_arn, kind);
    Fix::new(summary, steps)
}

/// Whether a row has taken over from a stale entry, and any new entry would break the nodes.
fn is_better_off_with_its_row(cluster: &ClusterView, role_arn: &str) -> bool {
    let sources = cluster.sources_meant_for(role_arn);
    matches!(cluster.identity(role_arn), Identity::Row(_))
        && NodeKind::of_all(&sources).named_as_in(cluster, role_arn) == NodeKind::WindowsById
}

/// Whether a person's row has taken over from a stale entry, and gives more than that did.
fn would_shadow_its_row(cluster: &ClusterView, role_arn: &str, stale: &AccessEntry) -> bool {
    let Identity::Row(found) = cluster.identity(role_arn) else {
        return false;
    };
    let row = &found.row.mapping;
    let renewed = Principal::of_entry(role_arn, stale);
    cluster.principal_under(row).kind != PrincipalKind::Node
        && !renewed.shortfall_against(row).is_empty()
}

fn recreate_with_same_type(
    cluster: &ClusterView,
    principal: &str,
    role_arn: &str,
    old: &AccessEntry,
) -> Fix {
    let Some(policies) = old.policies.found() else {
        return Fix::by_hand(
            "Note the entry's access policies, which could not be read, then delete it and create \
             it again.",
        );
    };
    let mut new = NewEntry {
        kind: Some(old.kind.clone()),
        ..NewEntry::default()
    };
    // The other types fix the username and the groups.
    if old.kind == EntryType::Standard {
        new.username = old.custom_username();
        new.groups = &old.groups;
    }
    let commands = Commands::new(cluster.account());
    let mut summary =
        "Delete the access entry and create it again, so that it binds to the present role."
            .to_owned();
    if old.kind == EntryType::Standard && matches!(cluster.identity(role_arn), Identity::Row(_)) {
        summary += " It then wins over the role's aws-auth row, so the role loses what only that \
                    row grants.";
    }
    let mut steps = vec![commands.replace_entry(cluster.id(), principal, role_arn, &new)];
    let sources = cluster.sources_meant_for(role_arn);
    let is_used_by_nodes = !sources.is_empty() && !cluster.depends_on_rights_of(role_arn);
    for policy in policies {
        if is_used_by_nodes && policy.is_for_cluster(ADMIN_POLICY) {
            summary += &format!(" It does not get `{ADMIN_POLICY}` back, since nodes use it.");
        } else {
            steps.push(commands.associate(cluster.id(), role_arn, policy));
        }
    }
    if NodeKind::of_all(&sources) == NodeKind::AutoMode && old.lacks_auto_node_policy() {
        steps.push(associate_auto_node_policy(cluster, role_arn));
    }
    Fix::new(summary, steps)
}
