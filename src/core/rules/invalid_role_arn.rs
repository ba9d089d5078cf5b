//! A row of aws-auth whose ARN can never match a caller.

use std::collections::BTreeMap;

use super::{Behaviour, Check, Explanation, Fault, Rule};
use crate::core::aws_auth::{AwsAuth, MAP_ROLES, Mapping, Placeholders, RowRef, has_placeholder};
use crate::core::coverage::{ClusterView, NodeKind, intended_role};
use crate::core::finding::{Fix, RuleId, Severity, Subject};
use crate::core::fix;
use crate::core::fix::obstacle::Obstacle;
use crate::core::model::Arn;
use crate::core::text::code;

pub static RULE: Rule = Rule {
    id: RuleId::new("invalid-role-arn"),
    explanation: Explanation {
        severity: "medium",
        detects: "A row of `mapRoles` or `mapUsers` can never match: its ARN is an instance \
                  profile's, an STS session's or a Fargate profile's, or holds a region, a \
                  wildcard, a placeholder or white space, or is a role's with a path and has no \
                  twin row without it.",
        breaks: "The role or user that the row was meant for is not mapped by it.",
        example: "`rolearn: arn:aws:iam::111122223333:instance-profile/workers`",
        repair: "Write the role's own ARN without its path, or remove the row.",
        blind_spots: "A well-formed ARN of the wrong role or user, such as a user's without its \
                      path. Under either key, the authenticator matches roles, users, federated \
                      users and an account's root. What a `${NAME}` will become: \
                      `check --allow-placeholders` takes it for a value that suits its place.",
    },
    check: Check::AwsAuth(check),
    behaviour: Behaviour::USUAL,
};

fn check(aws_auth: &AwsAuth, cluster: Option<&ClusterView>) -> Vec<Fault> {
    let mut by_arn = BTreeMap::<&str, Vec<RowRef>>::new();
    for found in aws_auth.live_rows() {
        by_arn
            .entry(&found.row.mapping.arn)
            .or_default()
            .push(found);
    }
    by_arn
        .values()
        .filter_map(|rows| judge(aws_auth, cluster, rows))
        .collect()
}

/// `rows` all have the same ARN.
fn judge(aws_auth: &AwsAuth, cluster: Option<&ClusterView>, rows: &[RowRef]) -> Option<Fault> {
    let last = rows.last()?;
    let written = &last.row.mapping.arn;
    let flaw = flaw(aws_auth, written)?;
    if cluster.is_some_and(|cluster| cluster.is_missing_node_role(written)) {
        return None;
    }
    let summary = format!(
        "The aws-auth row for {} can never match: it {flaw}.",
        code(written)
    );
    let evidence = rows
        .iter()
        .map(|found| {
            let wanted = if found.section.key == MAP_ROLES {
                "the role's ARN, without its path"
            } else {
                "a user's ARN with its path, or a role's without"
            };
            format!("{} must equal {wanted}", found.line())
        })
        .collect();
    let fix = match cluster {
        Some(view) => view.only_to_describe(|| mend(aws_auth, cluster, rows, *last)),
        None => mend_in_manifest(aws_auth, rows, *last),
    };

    let fault = Fault::new(
        Severity::Medium,
        Subject::written_arn(written),
        summary,
        evidence,
        fix,
    );
    Some(fault.at(last.locate(flaw)))
}

/// Why the text can never match, to follow "it". `None` if it can.
fn flaw(aws_auth: &AwsAuth, written: &str) -> Option<&'static str> {
    let filled_in = aws_auth.placeholders.fill_in(written);
    if let Some(arn) = Arn::role(&filled_in) {
        // A role is often listed twice, with and without its path, and then no harm is done.
        let twin = aws_auth.placeholders.without_path(written);
        if arn.has_path() && aws_auth.winner(&twin).is_none() {
            return Some("includes the role's path");
        }
        return None;
    }
    let arn = Arn::parse(&filled_in);
    if arn.is_some_and(|arn| arn.is_caller_other_than_role()) {
        return None;
    }
    Some(match arn {
        _ if filled_in.contains(['$', '<', '{', '%']) => {
            "holds a placeholder that was never filled in"
        }
        _ if filled_in.contains(char::is_whitespace) => "holds white space",
        _ if filled_in.contains(['*', '?']) => "holds a wildcard",
        Some(arn) if arn.resource.starts_with("instance-profile/") => {
            "names an instance profile, not a role"
        }
        Some(arn) if arn.resource.starts_with("fargateprofile/") => {
            "names a Fargate profile, not its role"
        }
        Some(arn) if arn.service == "sts" => "names an STS session, not a role",
        Some(arn) if arn.service == "iam" && !arn.region.is_empty() => {
            "holds a region, which no ARN of IAM has"
        }
        _ => "is not the ARN of an IAM role or user",
    })
}

/// Unlike a cluster's aws-auth, a file may still have its placeholders filled in.
fn mend_in_manifest(aws_auth: &AwsAuth, rows: &[RowRef], last: RowRef) -> Fix {
    let written = &last.row.mapping.arn;
    if !has_placeholder(written) {
        return mend(aws_auth, None, rows, last);
    }
    let placeholders = aws_auth.placeholders;
    if placeholders == Placeholders::Literal {
        return Fix::by_hand(
            "Fill in the placeholder. If a tool does so before the file is applied, check what it \
             renders, or pass `--allow-placeholders` to have the rest judged.",
        );
    }
    if Arn::role(&placeholders.fill_in(written)).is_some_and(|arn| arn.has_path()) {
        let mended = code(&placeholders.without_path(written));
        return Fix::by_hand(format!("Change the row's ARN to {mended}."));
    }
    mend(aws_auth, None, rows, last)
}

/// Corrects the ARN if it is plain which role was meant and that role needs the row. Otherwise it
/// removes the rows.
fn mend(aws_auth: &AwsAuth, cluster: Option<&ClusterView>, rows: &[RowRef], last: RowRef) -> Fix {
    let Some(mended) = corrected_row(aws_auth, cluster, last) else {
        let advice = "Remove the row, or write in it the ARN of the role or user that was meant.";
        return fix::aws_auth::replace_rows(cluster, advice, rows, None);
    };
    let effect = if mended.same_identity(&last.row.mapping) {
        "which gives it the row's groups"
    } else {
        "and give it a node's username and groups"
    };
    let advice = format!("Change the row's ARN to {}, {effect}.", code(&mended.arn));
    fix::aws_auth::replace_rows(cluster, &advice, rows, Some(&mended))
}

fn corrected_row(
    aws_auth: &AwsAuth,
    cluster: Option<&ClusterView>,
    found: RowRef,
) -> Option<Mapping> {
    if let Some(arn) = user_without_region(&found.row.mapping.arn) {
        let row = found.row.mapping.clone();
        return aws_auth
            .winner(&arn)
            .is_none()
            .then_some(Mapping { arn, ..row });
    }
    let arn = intended_role(&found.row.mapping.arn, cluster.map(ClusterView::iam))?;
    if aws_auth.winner(&arn).is_some() {
        return None;
    }
    if let Some(cluster) = cluster {
        // Only the last of several would count, and the others would conflict with it.
        let last_meant = cluster.rows_meant_for(&arn).next_back()?;
        if cluster.lacks_role(&arn) || !std::ptr::eq(last_meant.row, found.row) {
            return None;
        }
        let sources = cluster.sources_using_arn(&arn);
        if !sources.is_empty() && Obstacle::to_mapping(cluster, &arn).is_some() {
            return None;
        }
        // This is the row that the fix of `unmapped-node-role` adds, so the two agree.
        if sources.iter().any(|source| source.is_surely_nodes()) {
            return Some(fix::node_row::first_row(
                cluster,
                &arn,
                NodeKind::of_all(&sources),
            ));
        }
    }
    Some(Mapping {
        arn,
        ..found.row.mapping.clone()
    })
}

/// The ARN of the user that was meant, if a region is all that is wrong with it.
fn user_without_region(written: &str) -> Option<String> {
    let region = Arn::parse(written)?.region;
    let mended = written.replacen(&format!(":iam:{region}:"), ":iam::", 1);
    let is_user = Arn::parse(&mended)?.is_iam("user");
    is_user.then_some(mended)
}
