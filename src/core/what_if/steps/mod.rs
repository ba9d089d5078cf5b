//! The order of steps that makes a change safe.

mod deletion;
mod migration;

use super::Change;
use super::locate::Site;
use crate::core::audit::{Migration, Report};
use crate::core::commands::Commands;
use crate::core::coverage::{ClusterView, Coverage, NodeSource};
use crate::core::finding::{Finding, Fix};
use crate::core::model::{AuthMode, RoleName};
use crate::core::rules::behaviour_of;

/// The steps, which end in the change itself, or `None` if none are needed or known.
///
/// `site`, `coverage` and `before` are as they are now, and `faults` are what the change would add.
/// Only a switch to `API` has a `migration`.
pub fn safe_order(
    change: &Change,
    site: Site,
    coverage: &Coverage,
    before: &Report,
    faults: &[&Finding],
    migration: Option<&Migration>,
) -> Option<Vec<Fix>> {
    let commands = Commands::new(site.account.address());
    match change {
        Change::AuthMode { cluster, mode } => {
            let cluster = site.cluster(coverage, cluster)?;
            match mode {
                AuthMode::Api => Some(migration::to_api(cluster, migration?, faults)),
                AuthMode::ApiAndConfigMap => Some(migration::to_both(cluster, faults)),
                AuthMode::ConfigMap => None,
            }
        }
        Change::DeleteNodegroup { cluster, name } if !faults.is_empty() => {
            let cluster = site.cluster(coverage, cluster)?;
            let warning = warning_against_deleting(cluster, name, before)?;
            let delete = commands.delete_nodegroup(cluster.id(), name);
            with_a_check_between(
                vec![warning.fix.clone()],
                Fix::new("Delete the node group.", [delete]),
            )
        }
        Change::DeleteStack(name) => {
            let delete = commands.delete_stack(&site.region?.name, name, &[]);
            with_a_check_between(
                deletion::before_deleting_stack(faults),
                Fix::new("Delete the stack.", [delete]),
            )
        }
        Change::DeleteRole(name) => {
            let delete = commands.delete_role(&RoleName::in_arn(name));
            with_a_check_between(
                deletion::before_deleting_role(faults),
                Fix::new(
                    "Detach the role's policies and instance profiles, and delete it.",
                    [delete],
                ),
            )
        }
        Change::DeleteNodegroup { .. }
        | Change::AwsAuth { .. }
        | Change::Terraform { .. }
        | Change::Manifest { .. }
        | Change::CloudFormation(_) => None,
    }
}

/// `None` if there is nothing to prepare.
fn with_a_check_between(preparations: Vec<Fix>, change: Fix) -> Option<Vec<Fix>> {
    if preparations.is_empty() {
        return None;
    }
    let check = Fix::by_hand("Run this check again, and go on only if it finds nothing.");
    Some(preparations.into_iter().chain([check, change]).collect())
}

/// The finding of today's audit that says what deleting the node group would break.
fn warning_against_deleting<'r>(
    cluster: &ClusterView,
    nodegroup: &str,
    before: &'r Report,
) -> Option<&'r Finding> {
    let role = cluster
        .sources()
        .iter()
        .find(|source| source.workers.is_some() && source.name == nodegroup)
        .and_then(NodeSource::role);
    before.findings.all().find(|finding| {
        behaviour_of(finding).warns_of_group_deletion
            && finding.cluster.as_deref() == Some(cluster.id().name)
            && finding.role == role
    })
}
