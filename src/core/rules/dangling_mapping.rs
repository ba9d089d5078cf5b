//! A row or an access entry for a role that does not exist.

use std::collections::BTreeMap;

use super::{Behaviour, Check, Explanation, Fault, Rule};
use crate::core::aws_auth::{AwsAuth, MASTERS_GROUP, NODES_GROUP, RowRef};
use crate::core::coverage::{ClusterView, Identity, Principal};
use crate::core::finding::{Finding, Fix, RuleId, Severity};
use crate::core::fix;
use crate::core::model::{EntryType, RoleName, is_service_linked, permission_set, without_path};
use crate::core::text::code;

pub static RULE: Rule = Rule {
    id: RuleId::new("dangling-mapping"),
    explanation: Explanation {
        severity: "low; high when a row grants `system:masters`",
        detects: "A row or an access entry names a role of this account that does not exist. If \
                  IAM Identity Center has made it again under a new suffix, it names that role.",
        breaks: "aws-auth matches by name, so whoever creates a role of that name gets the row's \
                 rights.",
        example: "An administrator's role is deleted and its row stays.",
        repair: "Remove the row or the entry, or map the successor in its place. A row that is \
                 the cluster's last way in should stay until there is another.",
        blind_spots: "Roles of other accounts. While node classes are unchecked, it cannot tell \
                      that one still names the role.",
    },
    check: Check::Cluster(check),
    behaviour: Behaviour {
        breaks_a_link: true,
        has_better_fix: names_a_new_successor,
        ..Behaviour::USUAL
    },
};

/// How the part of a summary that names a successor begins.
const RETURNED_AS: &str = "Identity Center has made it again as";

fn names_a_new_successor(new: &Finding, old: &Finding) -> bool {
    new.summary.contains(RETURNED_AS) && new.summary != old.summary
}

/// What still names one deleted role.
#[derive(Default)]
struct Leftovers<'v> {
    rows: Vec<RowRef<'v>>,
    /// The principal ARNs of access entries.
    entries: Vec<&'v str>,
}

fn check(cluster: &ClusterView) -> Vec<Fault> {
    let mut by_role = BTreeMap::<RoleName, Leftovers>::new();
    for found in cluster.aws_auth().into_iter().flat_map(AwsAuth::live_rows) {
        let arn = &found.row.mapping.arn;
        if dangles(cluster, arn) {
            by_role
                .entry(RoleName::in_arn(arn))
                .or_default()
                .rows
                .push(found);
        }
    }
    for principal in cluster.entry_principals() {
        if dangles(cluster, principal) {
            by_role
                .entry(RoleName::in_arn(principal))
                .or_default()
                .entries
                .push(principal);
        }
    }
    by_role
        .values()
        .filter_map(|leftovers| judge(cluster, leftovers))
        .collect()
}

/// A deleted role that nodes still use is `missing-node-role`, and its mapping should stay.
fn dangles(cluster: &ClusterView, arn: &str) -> bool {
    cluster.lacks_role(arn)
        && cluster.sources_using_arn(arn).is_empty()
        && !cluster.is_role_of_a_class(&RoleName::in_arn(arn))
        && !is_service_linked(arn)
}

fn judge(cluster: &ClusterView, leftovers: &Leftovers) -> Option<Fault> {
    // This is the row that a new role of the name would get. One with a path matches nobody.
    let in_force = leftovers.rows.iter().find_map(|found| {
        cluster
            .aws_auth()?
            .winner(&without_path(&found.row.mapping.arn))
    });
    let is_for_nodes = in_force.is_some_and(|found| found.row.mapping.has_group(NODES_GROUP))
        || leftovers
            .entries
            .iter()
            .any(|principal| has_node_entry(cluster, principal));
    // A group that could not be read may use the role, and then the mapping is right.
    if is_for_nodes && !cluster.knows_every_group() {
        return None;
    }
    let role = match in_force {
        Some(found) => RoleName::in_arn(&found.row.mapping.arn),
        None => RoleName::in_arn(leftovers.entries.first()?),
    };
    let (severity, mut summary) =
        if in_force.is_some_and(|found| found.row.mapping.has_group(MASTERS_GROUP)) {
            let summary = format!(
                "Role {} is gone and its row grants `{MASTERS_GROUP}`: whoever creates it owns \
                 the cluster.",
                code(&role)
            );
            (Severity::High, summary)
        } else {
            (
                Severity::Low,
                format!("Role {} is mapped and does not exist.", code(&role)),
            )
        };
    if let Some(successor) = cluster.iam().successor_of(&role) {
        summary += &format!(" {RETURNED_AS} {}.", code(&successor.name));
    }
    let mut fix = cluster.only_to_describe(|| mend(cluster, &role, leftovers, in_force));
    if is_for_nodes && cluster.has_unread_node_classes() {
        let caution = "The node classes are unchecked, so first see that none names this role.";
        fix = Fix::by_hand(caution).followed_by(fix);
    }
    let fault = Fault::on_role(severity, &role, summary, evidence(leftovers), fix);
    Some(fault.at(in_force.map(|found| found.locate("no such role"))))
}

fn mend(
    cluster: &ClusterView,
    role: &RoleName,
    leftovers: &Leftovers,
    in_force: Option<RowRef>,
) -> Fix {
    let Leftovers { rows, entries } = leftovers;
    let access = cluster.access();
    let arn = in_force.map(|found| found.row.mapping.arn.as_str());
    let deleted = arn
        .or(entries.first().copied())
        .and_then(|arn| access.principal(arn));
    let successor = cluster.iam().successor_of(role);
    if let (Some(deleted), Some(successor)) = (deleted, successor)
        && access.principal(&successor.arn).is_none()
        && let Some(fix) = fix::successor::map(cluster, deleted, successor, rows, entries)
    {
        return fix;
    }
    if permission_set(role).is_some() && !cluster.iam().has_all_of_identity_center() {
        return Fix::by_hand(
            "Identity Center may have made the role again under a new suffix, and its roles could \
             not be listed. Allow `iam:ListRoles`, and audit again.",
        );
    }
    // Nobody but AWS can make an Identity Center role again.
    let could_return = permission_set(role).is_none();
    if could_return && in_force.is_some_and(|found| is_last_way_in(cluster, found)) {
        return Fix::by_hand(
            "Keep the row for now. No other administrator is known, so creating the role again \
             may be the last way in. Make someone an administrator, then audit again for the \
             commands that remove the row.",
        );
    }
    fix::leftovers::remove(cluster, role, rows, entries)
}

/// Whether the row would give a new role of its name rights that nobody else is known to have.
fn is_last_way_in(cluster: &ClusterView, found: RowRef) -> bool {
    let holder = cluster.principal_under(&found.row.mapping);
    let mut others = cluster.access().principals();
    let is_only_hope = holder.is_administrator()
        || (holder.has_custom_rights() && !others.any(Principal::has_custom_rights));
    is_only_hope && !cluster.has_administrator()
}

fn has_node_entry(cluster: &ClusterView, principal: &str) -> bool {
    match cluster.identity(principal) {
        Identity::Entry { entry, .. } => entry.kind != EntryType::Standard,
        _ => false,
    }
}

fn evidence(leftovers: &Leftovers) -> Vec<String> {
    let mut lines = Vec::new();
    for found in &leftovers.rows {
        lines.push(format!(
            "{} names {}",
            found.line(),
            code(&found.row.mapping.arn)
        ));
    }
    for principal in &leftovers.entries {
        lines.push(format!("an access entry names {}", code(principal)));
    }
    lines
}
