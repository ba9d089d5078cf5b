use std::collections::BTreeMap;

use super::{Check, Input, Rule};
use crate::core::aws_auth::{AwsAuth, MAP_ROLES, Mapping, RowRef};
use crate::core::coverage::ClusterView;
use crate::core::fix::cluster::edit_aws_auth;
use crate::core::model::{Arn, Finding, Read, Severity};
use crate::core::text::{code, shorten};

pub const RULE: Rule = Rule {
    id: "invalid-role-arn",
    severity: "medium",
    detects: "A `mapRoles` row can never match: its ARN is an instance profile's, an STS session's or a Fargate profile's, \
        holds a wildcard, a placeholder or white space, or has a path and no twin row without it.",
    breaks: "The role that the row was meant for is not mapped by it.",
    example: "`rolearn: arn:aws:iam::111122223333:instance-profile/workers`",
    repair: "Write the role's own ARN without its path, or remove the row.",
    blind_spots: "A well-formed ARN of the wrong role. An IAM user's ARN is let pass, because the authenticator matches it.",
    reads: &[Input::AwsAuth],
    settles: true,
    check: Check::AwsAuth(check),
};

fn check(aws_auth: &AwsAuth, cluster: Option<&ClusterView>) -> Vec<Finding> {
    let mut by_arn = BTreeMap::<&str, Vec<RowRef>>::new();
    for found in aws_auth.rows(MAP_ROLES).filter(|found| found.row.live) {
        by_arn
            .entry(&found.row.mapping.arn)
            .or_default()
            .push(found);
    }
    let finding = |(text, rows): (&str, Vec<RowRef>)| {
        let why = flaw(aws_auth, text)
            .filter(|_| !cluster.is_some_and(|cluster| cluster.is_missing_node_role(text)))?;
        let last = rows.last()?;
        let meant = meant(text, cluster)
            .filter(|arn| aws_auth.winner(arn).is_none() && !cluster.is_some_and(|c| c.lacks(arn)));
        let advice = meant.as_ref().map_or(
            "Remove the row, or write in it the ARN of the role that was meant.".to_owned(),
            |arn| {
                format!(
                    "Change the row's ARN to {}, which gives that role the row's groups.",
                    code(arn)
                )
            },
        );
        let mended = meant.map(|arn| Mapping {
            arn,
            ..last.row.mapping.clone()
        });
        let summary = format!(
            "The aws-auth row for {} can never match: it {why}.",
            code(text)
        );
        Some(
            Finding::new(Severity::Medium, &shorten(text, 2048), summary)
                .evidence(rows.iter().map(|found| {
                    format!(
                        "{} must equal the role's ARN, without its path",
                        found.line()
                    )
                }))
                .at(Some(last.locate(why)))
                .fix(edit_aws_auth(cluster, &advice, |_| {
                    aws_auth.replace_rows(&rows, mended.as_ref())
                })),
        )
    };
    by_arn.into_iter().filter_map(finding).collect()
}

fn flaw(aws_auth: &AwsAuth, text: &str) -> Option<&'static str> {
    if let Some(arn) = Arn::role(text) {
        return (arn.has_path() && aws_auth.winner(&arn.without_path()).is_none())
            .then_some("includes the role's path");
    }
    Some(match Arn::parse(text) {
        Some(arn) if arn.is_iam("user") || arn.service == "iam" && arn.resource == "root" => {
            return None;
        }
        _ if text.contains(['$', '<', '{', '%']) => "holds a placeholder that was never filled in",
        _ if text.contains(char::is_whitespace) => "holds white space",
        _ if text.contains(['*', '?']) => "holds a wildcard",
        Some(arn) if arn.resource.starts_with("instance-profile/") => {
            "names an instance profile, not a role"
        }
        Some(arn) if arn.resource.starts_with("fargateprofile/") => {
            "names a Fargate profile, not its role"
        }
        Some(arn) if arn.service == "sts" => "names an STS session, not a role",
        _ => "is not the ARN of an IAM role",
    })
}

/// The pathless ARN of the role that the text plainly points at.
fn meant(text: &str, cluster: Option<&ClusterView>) -> Option<String> {
    let arn = Arn::parse(text.trim())?;
    let role = match arn.resource.split('/').collect::<Vec<_>>().as_slice() {
        ["instance-profile", ..] => cluster?
            .account
            .iam
            .profile(arn.name())
            .and_then(Read::found)?
            .role_arn
            .clone()?,
        ["assumed-role", name, ..] => {
            crate::core::model::role_arn(arn.partition, arn.account, name)
        }
        _ => text.trim().to_owned(),
    };
    Arn::role(&role).map(|arn| arn.without_path())
}
