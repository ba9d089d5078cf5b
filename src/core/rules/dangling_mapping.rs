use std::collections::BTreeMap;

use super::{Check, Input, Rule};
use crate::core::aws_auth::{MASTERS_GROUP, NODES_GROUP, RowRef};
use crate::core::coverage::{ClusterView, Identity};
use crate::core::fix::cluster::edit_aws_auth;
use crate::core::model::{Arn, EntryType, Finding, Fix, Severity, bare_name};
use crate::core::text::code;

pub const RULE: Rule = Rule {
    id: "dangling-mapping",
    severity: "low; high when a row grants `system:masters`",
    detects: "A row or an access entry names a role of this account that does not exist.",
    breaks: "aws-auth matches by name, so whoever creates a role of that name gets the row's rights.",
    example: "An administrator's role is deleted and its row stays.",
    repair: "Remove the row or the entry.",
    blind_spots: "Roles of other accounts.",
    reads: &[Input::AwsAuth, Input::Entries, Input::Role, Input::Groups],
    settles: true,
    check: Check::Cluster(check),
};

#[derive(Default)]
struct Leftovers<'v> {
    rows: Vec<RowRef<'v>>,
    entries: Vec<&'v str>,
}

fn check(cluster: &ClusterView) -> Vec<Finding> {
    let dangles = |arn: &str| {
        cluster.lacks(arn)
            && cluster.sources_of(arn).is_empty()
            && !arn.contains(":role/aws-service-role/")
    };
    let mut by_role = BTreeMap::<String, Leftovers>::new();
    for found in cluster
        .aws_auth
        .iter()
        .flat_map(|aws_auth| aws_auth.live_rows())
        .filter(|found| dangles(&found.row.mapping.arn))
    {
        by_role
            .entry(bare_name(&found.row.mapping.arn).to_ascii_lowercase())
            .or_default()
            .rows
            .push(found);
    }
    for (arn, entry) in cluster
        .eks()
        .and_then(|eks| eks.entries.found())
        .into_iter()
        .flatten()
    {
        if entry.found().is_some() && dangles(arn) {
            by_role
                .entry(bare_name(arn).to_ascii_lowercase())
                .or_default()
                .entries
                .push(arn);
        }
    }
    by_role
        .values()
        .filter_map(|leftovers| finding(cluster, leftovers))
        .collect()
}

fn finding(cluster: &ClusterView, Leftovers { rows, entries }: &Leftovers) -> Option<Finding> {
    // A row with a path matches nobody, whatever role is created.
    let winner = rows.iter().find_map(|found| {
        cluster
            .aws_auth
            .as_ref()?
            .winner(&Arn::role(&found.row.mapping.arn)?.without_path())
    });
    let is_node_entry = |arn: &&str| matches!(cluster.identity(arn), Identity::Entry(entry, _) if entry.kind != EntryType::Standard);
    let is_for_nodes = winner.is_some_and(|found| found.row.mapping.has_group(NODES_GROUP))
        || entries.iter().any(is_node_entry);
    // A group that could not be read may use it, and then the role is missing and the mapping right.
    if is_for_nodes && !cluster.knows_every_group() {
        return None;
    }
    let name = bare_name(
        winner
            .map(|found| found.row.mapping.arn.as_str())
            .or(entries.first().copied())?,
    );
    let (severity, summary) = match winner
        .is_some_and(|found| found.row.mapping.has_group(MASTERS_GROUP))
    {
        true => (
            Severity::High,
            format!(
                "Role {} is gone and its row grants `{MASTERS_GROUP}`: whoever creates it owns the cluster.",
                code(name)
            ),
        ),
        false => (
            Severity::Low,
            format!("Role {} is mapped and does not exist.", code(name)),
        ),
    };
    let mut fix = Fix::default();
    if !entries.is_empty() {
        fix = Fix::new(
            "Delete the access entry.",
            entries.iter().map(|arn| cluster.delete_entry(arn)),
        );
    }
    if !rows.is_empty() {
        fix = fix.then(edit_aws_auth(Some(cluster), "Remove the row.", |cluster| {
            cluster.aws_auth.as_ref()?.replace_rows(rows, None)
        }));
    }
    Some(
        Finding::on_role(severity, name, summary)
            .evidence(
                rows.iter().map(|found| {
                    format!("{} names {}", found.line(), code(&found.row.mapping.arn))
                }),
            )
            .evidence(
                entries
                    .iter()
                    .map(|arn| format!("an access entry names {}", code(arn))),
            )
            .at(winner.map(|found| found.locate("no such role")))
            .fix(fix),
    )
}
