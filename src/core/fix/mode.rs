//! Fixes that change a cluster's authentication mode.

use super::identity;
use super::obstacle::Obstacle;
use crate::core::commands::Commands;
use crate::core::coverage::{ClusterView, NodeKind, NodeRole};
use crate::core::finding::Fix;
use crate::core::model::{AuthMode, RoleName};
use crate::core::text::code;

/// Changes the mode, and waits for that.
pub fn switch(cluster: &ClusterView, mode: AuthMode, summary: impl Into<String>) -> Fix {
    let command = Commands::new(cluster.account()).switch_mode(cluster.id(), mode);
    Fix::new(summary, [command])
}

/// Takes a cluster out of `CONFIG_MAP` mode, unless that has been done since. The corrections are
/// in the same fix, because nodes are refused until they are made.
pub fn turn_on_entries(cluster: &ClusterView) -> Fix {
    let mode = AuthMode::ApiAndConfigMap;
    let command = Commands::new(cluster.account()).switch_mode(cluster.id(), mode);
    let switch = Fix::new(
        format!("Switch to `{}`, which cannot be undone.", mode.name()),
        [command.unless_done()],
    );
    let corrections = corrections(cluster).into_iter().map(|(_, fix)| fix);
    Fix::in_order([switch].into_iter().chain(corrections))
}

/// What must follow at once when a cluster leaves `CONFIG_MAP`, for each role that needs anything.
///
/// EKS then gives the role of each managed group an entry, which wins over its row. It picks the
/// type by the managed groups' operating system alone.
pub fn corrections(cluster: &ClusterView) -> Vec<(RoleName, Fix)> {
    let mut corrections = Vec::new();
    for role in cluster.node_roles() {
        if let Some(fix) = correct_entry(cluster, &role) {
            corrections.push((role.name, fix));
        }
    }
    corrections
}

fn correct_entry(cluster: &ClusterView, role: &NodeRole) -> Option<Fix> {
    let mut managed = role.sources.clone();
    managed.retain(|source| source.workers.is_some());
    if managed.is_empty() || Obstacle::to_mapping(cluster, role.arn).is_some() {
        return None;
    }
    let given = NodeKind::of_all(&managed).entry_type();
    let kind = NodeKind::of_all(&role.sources).named_as_in(cluster, role.arn);
    if kind.accepts_entry_type(&given) {
        return None;
    }
    let summary = format!(
        "EKS gives role {} an entry of type `{given}`, which does not suit all its nodes: make it \
         `{}` at once.",
        code(&role.name),
        kind.entry_type()
    );
    let steps = identity::create_node_entry(cluster, Some(role.arn), role.arn, kind);
    Some(Fix::new(summary, steps))
}
