//! A node role that is a cluster administrator.

use super::{Behaviour, Check, Explanation, Fault, Rule, node_rows, wording};
use crate::core::aws_auth::{AwsAuth, MASTERS_GROUP, RowRef};
use crate::core::commands::Commands;
use crate::core::coverage::{ClusterView, Identity, NodeRole, RoleEntry};
use crate::core::finding::{Fix, RuleId, Severity};
use crate::core::fix;
use crate::core::model::{ADMIN_POLICY, AccessPolicy};
use crate::core::text::code;

pub static RULE: Rule = Rule {
    id: RuleId::new("privileged-node-role"),
    explanation: Explanation {
        severity: "high",
        detects: "A node role is in `system:masters`, or has `AmazonEKSClusterAdminPolicy` for \
                  the whole cluster. `check` finds the row that has a `system:node:` username \
                  and `system:masters`.",
        breaks: "Any pod that reaches instance metadata is a cluster administrator.",
        example: "Someone adds `system:masters` to the node row to make an error go away.",
        repair: "Take the group off the row, or the policy off the access entry.",
        blind_spots: "Other groups that your RBAC binds to `cluster-admin`. `check` knows a node's \
                      row only by its username, and sees no access entries.",
    },
    check: Check::ClusterOrManifest {
        cluster: check,
        manifest: check_manifest,
    },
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
            Some(fault(cluster, role, MASTERS_GROUP, evidence, fix))
        }
        Identity::Entry { entry, principal } => {
            let policy = entry.cluster_policy(ADMIN_POLICY)?;
            let evidence = format!(
                "the access entry for {} has the policy with cluster scope",
                code(principal)
            );
            let present = RoleEntry { entry, principal };
            let fix = cluster.only_to_describe(|| remove_policy(cluster, role, present, policy));
            Some(fault(cluster, role, ADMIN_POLICY, evidence, fix))
        }
        Identity::Row(found) if found.row.mapping.has_group(MASTERS_GROUP) => {
            let evidence = format!("the row on {} lists the group", found.line());
            let fix = cluster.only_to_describe(|| fix::node_row::settle(cluster, found));
            let location = found.locate("this row grants system:masters");
            Some(fault(cluster, role, MASTERS_GROUP, evidence, fix).at(location))
        }
        _ => None,
    }
}

/// `privilege` is the group or the access policy.
fn fault(
    cluster: &ClusterView,
    role: &NodeRole,
    privilege: &str,
    evidence: String,
    fix: Fix,
) -> Fault {
    // A lone instance may be the bastion from which people run the cluster.
    let fix = if cluster.depends_on_rights_of(role.arn) {
        Fix::by_hand(
            "No other administrator is listed, so this may be the cluster's last way in. Make \
             someone else an administrator, then audit again for the commands.",
        )
    } else if cluster.has_administrator() {
        fix
    } else {
        Fix::by_hand("No person is listed as an administrator: first see that one can get in.")
            .followed_by(fix)
    };
    let summary = format!(
        "Node role {} has `{privilege}`, so any pod that reaches its credentials owns the cluster.",
        code(&role.name)
    );
    Fault::on_role(Severity::High, &role.name, summary, vec![evidence], fix)
        .affecting(&role.sources)
}

/// If another finding's fix replaces the entry, this does the same, since the new one has no such
/// policy to take off.
fn remove_policy(
    cluster: &ClusterView,
    role: &NodeRole,
    present: RoleEntry,
    policy: &AccessPolicy,
) -> Fix {
    let RoleEntry { entry, principal } = present;
    if fix::identity::needs_new_entry(cluster, role.arn, entry)
        && !cluster.is_role_for_pods(role.arn)
    {
        return fix::identity::recreate_entry(cluster, principal, role.arn, entry);
    }
    let command = Commands::new(cluster.account()).disassociate(cluster.id(), principal, policy);
    Fix::new("Take the policy off the access entry.", [command])
}

fn check_manifest(aws_auth: &AwsAuth) -> Vec<Fault> {
    node_rows::in_force(aws_auth)
        .filter(|found| found.row.mapping.has_group(MASTERS_GROUP))
        .map(privileged_row)
        .collect()
}

fn privileged_row(found: RowRef) -> Fault {
    let summary = format!(
        "The aws-auth row for {} gives nodes `{MASTERS_GROUP}`, so any pod that reaches their \
         credentials owns the cluster.",
        code(&found.row.mapping.arn)
    );
    let evidence = vec![wording::row_identity(&found)];
    let fix = Fix::by_hand(format!(
        "Take `{MASTERS_GROUP}` off the row. If people run the cluster through this role, first \
         give them one of their own."
    ));
    node_rows::fault(Severity::High, found, summary, evidence, fix)
        .at(found.locate("this row grants system:masters"))
}
