use super::{Check, Input, Rule, wording};
use crate::core::coverage::{ClusterView, Identity};
use crate::core::model::{Finding, Severity};
use crate::core::text::code;

pub const RULE: Rule = Rule {
    id: "stale-access-entry",
    severity: "critical; medium for a role that runs no nodes",
    detects: "A role is newer than its access entry. The entry holds the hidden id of the deleted role that had the name before.",
    breaks: "The entry looks right and matches nobody, so the role is refused.",
    example: "Terraform replaces a node role under the same name and leaves its access entry alone.",
    repair: "Delete the entry and create it again.",
    blind_spots: "EKS does not show the id, so this compares creation times.",
    reads: &[Input::Identity, Input::Role],
    settles: true,
    check: Check::Cluster(check),
};

fn check(cluster: &ClusterView) -> Vec<Finding> {
    let entries = cluster
        .eks()
        .and_then(|eks| eks.entries.found())
        .into_iter()
        .flatten();
    let finding = |principal: &String| {
        let role = cluster
            .account
            .iam
            .found_role(cluster.account.own_role(principal)?)?;
        let Identity::Entry(entry, effective) = cluster.identity(&role.arn) else {
            return None;
        };
        let (made, entered) = (role.created?, entry.created?);
        // EKS keeps the entries of its own service-linked roles.
        if made <= entered || effective != principal || role.arn.contains(":role/aws-service-role/")
        {
            return None;
        }
        let sources = cluster.sources_of(principal);
        let (severity, effect) = match sources.as_slice() {
            [] => (Severity::Medium, "the role is refused".to_owned()),
            _ => (
                Severity::Critical,
                format!("{} cannot join the cluster", wording::sources(&sources)),
            ),
        };
        let summary = format!(
            "Role {} was made again after its access entry, which still holds the old one, so {effect}.",
            code(&role.name)
        );
        let finding = Finding::on_role(severity, &role.name, summary).affecting(&sources);
        Some(
            finding
                .evidence([format!(
                    "the entry was created at {entered:.0}, and the role at {made:.0}"
                )])
                .fix(cluster.recreate_entry(principal, &role.arn, entry)),
        )
    };
    entries
        .filter_map(|(principal, _)| finding(principal))
        .collect()
}
