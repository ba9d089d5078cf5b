//! An access entry that was made for an earlier role of the same name.

use super::rule::keeps_the_same_nodes_out;
use super::{Behaviour, Check, Explanation, Fault, Rule, wording};
use crate::core::coverage::{ClusterView, RoleEntry};
use crate::core::finding::{RuleId, Severity};
use crate::core::fix;
use crate::core::model::is_service_linked;
use crate::core::text::code;

pub static RULE: Rule = Rule {
    id: RuleId::new("stale-access-entry"),
    explanation: Explanation {
        severity: "critical; medium for a role that runs no nodes",
        detects: "A role is newer than its access entry. The entry holds the hidden id of the \
                  deleted role that had the name before.",
        breaks: "The entry looks right and matches nobody, so the role is refused.",
        example: "Terraform replaces a node role under the same name and leaves its access entry \
                  alone.",
        repair: "Delete the entry and create it again.",
        blind_spots: "EKS does not show the id, so this compares creation times.",
    },
    check: Check::Cluster(check),
    behaviour: Behaviour {
        keeps_nodes_out: true,
        supersedes: keeps_the_same_nodes_out,
        ..Behaviour::USUAL
    },
};

fn check(cluster: &ClusterView) -> Vec<Fault> {
    cluster
        .roles_with_entries()
        .into_iter()
        .filter_map(|pair| judge(cluster, pair))
        .collect()
}

fn judge(
    cluster: &ClusterView,
    RoleEntry {
        role,
        entry,
        principal,
    }: RoleEntry,
) -> Option<Fault> {
    let role_created = role.created?;
    let entry_created = entry.created?;
    // EKS looks after the entries of its own service-linked roles.
    if role_created <= entry_created || is_service_linked(&role.arn) {
        return None;
    }
    let sources = cluster.sources_using_arn(principal);
    let (severity, effect) = if sources.is_empty() {
        (Severity::Medium, "the role is refused".to_owned())
    } else {
        (
            Severity::Critical,
            format!("{} cannot join the cluster", wording::sources(&sources)),
        )
    };
    let summary = format!(
        "Role {} was made again after its access entry, which still holds the old one, so \
         {effect}.",
        code(&role.name)
    );
    let evidence = vec![format!(
        "the entry was created at {entry_created:.0}, and the role at {role_created:.0}"
    )];
    let fix = fix::identity::recreate_entry(cluster, principal, &role.arn, entry);
    Some(Fault::on_role(severity, &role.name, summary, evidence, fix).affecting(&sources))
}
