use super::{Check, Input, Rule};
use crate::core::aws_auth::{AwsAuth, MAP_ROLES, RowRef};
use crate::core::coverage::ClusterView;
use crate::core::fix::cluster::edit_aws_auth;
use crate::core::model::{Finding, Severity};
use crate::core::text::{code, count};

pub const RULE: Rule = Rule {
    id: "blank-role-arn",
    severity: "high",
    detects: "A row's `rolearn` is null or empty, the mark of a template that rendered an empty output.",
    breaks: "The row is dropped, so the role that it was meant for is not mapped by it.",
    example: "terraform-aws-eks before 18.10.2 wrote an empty ARN for a managed node group with a role of its own.",
    repair: "Make the template render the role's ARN, and remove the blank row.",
    blind_spots: "Which role was meant. `unmapped-node-role` names it if nodes use it.",
    reads: &[Input::AwsAuth],
    settles: true,
    check: Check::AwsAuth(check),
};

fn check(aws_auth: &AwsAuth, cluster: Option<&ClusterView>) -> Vec<Finding> {
    let rows: Vec<RowRef> = aws_auth
        .rows(MAP_ROLES)
        .filter(|found| found.row.blank)
        .collect();
    let Some(first) = rows.first() else {
        return Vec::new();
    };
    let summary = format!(
        "aws-auth has {} with a blank `rolearn`: whatever renders it has lost a role's ARN.",
        count(rows.len(), "row")
    );
    let evidence = rows.iter().map(|found| {
        format!(
            "{} maps nothing to {}",
            found.line(),
            code(&found.row.mapping.username)
        )
    });
    let advice =
        "Make the template that writes aws-auth render the role's ARN, and remove the blank row.";
    let fix = edit_aws_auth(cluster, advice, |_| aws_auth.replace_rows(&rows, None));
    vec![
        Finding::new(Severity::High, MAP_ROLES, summary)
            .evidence(evidence)
            .at(Some(first.locate("no ARN, so the row is dropped")))
            .fix(fix),
    ]
}
