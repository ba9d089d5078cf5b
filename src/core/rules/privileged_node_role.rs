//! A node role that is a cluster administrator.

use super::{Behaviour, Check, Explanation, Fault, Rule};
use crate::core::aws_auth::{MASTERS_GROUP, RowRef};
use crate::core::commands::Commands;
use crate::core::coverage::{ClusterView, Identity, NodeRole};
use crate::core::finding::{Fix, RuleId, Severity};
use crate::core::fix;
use crate::core::model::ADMIN_POLICY;
use crate::core::text::code;

pub static RULE: Rule = Rule {
    id: RuleId::new("privileged-node-role"),
    explanation: Explanation {
        severity: "high",
        detects: "A node role is in `system:masters`, or has `AmazonEKSClusterAdminPolicy` for \
                  the whole cluster.",
        breaks: "Any pod that reaches instance metadata is a cluster administrator.",
        example: "Someone adds `system:masters` to the node row to make an error go away.",
        repair: "Take the group off the row, or the policy off the access entry.",
        blind_spots: "Other groups that your RBAC binds to `cluster-admin`.",
    },
    check: Check::Cluster(check),
    behaviour: Behaviour {
        judges_an_identity: true,
        ..Behaviour::USUAL
    },
};

fn check(cluster: &ClusterView) -> Vec<Fault> {
    cluster
        .node_roles()
        .iter()
        .filter_map(|role| judge(cluster, role))
        .collect()
}

fn judge(cluster: &ClusterView, role: &NodeRole) -> Option<Fault> {
    match cluster.identity(role.arn) {
        Identity::Entry { entry, principal } if entry.has_group(MASTERS_GROUP) => {
            let evidence = format!("the access entry for {} lists the group", code(principal));
            let fix = Fix::by_hand(
                "Replace the access entry with one of the nodes' own type, which has no such \
                 group.",
            );
            Some(fault(role, MASTERS_GROUP, evidence, fix))
        }
        Identity::Entry { entry, principal } => {
            let policy = entry.cluster_policy(ADMIN_POLICY)?;
            let evidence = format!(
                "the access entry for {} has the policy with cluster scope",
                code(principal)
            );
            let command =
                Commands::new(cluster.account()).disassociate(cluster.id(), principal, policy);
            let fix = Fix::new("Take the policy off the access entry.", [command]);
            Some(fault(role, ADMIN_POLICY, evidence, fix))
        }
        Identity::Row(found) if found.row.mapping.has_group(MASTERS_GROUP) => {
            let evidence = format!("the row on {} lists the group", found.line());
            let fix = cluster.only_to_describe(|| remove_group(cluster, found));
            let location = found.locate("this row grants system:masters");
            Some(fault(role, MASTERS_GROUP, evidence, fix).at(location))
        }
        _ => None,
    }
}

/// `privilege` is the group or the access policy.
fn fault(role: &NodeRole, privilege: &str, evidence: String, fix: Fix) -> Fault {
    let summary = format!(
        "Node role {} has `{privilege}`, so any pod that reaches its credentials owns the cluster.",
        code(&role.name)
    );
    Fault::on_role(Severity::High, &role.name, summary, vec![evidence], fix)
        .affecting(&role.sources)
}

/// Takes the group off the row, and off its identical copies.
fn remove_group(cluster: &ClusterView, found: RowRef) -> Fix {
    let mut mended = found.row.mapping.clone();
    mended.groups.retain(|group| group != MASTERS_GROUP);
    let copies: Vec<RowRef> = cluster
        .aws_auth()
        .into_iter()
        .flat_map(|aws_auth| aws_auth.rows(&found.section.key))
        .filter(|other| other.row.mapping == found.row.mapping)
        .collect();
    fix::aws_auth::replace_rows(
        Some(cluster),
        "Take the group off the row.",
        &copies,
        Some(&mended),
    )
}
