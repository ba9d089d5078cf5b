//! The order of steps that makes a change safe.

use super::Change;
use crate::core::audit::Report;
use crate::core::aws_auth::{MASTERS_GROUP, Mapping, NODES_GROUP};
use crate::core::commands::{Command, Commands, NewEntry};
use crate::core::coverage::{ClusterView, Coverage, Identity, Memory, NodeKind};
use crate::core::finding::{Finding, Fix};
use crate::core::fix;
use crate::core::model::{AccessPolicy, Account, Arn, AuthMode, ClusterId, RoleName, Service};
use crate::core::rules::behaviour_of;
use crate::core::text::{code, codes};

/// `account` and `before` are as they are now; `faults` are what the change would add.
pub(super) fn safe_order(
    change: &Change,
    account: &Account,
    region: usize,
    faults: &[&Finding],
    before: &Report,
) -> Vec<Fix> {
    let coverage = Coverage::new(account, Memory::NONE);
    let commands = Commands::new(account.address());
    let region = account
        .regions
        .get(region)
        .map_or("", |region| &region.name);
    let cluster = change
        .cluster()
        .and_then(|name| coverage.cluster(ClusterId { region, name }));
    let users = || {
        codes(
            faults
                .iter()
                .filter(|f| behaviour_of(f).loses_the_role)
                .flat_map(|f| &f.affected)
                .map(|source| &source.name),
        )
    };
    let takes_a_role = faults
        .iter()
        .any(|finding| behaviour_of(finding).loses_the_role);
    let (first, last) = match (change, cluster) {
        (Change::AuthMode { mode, .. }, Some(cluster)) => return migration(cluster, *mode, faults),
        (Change::DeleteNodegroup { name, .. }, Some(cluster)) if !faults.is_empty() => {
            let role = cluster
                .sources()
                .iter()
                .find(|source| source.workers.is_some() && source.name == name)
                .and_then(|s| s.binding.role());
            let is_the_trap = |f: &&Finding| {
                behaviour_of(f).warns_of_group_deletion
                    && f.cluster.as_deref() == Some(cluster.id().name)
                    && f.role == role
            };
            let trap = before.findings.all().find(is_the_trap);
            let Some(trap) = trap else { return Vec::new() };
            (
                trap.fix.clone(),
                Fix::new(
                    "Delete the node group.",
                    [commands.delete_nodegroup(cluster.id(), name)],
                ),
            )
        }
        (Change::DeleteStack(name), _) if takes_a_role => (
            Fix::by_hand(format!(
                "Set `DeletionPolicy: Retain` on what {} use and update the stack, or move them to a role of their own.",
                users()
            )),
            Fix::new(
                "Delete the stack.",
                [commands.delete_stack(region, name, &[])],
            ),
        ),
        (Change::DeleteRole(name), _) if takes_a_role => (
            Fix::by_hand(format!(
                "Replace {} with nodes that run under another role, and remove this role's mappings.",
                users()
            )),
            Fix::new(
                "Detach the role's policies and instance profiles, and delete it.",
                [commands.delete_role(&RoleName::in_arn(name))],
            ),
        ),
        _ => return Vec::new(),
    };
    vec![
        first,
        Fix::by_hand("Run this check again, and go on only if it finds nothing."),
        last,
    ]
}

fn migration(cluster: &ClusterView, mode: AuthMode, faults: &[&Finding]) -> Vec<Fix> {
    let Some(eks) = cluster.unrecorded().eks().filter(|eks| eks.mode != mode) else {
        return Vec::new();
    };
    let switch = |mode: AuthMode| {
        Fix::new(
            format!("Switch to `{}`, which cannot be undone.", mode.name()),
            fix::identity::switch_mode(cluster, mode),
        )
    };
    let mut steps = Vec::new();
    if !eks.mode.reads_entries() {
        steps.push(switch(AuthMode::ApiAndConfigMap));
    }
    let for_nodes = faults
        .iter()
        .filter(|finding| !finding.fix.commands.is_empty());
    steps.extend(for_nodes.map(|f| Fix {
        summary: format!(
            "For role {}: {}",
            code(f.role.as_deref().unwrap_or_default()),
            f.fix.summary
        ),
        ..f.fix.clone()
    }));
    if mode == AuthMode::Api {
        steps.extend(other_rows(cluster));
        steps.push(switch(mode));
    }
    steps
}

/// Rows that run no nodes today make no finding, and their owners would be locked out all the same.
fn other_rows(cluster: &ClusterView) -> Vec<Fix> {
    let Some(aws_auth) = cluster.aws_auth() else {
        return vec![Fix::by_hand(
            "aws-auth could not be read: give its other rows, of people and pipelines, access entries too.",
        )];
    };
    let (mut commands, mut by_hand) = (Vec::new(), Vec::new());
    for found in aws_auth.live_rows() {
        let Mapping { arn, .. } = &found.row.mapping;
        let is_in_force = matches!(cluster.identity(arn), Identity::Row(winner) if std::ptr::eq(winner.row, found.row));
        if is_in_force && cluster.sources_using_arn(arn).is_empty() && !cluster.lacks_role(arn) {
            // An entry needs the path, which aws-auth leaves out.
            let role = cluster.role_with_arn(arn);
            commands.extend(entry_like(
                cluster,
                role.map_or(arn, |role| &role.arn),
                &found.row.mapping,
            ));
        } else if Arn::parse(arn).is_some_and(|arn| arn.is_iam("user")) {
            by_hand.push(arn);
        }
    }
    let entries = (!commands.is_empty()).then(|| {
        Fix::new(
            "Create entries for the rows that run no nodes now, unless they are obsolete.",
            commands,
        )
    });
    let users = (!by_hand.is_empty()).then(|| {
        Fix::by_hand(format!(
            "See that these IAM users have access entries: {}.",
            codes(by_hand)
        ))
    });
    entries.into_iter().chain(users).collect()
}

fn entry_like(cluster: &ClusterView, arn: &str, row: &Mapping) -> Vec<Command> {
    if row.has_group(NODES_GROUP) {
        let need = [NodeKind::Windows, NodeKind::Fargate]
            .into_iter()
            .find(|need| need.extra_group().is_some_and(|group| row.has_group(group)));
        let trust = cluster.role_with_arn(arn).map(|role| &role.trust);
        let is_hybrid = trust.is_some_and(|trust| trust.as_trust().names(Service::Hybrid))
            && NodeKind::Hybrid.accepts_username(&row.username);
        return fix::identity::create_node_entry(
            cluster,
            arn,
            need.unwrap_or(if is_hybrid {
                NodeKind::Hybrid
            } else {
                NodeKind::Linux
            }),
        );
    }
    // EKS refuses names with these prefixes.
    let is_allowed = |name: &&String| {
        !name.is_empty()
            && !["system:", "eks:", "aws:", "amazon:", "iam:", "arn:"]
                .iter()
                .any(|p| name.starts_with(p))
    };
    let commands = Commands::new(cluster.account());
    let groups: Vec<String> = row.groups.iter().filter(is_allowed).cloned().collect();
    let username = Some(&row.username).filter(is_allowed).map(String::as_str);
    let create = commands.create_entry(
        cluster.id(),
        arn,
        &NewEntry {
            kind: None,
            username,
            groups: &groups,
        },
    );
    let admin = AccessPolicy::for_cluster(
        cluster.account().partition,
        crate::core::model::ADMIN_POLICY,
    );
    std::iter::once(create)
        .chain(
            row.has_group(MASTERS_GROUP)
                .then(|| commands.associate(cluster.id(), arn, &admin)),
        )
        .collect()
}
