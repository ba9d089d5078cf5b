//! The steps that move a cluster from aws-auth to access entries without locking anyone out.

use std::collections::BTreeSet;

use crate::core::audit::{Migration, NewRowEntry, Predecessor, RowOutcome};
use crate::core::commands::{Command, Commands};
use crate::core::coverage::ClusterView;
use crate::core::finding::{Finding, Fix};
use crate::core::fix;
use crate::core::model::{AuthMode, EntryType, RoleName, short_arn};
use crate::core::text::{code, codes};

/// To `API_AND_CONFIG_MAP`. `faults` are what switching at once would add.
pub fn to_both(cluster: &ClusterView, faults: &[&Finding]) -> Vec<Fix> {
    if cluster.mode() != Some(AuthMode::ConfigMap) {
        return Vec::new();
    }
    let corrections = fix::mode::corrections(cluster).into_iter();
    let corrected: BTreeSet<RoleName> = corrections.map(|(role, _)| role).collect();
    let mut steps = vec![fix::mode::turn_on_entries(cluster)];
    steps.extend(fixes_for_other_nodes(faults, &corrected));
    steps
}

/// To `API`. The switch is the last step, and is left out unless it would lose nobody.
pub fn to_api(cluster: &ClusterView, migration: &Migration, faults: &[&Finding]) -> Vec<Fix> {
    let mut steps = Vec::new();
    match migration.mode {
        AuthMode::Api => return steps,
        AuthMode::ApiAndConfigMap => {}
        AuthMode::ConfigMap => steps.push(fix::mode::turn_on_entries(cluster)),
    }
    steps.extend(create_entries(cluster, migration));
    let rows = migration.rows.iter();
    let with_rows = rows.filter_map(|row| cluster.own_role(&row.arn)).collect();
    steps.extend(fixes_for_other_nodes(faults, &with_rows));

    match reason_to_wait(migration) {
        Some(reason) => steps.push(Fix::by_hand(reason)),
        None => steps.extend(check_and_switch(cluster)),
    }
    steps
}

/// The entries that EKS may refuse have a step of their own, so that they hold up no other.
fn create_entries(cluster: &ClusterView, migration: &Migration) -> Vec<Fix> {
    let mut for_nodes: Vec<Command> = Vec::new();
    let mut for_own_roles: Vec<Command> = Vec::new();
    let mut for_others: Vec<Command> = Vec::new();
    for NewRowEntry { entry, predecessor } in migration.new_entries() {
        // The step that turns entries on has replaced that one already.
        if *predecessor == Predecessor::UnsuitableFromEks {
            continue;
        }
        if entry.kind != EntryType::Standard {
            for_nodes.extend(entry.commands(cluster));
        } else if cluster.own_role(&entry.principal).is_some() {
            for_own_roles.extend(entry.commands(cluster));
        } else {
            for_others.extend(entry.commands(cluster));
        }
    }
    let mut steps = vec![
        Fix::new("Give each node role an access entry.", for_nodes),
        Fix::new(
            "Give the account's other roles access entries, which win over their rows at once.",
            for_own_roles,
        ),
        Fix::new(
            "Give IAM users and other accounts' roles access entries. These were not looked up. \
             If EKS refuses a role, add its path to the ARN. If one no longer exists, remove its \
             row and run this check again.",
            for_others,
        ),
    ];
    steps.retain(|step| !step.commands.is_empty());
    steps
}

/// The fixes for the faults of nodes whose roles are not among those that other steps take care of.
fn fixes_for_other_nodes(faults: &[&Finding], taken_care_of: &BTreeSet<RoleName>) -> Vec<Fix> {
    let mut steps = Vec::new();
    for fault in faults.iter().filter(|fault| !fault.affected.is_empty()) {
        match &fault.role {
            Some(role) if !taken_care_of.contains(role) => steps.push(Fix {
                summary: format!("For role {}: {}", code(role), fault.fix.summary),
                ..fault.fix.clone()
            }),
            None if !fault.fix.commands.is_empty() => steps.push(fault.fix.clone()),
            _ => {}
        }
    }
    steps
}

fn reason_to_wait(migration: &Migration) -> Option<String> {
    let lost: Vec<&str> = migration
        .rows_with(RowOutcome::Lost)
        .map(|row| short_arn(&row.arn, &migration.account))
        .collect();
    if !lost.is_empty() {
        return Some(format!(
            "Do not switch to `API` yet: {} would be locked out for good. Find each another way \
             in, or remove its row if it needs none, and run this check again.",
            codes(lost)
        ));
    }
    (!migration.is_complete).then(|| {
        "Do not switch to `API` yet: some rows, entries or roles could not be read, so it is \
         unknown who would be locked out. Mend that, and run this check again."
            .to_owned()
    })
}

fn check_and_switch(cluster: &ClusterView) -> [Fix; 2] {
    let commands = Commands::new(cluster.account());
    let check = commands.check_switch_to_api(cluster.id());
    let switch = commands.switch_mode(cluster.id(), AuthMode::Api);
    [
        Fix::new(
            "Run this check again, and go on only if it passes.",
            [check.clone()],
        ),
        // People paste several steps at once, and a step before may have failed.
        Fix::new(
            "Switch to `API`, which cannot be undone. The switch is made only if the check passes.",
            [check, switch.unless_done()],
        ),
    ]
}
