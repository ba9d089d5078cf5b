//! Accounts for each row of aws-auth on the way to `API` mode.

use crate::core::audit::{MigratedRow, Migration, NewRowEntry, Predecessor, RowOutcome};
use crate::core::aws_auth::{EVERYONE_GROUP, MASTERS_GROUP, Mapping};
use crate::core::coverage::{ClusterView, NodeKind, Principal, PrincipalKind};
use crate::core::fix::planned_entry::PlannedEntry;
use crate::core::model::{ADMIN_POLICY, AuthMode, EntryType, OwnedClusterId};
use crate::core::text::codes;

/// `None` for a cluster that is not in EKS.
pub fn plan(cluster: &ClusterView) -> Option<Migration> {
    let mode = cluster.mode()?;
    let access = cluster.access();
    let mut is_complete = mode == AuthMode::Api || cluster.aws_auth().is_some();
    let mut rows = Vec::new();
    for found in cluster.matchable_rows() {
        let row = &found.row.mapping;
        match access.principal(&row.arn) {
            // The row admits nobody today, so it is no loss.
            Some(principal) if !principal.may_get_in() => {}
            Some(principal) if principal.is_in_doubt() => is_complete = false,
            Some(principal) if principal.has_entry() => {
                rows.push(overridden(cluster, principal, row))
            }
            Some(principal) => rows.push(in_force(cluster, principal)),
            None => is_complete = false,
        }
    }
    for id in &access.accounts {
        let why = "No access entry can stand for a whole account. Give one to each of its roles \
                   and users that needs it.";
        rows.push(without_new_entry(id, RowOutcome::Lost, why));
    }
    let has_administrators_row = cluster.matchable_rows().any(|found| {
        let row = &found.row.mapping;
        cluster.principal_under(row).is_administrator() && !cluster.lacks_role(&row.arn)
    });
    let id = cluster.id();
    Some(Migration {
        rows,
        account: cluster.account().number.to_owned(),
        cluster: OwnedClusterId::new(id.region, id.name),
        mode,
        is_complete,
        has_demoted_every_administrator: has_administrators_row && !cluster.has_administrator(),
    })
}

fn without_new_entry(arn: &str, outcome: RowOutcome, why: impl Into<String>) -> MigratedRow {
    MigratedRow {
        arn: arn.to_owned(),
        outcome,
        why: why.into(),
        new_entry: None,
    }
}

/// The entry counts already, so the steps leave it as it is.
fn overridden(cluster: &ClusterView, principal: &Principal, row: &Mapping) -> MigratedRow {
    let arn = &principal.arn;
    let of_row = cluster.principal_under(row);
    let shortfall = principal.shortfall_against(row);
    let mut missing: Vec<&str> = shortfall
        .groups
        .iter()
        .map(|group| group.as_str())
        .collect();
    if shortfall.full_rights {
        missing.push(MASTERS_GROUP);
    }
    if of_row.kind == PrincipalKind::Node {
        // Its type gives a node its groups, though EKS may not list them.
        missing.retain(|&group| Some(group) != NodeKind::Windows.extra_group());
        if let (Some(present), Ok(wanted)) =
            (&principal.entry_type, PlannedEntry::like(cluster, &of_row))
            && !does_as_well(present, &wanted.kind)
        {
            let why = format!(
                "Its access entry has the type `{present}`, and its row is like one of type `{}`.",
                wanted.kind
            );
            return without_new_entry(arn, RowOutcome::Changed, why);
        }
    } else if !principal.has_full_rights() {
        let reserved = row.groups.iter().map(String::as_str).filter(|group| {
            group.starts_with("system:") && ![MASTERS_GROUP, EVERYONE_GROUP].contains(group)
        });
        missing.extend(reserved);
    }
    // With no groups, whatever rights the row gave were bound to its username.
    let loses_its_username = principal.kind == PrincipalKind::Person
        && row.groups.is_empty()
        && !principal.has_full_rights()
        && of_row
            .custom_username()
            .is_some_and(|name| principal.custom_username() != Some(name));
    if loses_its_username {
        missing.push(&row.username);
    }
    if missing.is_empty() {
        return without_new_entry(arn, RowOutcome::Carried, "It has an access entry already.");
    }
    let why = format!(
        "Its access entry overrides the row already, and does not give {}.",
        codes(missing)
    );
    without_new_entry(arn, RowOutcome::Changed, why)
}

/// A Windows entry gives all that a Linux entry does.
fn does_as_well(present: &EntryType, wanted: &EntryType) -> bool {
    present == wanted || (*present == EntryType::Ec2Windows && *wanted == EntryType::Ec2Linux)
}

fn in_force(cluster: &ClusterView, principal: &Principal) -> MigratedRow {
    let entry = match PlannedEntry::like(cluster, principal) {
        Ok(entry) => entry,
        Err(why) => return without_new_entry(&principal.arn, RowOutcome::Lost, why),
    };
    let predecessor = predecessor_of(cluster, &entry);
    let (outcome, why) = if entry.differences.is_empty() {
        (RowOutcome::Carried, how_it_is_carried(&entry, predecessor))
    } else {
        (RowOutcome::Changed, entry.differences.join(" "))
    };
    MigratedRow {
        arn: principal.arn.clone(),
        outcome,
        why,
        new_entry: Some(NewRowEntry { entry, predecessor }),
    }
}

fn predecessor_of(cluster: &ClusterView, entry: &PlannedEntry) -> Predecessor {
    if entry.stale_predecessor(cluster).is_some() {
        return Predecessor::Stale;
    }
    let mut managed = cluster.sources_using_arn(&entry.principal);
    managed.retain(|source| source.workers.is_some());
    if managed.is_empty() || cluster.mode() != Some(AuthMode::ConfigMap) {
        Predecessor::None
    } else if does_as_well(&NodeKind::of_all(&managed).entry_type(), &entry.kind) {
        Predecessor::SameFromEks
    } else {
        Predecessor::UnsuitableFromEks
    }
}

fn how_it_is_carried(entry: &PlannedEntry, predecessor: Predecessor) -> String {
    let kind = &entry.kind;
    if predecessor == Predecessor::SameFromEks {
        format!("EKS gives it an entry of type `{kind}` on leaving `CONFIG_MAP`.")
    } else if *kind != EntryType::Standard {
        format!("It gets an entry of type `{kind}`.")
    } else if entry.policies.is_empty() {
        "It gets an entry with the row's username and groups.".to_owned()
    } else {
        format!("It gets an entry with `{ADMIN_POLICY}` in place of `{MASTERS_GROUP}`.")
    }
}
