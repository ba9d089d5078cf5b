//! A node role that is mapped, but not as the kind of node that it runs.

use super::rule::keeps_the_same_nodes_out;
use super::{Behaviour, Check, Explanation, Fault, Rule, wording};
use crate::core::aws_auth::{Mapping, NODES_GROUP, RowRef};
use crate::core::coverage::{ClusterView, Identity, NodeKind, NodeRole, NodeSource};
use crate::core::finding::{Fix, RuleId, Severity, SourceKind};
use crate::core::fix;
use crate::core::model::{AUTO_NODE_POLICY, AccessEntry, EntryType, without_path};
use crate::core::text::code;

pub static RULE: Rule = Rule {
    id: RuleId::new("wrong-node-identity"),
    explanation: Explanation {
        severity: "critical; high when nodes join but do not work",
        detects: "A node role is mapped, but not as that kind of node: a row without a working \
                  `system:node:` username or `system:nodes`, an access entry of the wrong type, \
                  an Auto Mode entry without `AmazonEKSAutoNodePolicy`, or one role for both EC2 \
                  and Fargate. High for Windows without `eks:kube-proxy-windows` or on a Linux \
                  entry, and for Fargate without `system:node-proxier`.",
        breaks: "Nodes authenticate and are refused when they register. In the high cases they \
                 join, and DNS or services fail.",
        example: "Karpenter's role gets a `STANDARD` access entry, which wins over its correct \
                  aws-auth row.",
        repair: "Correct the row, or delete the entry and create it with the right type, which \
                 cannot be changed in place.",
        blind_spots: "How nodes name themselves: `{{SessionName}}`, and an `EC2` entry for \
                      self-managed nodes, are accepted although they need nodes named by instance \
                      id. The OS of a custom AMI shows only while an instance runs. RBAC that you \
                      added for a node role is not read.",
    },
    check: Check::Cluster(check),
    behaviour: Behaviour {
        keeps_nodes_out: true,
        supersedes: keeps_the_same_nodes_out,
        ..Behaviour::USUAL
    },
};

/// How an identity fails one source. Each variant holds the reason, in words.
enum Mismatch {
    CannotRegister(String),
    JoinsButDoesNotWork(String),
}

impl Mismatch {
    fn severity_for(&self, source: &NodeSource) -> Severity {
        let severity = match self {
            Self::CannotRegister(_) => Severity::Critical,
            Self::JoinsButDoesNotWork(_) => Severity::High,
        };
        severity.min(source.severity_limit())
    }

    fn consequence(&self) -> String {
        match self {
            Self::CannotRegister(why) => format!("cannot register nodes: {why}"),
            Self::JoinsButDoesNotWork(why) => format!("can join but not work: {why}"),
        }
    }
}

fn check(cluster: &ClusterView) -> Vec<Fault> {
    cluster
        .node_roles()
        .iter()
        .filter_map(|role| judge(cluster, role))
        .collect()
}

fn judge(cluster: &ClusterView, role: &NodeRole) -> Option<Fault> {
    let identity = cluster.identity(role.arn);
    let mismatches = mismatches(identity, role);
    let (worst_source, worst) = mismatches
        .iter()
        .max_by_key(|(source, mismatch)| mismatch.severity_for(source))?;
    let failing: Vec<&NodeSource> = mismatches.iter().map(|&(source, _)| source).collect();

    let summary = format!(
        "Role {} has the wrong identity, so {} {}.",
        code(&role.name),
        wording::sources(&failing),
        worst.consequence()
    );
    let location = match identity {
        Identity::Row(found) => Some(found.locate("this row decides")),
        _ => None,
    };
    let evidence = cluster.only_to_describe(|| evidence(cluster, identity, role));
    let fix = cluster.only_to_describe(|| mend(cluster, identity, role, &failing));
    let fault = Fault::on_role(
        worst.severity_for(worst_source),
        &role.name,
        summary,
        evidence,
        fix,
    );
    Some(fault.listing(&failing).at(location))
}

/// The role's sources that the identity fails, each with how.
fn mismatches<'v, 'a>(
    identity: Identity,
    role: &NodeRole<'v, 'a>,
) -> Vec<(&'v NodeSource<'a>, Mismatch)> {
    let serves_ec2_and_fargate = role.serves_ec2_and_fargate();
    let mut failing = Vec::new();
    for &source in &role.sources {
        let mismatch = match identity {
            Identity::None | Identity::Unknown => None,
            _ if serves_ec2_and_fargate => Some(Mismatch::CannotRegister(
                "it serves both EC2 and Fargate, which need different identities".to_owned(),
            )),
            Identity::Entry { entry, .. } => entry_mismatch(entry, source, role),
            Identity::Row(found) => row_mismatch(&found.row.mapping, NodeKind::of(source)),
            Identity::WholeAccount => Some(Mismatch::CannotRegister(
                "only `mapAccounts` lets it in, which gives no groups".to_owned(),
            )),
        };
        if let Some(mismatch) = mismatch {
            failing.push((source, mismatch));
        }
    }
    failing
}

fn entry_mismatch(entry: &AccessEntry, source: &NodeSource, role: &NodeRole) -> Option<Mismatch> {
    let kind = NodeKind::of(source);
    let wrong_type = format!(
        "its access entry has type {} and needs `{}`",
        code(entry.kind.as_ref()),
        kind.entry_type()
    );
    match (kind, &entry.kind) {
        (NodeKind::AutoMode, EntryType::Ec2) if lacks_auto_node_policy(entry) => Some(
            Mismatch::CannotRegister(format!("its access entry lacks `{AUTO_NODE_POLICY}`")),
        ),
        (_, entry_type) if *entry_type == kind.entry_type() => None,
        (_, EntryType::Other(_)) => None,
        // A Windows entry gives all that a Linux entry does.
        (NodeKind::Linux, EntryType::Ec2Windows) => None,
        (NodeKind::Linux, EntryType::Ec2) if may_go_by_instance_id(source, role) => None,
        (NodeKind::Windows, EntryType::Ec2Linux) => Some(Mismatch::JoinsButDoesNotWork(wrong_type)),
        _ => Some(Mismatch::CannotRegister(wrong_type)),
    }
}

fn lacks_auto_node_policy(entry: &AccessEntry) -> bool {
    entry.policies.found().is_some() && entry.cluster_policy(AUTO_NODE_POLICY).is_none()
}

/// nodeadm can name nodes by instance id, which goes with an entry of type `EC2`. That takes user
/// data of one's own. If the role also serves Auto Mode, the entry was made for that instead.
fn may_go_by_instance_id(source: &NodeSource, role: &NodeRole) -> bool {
    matches!(
        source.kind,
        SourceKind::SelfManagedGroup | SourceKind::Instance
    ) && role
        .sources
        .iter()
        .all(|other| other.kind != SourceKind::AutoMode)
}

fn row_mismatch(row: &Mapping, kind: NodeKind) -> Option<Mismatch> {
    if let Some(why) = why_row_cannot_register(row, kind) {
        return Some(Mismatch::CannotRegister(why));
    }
    let missing = kind.extra_group().filter(|group| !row.has_group(group))?;
    Some(Mismatch::JoinsButDoesNotWork(format!(
        "it is not in the group `{missing}`"
    )))
}

fn why_row_cannot_register(row: &Mapping, kind: NodeKind) -> Option<String> {
    if kind == NodeKind::AutoMode {
        Some("Auto Mode needs an access entry of type `EC2`, not a row".to_owned())
    } else if !kind.accepts_username(&row.username) {
        Some(format!(
            "its username is {} and should be `{}`",
            code(&row.username),
            kind.username()
        ))
    } else if !row.has_group(NODES_GROUP) {
        Some(format!("it is not in the group `{NODES_GROUP}`"))
    } else if kind == NodeKind::Fargate
        && row
            .groups
            .iter()
            .any(|group| group.contains("{{EC2PrivateDNSName}}"))
    {
        Some("a group uses `{{EC2PrivateDNSName}}`, which fails without an instance".to_owned())
    } else {
        None
    }
}

fn evidence(cluster: &ClusterView, identity: Identity, role: &NodeRole) -> Vec<String> {
    match identity {
        Identity::Entry { entry, principal } => {
            let entry_type = code(entry.kind.as_ref());
            let mut lines = vec![format!(
                "the access entry for {} has type {entry_type}",
                code(principal)
            )];
            let masked_row = cluster
                .aws_auth()
                .and_then(|aws_auth| aws_auth.winner(&without_path(role.arn)));
            if let Some(row) = masked_row {
                lines.push(format!("the entry wins over the row on {}", row.line()));
            }
            lines
        }
        Identity::Row(found) => vec![wording::row_identity(&found)],
        _ => vec!["no row names the role".to_owned()],
    }
}

fn mend(
    cluster: &ClusterView,
    identity: Identity,
    role: &NodeRole,
    failing: &[&NodeSource],
) -> Fix {
    let kind = NodeKind::of_all(&role.sources);
    let is_shared_with_auto_mode = kind == NodeKind::AutoMode
        && failing
            .iter()
            .any(|source| source.kind != SourceKind::AutoMode);
    if role.serves_ec2_and_fargate() || is_shared_with_auto_mode {
        return Fix::by_hand(wording::USE_SEPARATE_ROLES);
    }
    if !role.surely_runs_nodes() {
        return Fix::by_hand(wording::MAY_BE_NO_NODE);
    }
    match identity {
        // An entry of the right type can be wrong only for want of Auto Mode's policy.
        Identity::Entry { entry, principal } if entry.kind == kind.entry_type() => Fix::new(
            "Associate the policy with the entry.",
            [fix::identity::associate_auto_node_policy(
                cluster, principal,
            )],
        ),
        Identity::Entry { principal, .. } => Fix::new(
            format!(
                "Replace the access entry with one of type `{}`; a type cannot be changed.",
                kind.entry_type()
            ),
            fix::identity::replace_with_node_entry(cluster, principal, role.arn, kind),
        ),
        Identity::Row(found) if kind != NodeKind::AutoMode => mend_row(cluster, found, role, kind),
        _ => fix::identity::map_node_role(cluster, role.arn, kind),
    }
}

/// Keeps the row's username if it works, and those of its groups that look intended.
fn mend_row(cluster: &ClusterView, found: RowRef, role: &NodeRole, kind: NodeKind) -> Fix {
    let old = &found.row.mapping;
    let mut new = kind.row_for(role.arn);
    if kind.accepts_username(&old.username) {
        new.username.clone_from(&old.username);
    }
    let kept_groups: Vec<String> = old
        .groups
        .iter()
        .filter(|group| looks_intended(group) && !new.has_group(group))
        .cloned()
        .collect();
    new.groups.extend(kept_groups);

    // Earlier rows for the role are replaced too, or they would conflict with the mended one.
    let rows: Vec<RowRef> = cluster
        .aws_auth()
        .into_iter()
        .flat_map(|aws_auth| aws_auth.rows(&found.section.key))
        .filter(|other| other.row.live && other.row.mapping.folded_arn() == old.folded_arn())
        .collect();
    fix::aws_auth::replace_rows(
        Some(cluster),
        "Give the row a node's username and groups.",
        &rows,
        Some(&new),
    )
}

/// False for what a slip leaves in a list of groups: a blank, several run together, or a template.
fn looks_intended(group: &str) -> bool {
    !group.is_empty() && !group.contains([' ', ',', '{'])
}
