//! Phrases that several rules use.

use std::collections::BTreeSet;

use crate::core::aws_auth::RowRef;
use crate::core::coverage::{ClusterView, Coverage, LinkedRole, NodeSource, Principal};
use crate::core::finding::SourceKind;
use crate::core::model::{ASSUME_ROLE, RoleName, Service, short_arn, without_path};
use crate::core::text::{code, codes, list};

pub const RENAMING_REPLACES_NODES: &str = "IAM cannot rename a role, and a node group cannot \
                                           change its role: a new name replaces the role, the \
                                           node groups that use it and their nodes.";

pub const MAY_BE_NO_NODE: &str = "If the instance is no node, take the cluster's tag off it. If \
                                  it is one, give its role a node's identity.";

/// Such as "node group `general`".
pub fn source(source: &NodeSource) -> String {
    let noun = match source.kind {
        SourceKind::ManagedNodeGroup => "node group",
        SourceKind::SelfManagedGroup => "Auto Scaling group",
        SourceKind::FargateProfile => "Fargate profile",
        SourceKind::Karpenter if source.node_class.is_some() => "Karpenter node class",
        SourceKind::Karpenter if source.is_idle_profile() => "Karpenter profile",
        SourceKind::Karpenter => "Karpenter pool",
        SourceKind::AutoMode if source.node_class.is_some() => "Auto Mode node class",
        SourceKind::AutoMode => "Auto Mode pool",
        SourceKind::Hybrid => "hybrid entry",
        SourceKind::Instance => "instance",
    };
    format!("{noun} {}", code(source.name))
}

/// The sources as a list for a sentence, each once.
pub fn sources(sources: &[&NodeSource]) -> String {
    let mut seen = BTreeSet::new();
    let distinct = sources
        .iter()
        .filter(|each| seen.insert((each.kind, each.name)));
    list(distinct.map(|each| source(each)))
}

/// Such as "`role/deployer`" or "`user/staff/ada`". One of another account keeps its whole ARN.
pub fn principal(cluster: &ClusterView, arn: &str) -> String {
    code(short_arn(&without_path(arn), cluster.account().number))
}

/// The principals as a list for a sentence.
pub fn principals<'p>(
    cluster: &ClusterView,
    principals: impl IntoIterator<Item = &'p Principal>,
) -> String {
    let named = principals.into_iter();
    list(named.map(|each| principal(cluster, &each.arn)))
}

/// Where a role is in use, as lines of evidence.
pub fn uses(coverage: &Coverage, role: &RoleName) -> Vec<String> {
    let mut lines = Vec::new();
    for user in coverage.users_of(role) {
        let cluster = code(user.cluster.id().name);
        lines.push(format!(
            "{} of cluster {cluster} runs under {}",
            source(user.source),
            code(role)
        ));
    }
    lines
}

/// The username and groups of a row, as a line of evidence.
pub fn row_identity(found: &RowRef) -> String {
    let mapping = &found.row.mapping;
    format!(
        "{} gives username {} and groups {}",
        found.line(),
        code(&mapping.username),
        codes(&mapping.groups)
    )
}

/// Its name, or its whole ARN where another role has that name.
pub fn linked_role(role: &LinkedRole) -> String {
    match role.namesake {
        Some(_) => code(role.arn),
        None => code(&role.name),
    }
}

/// That IAM lacks the role, as lines of evidence.
pub fn absence(role: &LinkedRole) -> Vec<String> {
    let mut lines = vec![format!("IAM has no role {}", code(role.arn))];
    if let Some(namesake) = role.namesake {
        lines.push(format!(
            "the role of that name has another path: {}",
            code(namesake)
        ));
    }
    lines
}

/// Why the role's trust policy refuses the service these STS actions, as lines of evidence.
pub fn distrust(role: &LinkedRole, service: Service, sts_actions: &[&str]) -> Vec<String> {
    let Some(definition) = role.definition else {
        return Vec::new();
    };
    let mut lines = Vec::new();
    for action in sts_actions {
        if definition.trust.denies_service(service, action) {
            lines.push(format!("a statement denies `{action}` to the service"));
        }
    }
    if !lines.is_empty() {
        return lines;
    }
    if sts_actions.contains(&ASSUME_ROLE) {
        let trust = definition.trust.as_trust();
        let services = codes(trust.allowed_services());
        lines.push(format!("services that it trusts: {services}"));
    } else {
        lines.push(format!(
            "its trust policy allows the service `{ASSUME_ROLE}`, but not {}",
            codes(sts_actions)
        ));
    }
    lines
}

/// Why the role may not call these actions, as lines of evidence.
pub fn refusal(role: &LinkedRole, actions: &[&str]) -> Vec<String> {
    let Some(permissions) = &role.permissions else {
        return Vec::new();
    };
    let mut lines = permissions.barriers_to(actions);
    lines.push(format!(
        "the policies of {}: {}",
        code(&role.name),
        codes(permissions.policy_names())
    ));
    lines
}
