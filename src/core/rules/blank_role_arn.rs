//! A row of aws-auth whose `rolearn` is blank.

use super::{Behaviour, Check, Explanation, Fault, Rule};
use crate::core::aws_auth::{AwsAuth, MAP_ROLES, RowRef};
use crate::core::coverage::ClusterView;
use crate::core::finding::{RuleId, Severity, Subject};
use crate::core::fix;
use crate::core::text::{code, count};

pub static RULE: Rule = Rule {
    id: RuleId::new("blank-role-arn"),
    explanation: Explanation {
        severity: "high",
        detects: "A row's `rolearn` is null or empty, the mark of a template that rendered an \
                  empty output.",
        breaks: "The row is dropped, so the role that it was meant for is not mapped by it.",
        example: "terraform-aws-eks before 18.10.2 wrote an empty ARN for a managed node group \
                  with a role of its own.",
        repair: "Make the template render the role's ARN, and remove the blank row.",
        blind_spots: "Which role was meant. `unmapped-node-role` names it if nodes use it.",
    },
    check: Check::AwsAuth(check),
    behaviour: Behaviour::USUAL,
};

fn check(aws_auth: &AwsAuth, cluster: Option<&ClusterView>) -> Vec<Fault> {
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
    let evidence = rows.iter().map(describe_row).collect();
    let advice =
        "Make the template that writes aws-auth render the role's ARN, and remove the blank row.";
    let fix = fix::aws_auth::replace_rows(cluster, advice, &rows, None);

    let fault = Fault::new(
        Severity::High,
        Subject::aws_auth_key(MAP_ROLES),
        summary,
        evidence,
        fix,
    );
    vec![fault.at(first.locate("no ARN, so the row is dropped"))]
}

fn describe_row(found: &RowRef) -> String {
    format!(
        "{} maps nothing to {}",
        found.line(),
        code(&found.row.mapping.username)
    )
}
