use super::{Check, Input, Rule};
use crate::core::aws_auth::{MASTERS_GROUP, RowRef};
use crate::core::coverage::{ClusterView, Identity, NodeRole};
use crate::core::fix::cluster::edit_aws_auth;
use crate::core::model::{ADMIN_POLICY, Finding, Fix, Severity};
use crate::core::text::code;

pub const RULE: Rule = Rule {
    id: "privileged-node-role",
    severity: "high",
    detects: "A node role is in `system:masters`, or has `AmazonEKSClusterAdminPolicy` for the whole cluster.",
    breaks: "Any pod that reaches instance metadata is a cluster administrator.",
    example: "Someone adds `system:masters` to the node row to make an error go away.",
    repair: "Take the group off the row, or the policy off the access entry.",
    blind_spots: "Other groups that your RBAC binds to `cluster-admin`.",
    reads: &[Input::Identity, Input::Entries],
    settles: true,
    check: Check::Cluster(check),
};

fn check(cluster: &ClusterView) -> Vec<Finding> {
    cluster
        .node_roles()
        .iter()
        .filter_map(|role| judge(cluster, role))
        .collect()
}

fn judge(cluster: &ClusterView, role: &NodeRole) -> Option<Finding> {
    let finding = |grant: &str, evidence: String| {
        let summary = format!(
            "Node role {} has `{grant}`, so any pod that reaches its credentials owns the cluster.",
            code(role.name)
        );
        Finding::on_role(Severity::High, role.name, summary)
            .affecting(&role.sources)
            .evidence([evidence])
    };
    match cluster.identity(role.arn) {
        Identity::Entry(entry, principal) if entry.has_group(MASTERS_GROUP) => {
            Some(finding(MASTERS_GROUP, format!("the access entry for {} lists the group", code(principal))).fix(
                Fix::by_hand("Replace the access entry with one of the nodes' own type, which has no such group."),
            ))
        }
        Identity::Entry(entry, principal) => {
            let command = cluster.disassociate(principal, entry.cluster_policy(ADMIN_POLICY)?);
            let evidence = format!("the access entry for {} has the policy with cluster scope", code(principal));
            Some(finding(ADMIN_POLICY, evidence).fix(Fix::new("Take the policy off the access entry.", [command])))
        }
        Identity::Row(found) if found.row.mapping.has_group(MASTERS_GROUP) => {
            let mut mapping = found.row.mapping.clone();
            mapping.groups.retain(|group| group != MASTERS_GROUP);
            let fix = edit_aws_auth(Some(cluster), "Take the group off the row.", |cluster| {
                let aws_auth = cluster.aws_auth.as_ref()?;
                let is_copy = |other: &RowRef| other.row.mapping == found.row.mapping;
                aws_auth.replace_rows(
                    &aws_auth.rows(&found.section.key).filter(is_copy).collect::<Vec<_>>(),
                    Some(&mapping),
                )
            });
            let evidence = format!("the row on {} lists the group", found.line());
            Some(finding(MASTERS_GROUP, evidence).at(Some(found.locate("this row grants system:masters"))).fix(fix))
        }
        _ => None,
    }
}
