use std::collections::BTreeMap;

use super::{Check, Input, Rule};
use crate::core::aws_auth::{AwsAuth, MASTERS_GROUP, RowRef};
use crate::core::coverage::{ClusterView, Need};
use crate::core::fix::cluster::edit_aws_auth;
use crate::core::model::{Arn, Finding, Severity};
use crate::core::text::{code, codes};

pub const RULE: Rule = Rule {
    id: "conflicting-mappings",
    severity: "medium",
    detects: "Rows for one role differ in username or groups. Identical rows are fine: eksctl counts references with them.",
    breaks: "Only the last row counts, and groups are not merged, so what the others grant is silently missing.",
    example: "A second row adds a group to the node role and takes `system:nodes` away.",
    repair: "Keep one row with all that the role needs.",
    blind_spots: "Which row was meant. The fix keeps the one in force, unless only an earlier one suits the role's nodes.",
    reads: &[Input::AwsAuth],
    settles: true,
    check: Check::AwsAuth(check),
};

fn check(aws_auth: &AwsAuth, cluster: Option<&ClusterView>) -> Vec<Finding> {
    let mut by_role = BTreeMap::<String, Vec<RowRef>>::new();
    for found in aws_auth
        .live_rows()
        .filter(|found| Arn::role(&found.row.mapping.arn).is_some_and(|arn| !arn.has_path()))
    {
        by_role
            .entry(found.row.mapping.arn.to_ascii_lowercase())
            .or_default()
            .push(found);
    }
    by_role
        .iter()
        .filter_map(|(arn, rows)| judge(aws_auth, cluster, aws_auth.winner(arn)?, rows))
        .collect()
}

fn judge(
    aws_auth: &AwsAuth,
    cluster: Option<&ClusterView>,
    winner: RowRef,
    rows: &[RowRef],
) -> Option<Finding> {
    let arn = &winner.row.mapping.arn;
    if rows
        .iter()
        .all(|found| found.row.mapping.same_identity(&winner.row.mapping))
        || cluster.is_some_and(|c| c.is_missing_node_role(arn))
    {
        return None;
    }
    let sources = cluster
        .map(|cluster| cluster.sources_of(arn))
        .unwrap_or_default();
    let for_nodes = |found: &&RowRef| {
        !sources.is_empty() && Need::of_all(&sources).accepts_row(&found.row.mapping)
    };
    let kept = Some(&winner)
        .filter(for_nodes)
        .or(rows
            .iter()
            .filter(|found| !found.row.mapping.has_group(MASTERS_GROUP))
            .rfind(for_nodes))
        .unwrap_or(&winner);
    let others: Vec<RowRef> = rows
        .iter()
        .filter(|found| !found.row.mapping.same_identity(&kept.row.mapping))
        .copied()
        .collect();
    let describe = |found: &RowRef| {
        format!(
            "{} gives username {} and groups {}",
            found.line(),
            code(&found.row.mapping.username),
            codes(&found.row.mapping.groups)
        )
    };
    let role = Arn::role(arn)?.name();
    let name = cluster
        .and_then(|c| c.account.iam.found_role(c.account.own_role(arn)?))
        .map_or(role, |role| &role.name);
    let summary = format!(
        "aws-auth has {} rows for role {} that differ, and only one counts.",
        rows.len(),
        code(name)
    );
    let advice = format!(
        "Keep the row on {} and remove those that differ from it.",
        kept.line()
    );
    Some(
        // Roles of two accounts can share a name, so the subject is the ARN.
        Finding {
            subject: arn.to_ascii_lowercase(),
            ..Finding::on_role(Severity::Medium, name, summary)
        }
        .affecting(&sources)
        .evidence(rows.iter().map(describe))
        .at(Some(winner.locate("only this row counts")))
        .fix(edit_aws_auth(cluster, &advice, |_| {
            aws_auth.replace_rows(&others, None)
        })),
    )
}
