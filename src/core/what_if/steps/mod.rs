//! The order of steps that makes a change safe.

mod migration;

use super::Change;
use super::locate::Site;
use crate::core::audit::Report;
use crate::core::commands::Commands;
use crate::core::coverage::{ClusterView, Coverage, Memory, NodeSource};
use crate::core::finding::{Finding, Fix};
use crate::core::model::{ClusterId, RoleName};
use crate::core::rules::behaviour_of;
use crate::core::text::codes;

/// The steps, which end in the change itself, or none if none are needed or known.
///
/// `site` and `before` are as they are now, and `faults` are what the change would add.
pub fn safe_order(change: &Change, site: Site, faults: &[&Finding], before: &Report) -> Vec<Fix> {
    known_order(change, site, faults, before).unwrap_or_default()
}

fn known_order(
    change: &Change,
    site: Site,
    faults: &[&Finding],
    before: &Report,
) -> Option<Vec<Fix>> {
    let coverage = Coverage::new(site.account, Memory::NONE);
    let commands = Commands::new(site.account.address());
    match change {
        Change::AuthMode { cluster, mode } => {
            let cluster = cluster_at(&coverage, site, cluster)?;
            Some(migration::steps(cluster, *mode, faults))
        }
        Change::DeleteNodegroup { cluster, name } if !faults.is_empty() => {
            let cluster = cluster_at(&coverage, site, cluster)?;
            let warning = warning_against_deleting(cluster, name, before)?;
            let delete = commands.delete_nodegroup(cluster.id(), name);
            Some(with_a_check_between(
                warning.fix.clone(),
                Fix::new("Delete the node group.", [delete]),
            ))
        }
        Change::DeleteStack(name) => {
            let users = sources_that_lose_their_role(faults)?;
            let delete = commands.delete_stack(&site.region?.name, name, &[]);
            Some(with_a_check_between(
                Fix::by_hand(format!(
                    "Set `DeletionPolicy: Retain` on what {users} use and update the stack, or \
                     move them to a role of their own."
                )),
                Fix::new("Delete the stack.", [delete]),
            ))
        }
        Change::DeleteRole(name) => {
            let users = sources_that_lose_their_role(faults)?;
            let delete = commands.delete_role(&RoleName::in_arn(name));
            Some(with_a_check_between(
                Fix::by_hand(format!(
                    "Replace {users} with nodes that run under another role, and remove this \
                     role's mappings."
                )),
                Fix::new(
                    "Detach the role's policies and instance profiles, and delete it.",
                    [delete],
                ),
            ))
        }
        Change::DeleteNodegroup { .. } | Change::AwsAuth { .. } | Change::Terraform { .. } => None,
    }
}

fn cluster_at<'c, 'a>(
    coverage: &'c Coverage<'a>,
    site: Site,
    name: &str,
) -> Option<&'c ClusterView<'a>> {
    let region = &site.region?.name;
    coverage.cluster(ClusterId { region, name })
}

fn with_a_check_between(preparation: Fix, change: Fix) -> Vec<Fix> {
    let check = Fix::by_hand("Run this check again, and go on only if it finds nothing.");
    vec![preparation, check, change]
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

/// Their names as a list for a sentence, or `None` if the change takes no role away.
fn sources_that_lose_their_role(faults: &[&Finding]) -> Option<String> {
    let mut losses = faults.to_vec();
    losses.retain(|fault| behaviour_of(fault).loses_the_role);
    if losses.is_empty() {
        return None;
    }
    let sources = losses.iter().flat_map(|fault| &fault.affected);
    Some(codes(sources.map(|source| &source.name)))
}
