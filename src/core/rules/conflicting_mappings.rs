//! Rows of aws-auth that give one role different identities.

use std::collections::BTreeMap;

use super::{Behaviour, Check, Explanation, Fault, Rule, wording};
use crate::core::aws_auth::{AwsAuth, FoldedArn, MASTERS_GROUP, RowRef};
use crate::core::coverage::{ClusterView, NodeKind, NodeSource};
use crate::core::finding::{RuleId, Severity, Subject};
use crate::core::fix;
use crate::core::model::{Arn, RoleName};
use crate::core::text::code;

pub static RULE: Rule = Rule {
    id: RuleId::new("conflicting-mappings"),
    explanation: Explanation {
        severity: "medium",
        detects: "Rows for one role differ in username or groups. Identical rows are fine: eksctl \
                  counts references with them.",
        breaks: "Only the last row counts, and groups are not merged, so what the others grant is \
                 silently missing.",
        example: "A second row adds a group to the node role and takes `system:nodes` away.",
        repair: "Keep one row with all that the role needs.",
        blind_spots: "Which row was meant. The fix keeps the one in force, unless only an earlier \
                      one suits the role's nodes.",
    },
    check: Check::AwsAuth(check),
    behaviour: Behaviour::USUAL,
};

fn check(aws_auth: &AwsAuth, cluster: Option<&ClusterView>) -> Vec<Fault> {
    let mut by_role = BTreeMap::<FoldedArn, Vec<RowRef>>::new();
    for found in aws_auth.live_rows() {
        // Any other ARN matches no role, which is for `invalid-role-arn` to say.
        if Arn::role(&found.row.mapping.arn).is_some_and(|arn| !arn.has_path()) {
            by_role
                .entry(found.row.mapping.folded_arn())
                .or_default()
                .push(found);
        }
    }
    by_role
        .values()
        .filter_map(|rows| judge(aws_auth, cluster, rows))
        .collect()
}

/// `rows` are all for one role.
fn judge(aws_auth: &AwsAuth, cluster: Option<&ClusterView>, rows: &[RowRef]) -> Option<Fault> {
    let winner = aws_auth.winner(&rows.first()?.row.mapping.arn)?;
    if differing_from(winner, rows).is_empty() {
        return None;
    }
    match cluster {
        Some(cluster) if cluster.is_missing_node_role(&winner.row.mapping.arn) => None,
        Some(cluster) => Some(cluster.only_to_describe(|| describe(Some(cluster), winner, rows))),
        None => Some(describe(None, winner, rows)),
    }
}

fn describe(cluster: Option<&ClusterView>, winner: RowRef, rows: &[RowRef]) -> Fault {
    let arn = &winner.row.mapping.arn;
    let sources = cluster
        .map(|cluster| cluster.sources_using_arn(arn))
        .unwrap_or_default();
    let name = match cluster.and_then(|cluster| cluster.role_with_arn(arn)) {
        Some(role) => role.name.clone(),
        None => RoleName::in_arn(arn),
    };
    let summary = format!(
        "aws-auth has {} rows for role {} that differ, and only one counts.",
        rows.len(),
        code(&name)
    );
    let evidence = rows.iter().map(wording::row_identity).collect();

    let kept = row_to_keep(winner, rows, &sources);
    let advice = format!(
        "Keep the row on {} and remove those that differ from it.",
        kept.line()
    );
    let fix = fix::aws_auth::replace_rows(cluster, &advice, &differing_from(kept, rows), None);

    // Roles of two accounts can share a name, so the subject is the ARN.
    Fault::new(
        Severity::Medium,
        Subject::ignoring_case(arn),
        summary,
        evidence,
        fix,
    )
    .with_role(Some(name))
    .affecting(&sources)
    .at(winner.locate("only this row counts"))
}

/// The row in force, unless the role's nodes can register only under an earlier one.
fn row_to_keep<'r>(winner: RowRef<'r>, rows: &[RowRef<'r>], sources: &[&NodeSource]) -> RowRef<'r> {
    let kind = NodeKind::of_all(sources);
    if sources.is_empty() || kind.accepts_row(&winner.row.mapping) {
        return winner;
    }
    let for_nodes = rows.iter().copied().rfind(|found| {
        let row = &found.row.mapping;
        kind.accepts_row(row) && !row.has_group(MASTERS_GROUP)
    });
    for_nodes.unwrap_or(winner)
}

fn differing_from<'r>(model: RowRef, rows: &[RowRef<'r>]) -> Vec<RowRef<'r>> {
    rows.iter()
        .copied()
        .filter(|found| !found.row.mapping.same_identity(&model.row.mapping))
        .collect()
}
