use std::collections::BTreeSet;

use super::{Check, Input, Rule, wording};
use crate::core::coverage::{ClusterView, NodeRole, Source};
use crate::core::fix::role;
use crate::core::model::{Finding, Fix, Iam, PolicyDocument, Read, Severity, bare_name};
use crate::core::text::{code, codes};

pub const RULE: Rule = Rule {
    id: "missing-node-permissions",
    severity: "high",
    detects: "A node role's policies, within its permissions boundary, do not allow the three image pull actions, or \
        `ec2:DescribeInstances` for EC2 nodes outside Auto Mode. It judges actions, never policy names.",
    breaks: "Nodes cannot pull the system images, or cannot look themselves up, and new ones do not become Ready.",
    example: "Replacing Terraform's policy attachments detaches every policy from the node role.",
    repair: "Attach `AmazonEKSWorkerNodePolicy` and `AmazonEC2ContainerRegistryPullOnly`, or policies that allow as much.",
    blind_spots: "Service control policies, endpoint and repository policies, and the CNI's rights. A condition gets the \
        benefit of the doubt.",
    reads: &[Input::Role],
    settles: true,
    check: Check::Cluster(check),
};

fn check(cluster: &ClusterView) -> Vec<Finding> {
    let roles = cluster
        .eks()
        .map(|_| cluster.node_roles())
        .unwrap_or_default();
    roles
        .iter()
        .filter_map(|role| judge(cluster, role))
        .collect()
}

/// The policy with its name, or `None` if it is unknown.
fn managed<'a>(iam: &'a Iam, arn: &'a str) -> Option<(&'a str, &'a PolicyDocument)> {
    Some((bare_name(arn), iam.policies.get(arn).and_then(Read::found)?))
}

fn judge(cluster: &ClusterView, node_role: &NodeRole) -> Option<Finding> {
    let (iam, details) = (&cluster.account.iam, node_role.details?);
    let grants = details.grants.as_ref()?.found()?;
    let mut policies = grants
        .attached
        .iter()
        .map(|arn| managed(iam, arn))
        .collect::<Option<Vec<_>>>()?;
    policies.extend(
        grants
            .inline
            .iter()
            .map(|(name, policy)| (name.as_str(), policy)),
    );
    let boundary = match &details.boundary {
        Some(arn) => Some(managed(iam, arn)?),
        None => None,
    };
    let ungranted = |action: &str| {
        !policies.iter().any(|(_, policy)| {
            policy
                .ruling_on(action)
                .is_none_or(|ruling| ruling.may_allow)
        })
    };
    let barrier = |action: &str| {
        let denier = policies
            .iter()
            .chain(&boundary)
            .find(|(_, policy)| policy.ruling_on(action).is_some_and(|ruling| ruling.denies));
        let outside = boundary.filter(|(_, policy)| {
            !policy
                .ruling_on(action)
                .is_none_or(|ruling| ruling.may_allow)
        });
        let outside = outside.map(|(name, _)| {
            format!(
                "the permissions boundary {} leaves out `{action}`",
                code(name)
            )
        });
        denier
            .map(|(name, _)| format!("policy {} denies `{action}`", code(name)))
            .or(outside)
    };
    let lacking = |source: &Source| -> Vec<&str> {
        let needed = role::needed_actions(source)
            .into_iter()
            .filter(|_| source.is_surely_nodes());
        needed
            .filter(|action| ungranted(action) || barrier(action).is_some())
            .collect()
    };
    let sources: Vec<&Source> = node_role
        .sources
        .iter()
        .copied()
        .filter(|source| !lacking(source).is_empty())
        .collect();
    let actions: BTreeSet<&str> = sources.iter().flat_map(|source| lacking(source)).collect();
    let barriers: Vec<String> = actions
        .iter()
        .filter_map(|action| barrier(action))
        .collect();
    let to_grant: BTreeSet<&str> = actions
        .iter()
        .copied()
        .filter(|action| ungranted(action))
        .collect();

    let mut fix = Fix::default();
    if !to_grant.is_empty() {
        fix = Fix::new(
            "Attach the managed policies that allow them.",
            role::attach_for(&cluster.account.partition, node_role.name, &to_grant),
        );
    }
    if !barriers.is_empty() {
        fix = fix.then(Fix::by_hand(
            "Change the policy that the evidence names: no attached policy can override it.",
        ));
    }
    let summary = format!(
        "Role {} may not call {}, so new nodes of {} will not work.",
        code(node_role.name),
        codes(&actions),
        wording::sources(&sources)
    );
    (!sources.is_empty()).then(|| {
        Finding::on_role(Severity::High, node_role.name, summary)
            .affecting(&sources)
            .evidence(barriers)
            .evidence([format!(
                "its policies: {}",
                codes(policies.iter().map(|(name, _)| name))
            )])
            .fix(fix)
    })
}
