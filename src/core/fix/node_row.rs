//! The one row that aws-auth should have for a role.
//!
//! Several rules can find fault with the rows of one role. Each takes its edit from here, so that
//! their fixes agree, and any one of them mends all that is wrong with those rows.

use super::obstacle::Obstacle;
use crate::core::aws_auth::edit::Change;
use crate::core::aws_auth::{MASTERS_GROUP, Mapping, NODES_GROUP, RowRef};
use crate::core::coverage::{ClusterView, Identity, NodeKind};
use crate::core::finding::Fix;
use crate::core::model::without_path;

/// The row for a node role that no row matches. A row that was meant for its nodes, and has a slip
/// in its ARN, lends its username and groups. So does the row that the monitor last saw work.
pub fn first_row(cluster: &ClusterView, role_arn: &str, kind: NodeKind) -> Mapping {
    let kind = kind.named_as_in(cluster, role_arn);
    match cluster.rows_meant_for(role_arn).next_back() {
        Some(meant) if meant.row.mapping.has_group(NODES_GROUP) => {
            let row = Mapping {
                arn: without_path(role_arn),
                ..meant.row.mapping.clone()
            };
            without_masters(fit_for(kind, row))
        }
        _ => match cluster.past().node(role_arn) {
            Some(known) if !known.has_entry() => without_masters(fit_for(kind, known.as_row())),
            _ => kind.row_for(role_arn),
        },
    }
}

/// Takes `system:masters` off a row that the role's access entry overrides. The fix is empty if the
/// role has no such row.
pub fn demote(cluster: &ClusterView, role_arn: &str) -> Fix {
    let winner = cluster
        .aws_auth()
        .and_then(|aws_auth| aws_auth.winner(&without_path(role_arn)));
    match winner {
        Some(found) if found.row.mapping.has_group(MASTERS_GROUP) => {
            let advice = format!("Take `{MASTERS_GROUP}` off the role's row.");
            let demoted = without_masters(found.row.mapping.clone());
            super::aws_auth::replace_rows(Some(cluster), &advice, &[found], Some(&demoted))
        }
        _ => Fix::nothing(),
    }
}

/// Leaves the role with one identity in aws-auth. `winner` is the row that counts today.
///
/// If nodes run under the role and its rows decide who it is, that identity suits the nodes and is
/// no administrator's. The fix is empty if the rows are so already.
pub fn settle(cluster: &ClusterView, winner: RowRef) -> Fix {
    let role_arn = &winner.row.mapping.arn;
    let folded = winner.row.mapping.folded_arn();
    let rows: Vec<RowRef> = cluster
        .rows_meant_for(role_arn)
        .filter(|found| found.row.mapping.folded_arn() == folded)
        .collect();
    let kept = row_to_keep(cluster, winner, &rows);
    let old = &kept.row.mapping;
    let new = mended(cluster, old);

    let mut changes = Vec::new();
    for &row in &rows {
        if !row.row.mapping.same_identity(old) {
            changes.push(Change::remove(row));
        } else if new != *old {
            changes.push(Change::replace(row, &new));
        }
    }
    if changes.is_empty() {
        return Fix::new("", []);
    }
    let removes_rows = changes.iter().any(|change| change.replacement.is_none());
    super::aws_auth::change_rows(cluster, &advice(kept, &new, removes_rows), &changes)
}

/// What to do with rows that differ from the one that is kept.
pub fn keep_only(kept: RowRef) -> String {
    format!(
        "Keep the row on {} and remove those that differ from it.",
        kept.line()
    )
}

/// The row in force, unless the role's nodes can register only under an earlier one.
fn row_to_keep<'r>(cluster: &ClusterView, winner: RowRef<'r>, rows: &[RowRef<'r>]) -> RowRef<'r> {
    let role_arn = &winner.row.mapping.arn;
    let sources = cluster.sources_meant_for(role_arn);
    let kind = NodeKind::of_all(&sources);
    if sources.is_empty()
        || kind.accepts_row(&winner.row.mapping)
        || cluster.is_role_for_pods(role_arn)
    {
        return winner;
    }
    let for_nodes = rows.iter().copied().rfind(|found| {
        let row = &found.row.mapping;
        kind.accepts_row(row) && !row.has_group(MASTERS_GROUP)
    });
    for_nodes.unwrap_or(winner)
}

fn mended(cluster: &ClusterView, row: &Mapping) -> Mapping {
    let sources = cluster.sources_meant_for(&row.arn);
    let rows_decide = matches!(cluster.identity(&row.arn), Identity::Row(_));
    let is_last_way_in = row.has_group(MASTERS_GROUP) && cluster.depends_on_rights_of(&row.arn);
    if sources.is_empty() || !rows_decide || is_last_way_in {
        return row.clone();
    }
    let kind = NodeKind::of_all(&sources).named_as_in(cluster, &row.arn);
    let may_be_made_a_node = sources.iter().any(|source| source.is_surely_nodes())
        && kind != NodeKind::AutoMode
        && Obstacle::to_mapping(cluster, &row.arn).is_none();
    if may_be_made_a_node {
        without_masters(fit_for(kind, row.clone()))
    } else {
        without_masters(row.clone())
    }
}

/// Keeps the row's username if it works, and those of its groups that look intended.
fn fit_for(kind: NodeKind, old: Mapping) -> Mapping {
    if kind.works_under_row(&old) {
        return old;
    }
    let mut new = kind.row_for(&old.arn);
    if kind.accepts_username(&old.username) {
        new.username = old.username;
    }
    let mut kept_groups = old.groups;
    kept_groups.retain(|group| looks_intended(group) && !new.has_group(group));
    new.groups.extend(kept_groups);
    new
}

/// False for what a slip leaves in a list of groups: a blank, several run together, or a template.
fn looks_intended(group: &str) -> bool {
    !group.is_empty() && !group.contains([' ', ',', '{'])
}

fn without_masters(mut row: Mapping) -> Mapping {
    row.groups.retain(|group| group != MASTERS_GROUP);
    row
}

fn advice(kept: RowRef, new: &Mapping, removes_rows: bool) -> String {
    let old = &kept.row.mapping;
    let mut sentences = Vec::new();
    if removes_rows {
        sentences.push(keep_only(kept));
    }
    if *new != without_masters(old.clone()) && new != old {
        sentences.push("Give the row a node's username and groups.".to_owned());
    }
    if old.has_group(MASTERS_GROUP) && !new.has_group(MASTERS_GROUP) {
        sentences.push(format!("Take `{MASTERS_GROUP}` off the row."));
    }
    sentences.join(" ")
}
