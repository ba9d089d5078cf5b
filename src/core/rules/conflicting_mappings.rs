//! Rows of aws-auth that give one role different identities.

use std::collections::BTreeMap;

use super::{Behaviour, Check, Explanation, Fault, Rule, wording};
use crate::core::aws_auth::{AwsAuth, FoldedArn, NODES_GROUP, RowRef};
use crate::core::coverage::ClusterView;
use crate::core::finding::{Fix, RuleId, Severity, Subject};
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
        let filled_in = aws_auth.placeholders.fill_in(&found.row.mapping.arn);
        if Arn::role(&filled_in).is_some_and(|arn| !arn.has_path()) {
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
    let in_force = &winner.row.mapping;
    if rows
        .iter()
        .all(|found| found.row.mapping.same_identity(in_force))
    {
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

    let fix = match cluster {
        Some(cluster) => mend(cluster, &name, winner),
        None => Fix::by_hand(fix::node_row::keep_only(winner)),
    };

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

/// The rows of a deleted role all go, as in the fix of `dangling-mapping`, unless a group that
/// could not be read may need them.
fn mend(cluster: &ClusterView, role: &RoleName, winner: RowRef) -> Fix {
    let in_force = &winner.row.mapping;
    let may_be_needed = in_force.has_group(NODES_GROUP) && !cluster.knows_every_group();
    if !cluster.lacks_role(&in_force.arn) || may_be_needed {
        return fix::node_row::settle(cluster, winner);
    }
    let rows: Vec<RowRef> = cluster
        .rows_meant_for(&in_force.arn)
        .filter(|found| Arn::role(&found.row.mapping.arn).is_some())
        .collect();
    Fix::by_hand("The role does not exist.").followed_by(fix::leftovers::remove(
        cluster,
        role,
        &rows,
        &[],
    ))
}
