//! The steps that move a cluster from aws-auth to access entries without locking anyone out.

use crate::core::aws_auth::{MASTERS_GROUP, Mapping, NODES_GROUP, RowRef};
use crate::core::commands::{Command, Commands, NewEntry};
use crate::core::coverage::{ClusterView, Identity, NodeKind};
use crate::core::finding::{Finding, Fix};
use crate::core::fix;
use crate::core::model::{ADMIN_POLICY, AccessPolicy, Arn, AuthMode, Service};
use crate::core::text::{code, codes};

/// EKS refuses an access entry whose username or group starts with one of these.
const RESERVED_PREFIXES: [&str; 6] = ["system:", "eks:", "aws:", "amazon:", "iam:", "arn:"];

/// `faults` are what switching to `mode` at once would add.
pub fn steps(cluster: &ClusterView, mode: AuthMode, faults: &[&Finding]) -> Vec<Fix> {
    let Some(eks) = cluster.unrecorded().eks() else {
        return Vec::new();
    };
    if eks.mode == mode {
        return Vec::new();
    }
    let mut steps = Vec::new();
    if !eks.mode.reads_entries() {
        steps.push(switch_to(cluster, AuthMode::ApiAndConfigMap));
    }
    for fault in faults {
        if !fault.fix.commands.is_empty() {
            steps.push(fix_naming_its_role(fault));
        }
    }
    if mode == AuthMode::Api {
        steps.extend(steps_for_other_rows(cluster));
        steps.push(switch_to(cluster, mode));
    }
    steps
}

fn switch_to(cluster: &ClusterView, mode: AuthMode) -> Fix {
    Fix::new(
        format!("Switch to `{}`, which cannot be undone.", mode.name()),
        fix::identity::switch_mode(cluster, mode),
    )
}

fn fix_naming_its_role(fault: &Finding) -> Fix {
    let role = code(fault.role.as_deref().unwrap_or_default());
    Fix {
        summary: format!("For role {role}: {}", fault.fix.summary),
        ..fault.fix.clone()
    }
}

/// Rows that run no nodes today make no finding, and their owners would be locked out all the same.
fn steps_for_other_rows(cluster: &ClusterView) -> Vec<Fix> {
    let Some(aws_auth) = cluster.aws_auth() else {
        return vec![Fix::by_hand(
            "aws-auth could not be read: give its other rows, of people and pipelines, access \
             entries too.",
        )];
    };
    let mut commands = Vec::new();
    let mut users = Vec::new();
    for found in aws_auth.live_rows() {
        let row = &found.row.mapping;
        let runs_nodes = !cluster.sources_using_arn(&row.arn).is_empty();
        if is_in_force(cluster, found) && !runs_nodes && !cluster.lacks_role(&row.arn) {
            commands.extend(create_entry_like(cluster, row));
        } else if Arn::parse(&row.arn).is_some_and(|arn| arn.is_iam("user")) {
            users.push(&row.arn);
        }
    }

    let mut steps = Vec::new();
    if !commands.is_empty() {
        steps.push(Fix::new(
            "Create entries for the rows that run no nodes now, unless they are obsolete.",
            commands,
        ));
    }
    if !users.is_empty() {
        steps.push(Fix::by_hand(format!(
            "See that these IAM users have access entries: {}.",
            codes(users)
        )));
    }
    steps
}

/// Whether it is this row, and no other row or entry, that gives its principal an identity.
fn is_in_force(cluster: &ClusterView, found: RowRef) -> bool {
    match cluster.identity(&found.row.mapping.arn) {
        Identity::Row(winner) => std::ptr::eq(winner.row, found.row),
        _ => false,
    }
}

/// The commands for an access entry that comes as close to the row as EKS allows.
fn create_entry_like(cluster: &ClusterView, row: &Mapping) -> Vec<Command> {
    // An entry needs the role's path, which aws-auth leaves out.
    let arn = match cluster.role_with_arn(&row.arn) {
        Some(role) => &role.arn,
        None => &row.arn,
    };
    if row.has_group(NODES_GROUP) {
        fix::identity::create_node_entry(cluster, arn, node_kind_of(cluster, arn, row))
    } else {
        create_standard_entry(cluster, arn, row)
    }
}

/// The kind of node that a row was written for, although none runs under it now.
fn node_kind_of(cluster: &ClusterView, arn: &str, row: &Mapping) -> NodeKind {
    for kind in [NodeKind::Windows, NodeKind::Fargate] {
        if kind.extra_group().is_some_and(|group| row.has_group(group)) {
            return kind;
        }
    }
    let has_hybrid_role = cluster
        .role_with_arn(arn)
        .is_some_and(|role| role.is_made_for(Service::Hybrid));
    if has_hybrid_role && NodeKind::Hybrid.accepts_username(&row.username) {
        NodeKind::Hybrid
    } else {
        NodeKind::Linux
    }
}

fn create_standard_entry(cluster: &ClusterView, arn: &str, row: &Mapping) -> Vec<Command> {
    let mut groups = row.groups.clone();
    groups.retain(|group| is_allowed_in_entry(group));
    let username = if is_allowed_in_entry(&row.username) {
        Some(row.username.as_str())
    } else {
        None
    };
    let entry = NewEntry {
        kind: None,
        username,
        groups: &groups,
    };

    let commands = Commands::new(cluster.account());
    let mut steps = vec![commands.create_entry(cluster.id(), arn, &entry)];
    if row.has_group(MASTERS_GROUP) {
        let admin = AccessPolicy::for_cluster(cluster.account().partition, ADMIN_POLICY);
        steps.push(commands.associate(cluster.id(), arn, &admin));
    }
    steps
}

fn is_allowed_in_entry(name: &str) -> bool {
    !name.is_empty()
        && !RESERVED_PREFIXES
            .iter()
            .any(|prefix| name.starts_with(prefix))
}
