use std::collections::BTreeMap;

use super::{Check, Rule, wording};
use crate::core::coverage::{ClusterView, NodeRole, Source};
use crate::core::model::{Finding, Fix, Severity};
use crate::core::text::{code, codes};

pub const RULE: Rule = Rule {
    id: "unhealthy-node-group",
    severity: "high",
    detects: "EKS reports `AccessDenied`, `IamNodeRoleNotFound`, `IamInstanceProfileNotFound` or \
        `PodExecutionRoleAlreadyInUse` on a node group or Fargate profile. It needs no access to Kubernetes.",
    breaks: "EKS cannot update or scale the group, and its nodes may not join.",
    example: "A node group turns DEGRADED after its row is removed from aws-auth.",
    repair: "Mend the cause, which another finding usually names. EKS clears the issue by itself.",
    blind_spots: "EKS can be an hour late. `NodeCreationFailure` is often the network, so it is only shown as evidence.",
    reads: &[],
    settles: true,
    check: Check::Cluster(check),
};

const CODES: [(&str, &str); 4] = [
    (
        "AccessDenied",
        "Restore the role's mapping and the syntax of aws-auth.",
    ),
    (
        "IamNodeRoleNotFound",
        "Create the role again, or replace the node group.",
    ),
    (
        "IamInstanceProfileNotFound",
        "Create the instance profile again with the role in it, or replace the node group.",
    ),
    (
        "PodExecutionRoleAlreadyInUse",
        "Replace the Fargate profile with one whose role no other kind of node uses.",
    ),
];

fn check(cluster: &ClusterView) -> Vec<Finding> {
    cluster.all_node_roles().iter().filter_map(judge).collect()
}

fn judge(role: &NodeRole) -> Option<Finding> {
    let issues = |source: &Source| {
        CODES
            .into_iter()
            .filter(|(code, _)| source.workers.is_some_and(|w| w.health.contains_key(*code)))
            .collect::<Vec<_>>()
    };
    let sources: Vec<&Source> = role
        .sources
        .iter()
        .copied()
        .filter(|source| !issues(source).is_empty())
        .collect();
    let advice: BTreeMap<&str, &str> = sources.iter().flat_map(|source| issues(source)).collect();
    let evidence = sources.iter().flat_map(|source| {
        let health = source
            .workers
            .into_iter()
            .flat_map(|workers| &workers.health);
        health.map(|(name, message)| {
            format!(
                "{}: {} {}",
                wording::source(source),
                code(name),
                code(message)
            )
        })
    });
    let summary = format!(
        "EKS reports {} on {}.",
        codes(advice.keys()),
        wording::sources(&sources)
    );
    let fix = Fix::by_hand(advice.values().copied().collect::<Vec<_>>().join(" "));
    (!sources.is_empty()).then(|| {
        Finding::on_role(Severity::High, role.name, summary)
            .affecting(&sources)
            .evidence(evidence)
            .fix(fix)
    })
}
