//! Finds the account and the region that hold the target of a change.

use std::collections::BTreeMap;

use super::Change;
use crate::core::coverage::{ClusterView, Coverage};
use crate::core::model::{Account, Arn, ClusterId, Read, Region, RoleName, Snapshot};
use crate::core::text::code;

/// Where a change's target is, in the snapshot from before the change.
#[derive(Debug, Clone, Copy)]
pub struct Site<'a> {
    pub account: &'a Account,
    /// The account's place in the snapshot, and so in a copy of the snapshot.
    pub account_index: usize,
    /// `None` for a role or a plan, which belong to the whole account.
    pub region: Option<&'a Region>,
}

impl Site<'_> {
    /// The cluster of this name in the site's region.
    pub fn cluster<'c, 'a>(
        self,
        coverage: &'c Coverage<'a>,
        name: &str,
    ) -> Option<&'c ClusterView<'a>> {
        let region = &self.region?.name;
        coverage.cluster(ClusterId { region, name })
    }
}

/// Whether the target is in one account or region.
#[derive(Clone, Copy)]
enum Presence {
    Present,
    Absent,
    /// A read that would have shown it failed.
    Unknown,
}

impl Presence {
    fn of<T>(read: Option<&Read<T>>) -> Self {
        match read {
            Some(Read::Found(_)) => Self::Present,
            Some(Read::Absent) | None => Self::Absent,
            Some(Read::Unreadable(_)) => Self::Unknown,
        }
    }

    fn in_listing<T>(listing: &Read<BTreeMap<String, Read<T>>>, name: &str) -> Self {
        match listing.found() {
            Some(items) => Self::of(items.get(name)),
            None => Self::of(Some(listing)),
        }
    }
}

/// Where the target is. `Ok(None)` means that it was not found, and that a failed read may hide it.
pub fn locate<'a>(change: &Change, snapshot: &'a Snapshot) -> Result<Option<Site<'a>>, String> {
    let mut found = Vec::new();
    let mut may_be_hidden = snapshot
        .accounts
        .iter()
        .any(|account| account.failure.is_some());
    for site in all_sites(snapshot) {
        let presence = match site.region {
            Some(region) => presence_in_region(change, site.account, region),
            None => presence_in_account(change, site.account),
        };
        match presence {
            Presence::Present => found.push(site),
            Presence::Absent => {}
            Presence::Unknown => may_be_hidden = true,
        }
    }
    let target = describe_target(change, snapshot);
    match found.as_slice() {
        [site] => Ok(Some(*site)),
        [] if may_be_hidden => Ok(None),
        [] => Err(format!("there is no {target} in {}", snapshot.extent())),
        _ => Err(format!(
            "there is more than one {target}; choose with --account and --region"
        )),
    }
}

/// Each account as a whole, and each of its regions.
fn all_sites(snapshot: &Snapshot) -> Vec<Site<'_>> {
    let mut sites = Vec::new();
    for (account_index, account) in snapshot.accounts.iter().enumerate() {
        let whole = Site {
            account,
            account_index,
            region: None,
        };
        sites.push(whole);
        for region in &account.regions {
            sites.push(Site {
                region: Some(region),
                ..whole
            });
        }
    }
    sites
}

fn presence_in_account(change: &Change, account: &Account) -> Presence {
    match change {
        Change::DeleteRole(role) => presence_of_role(account, role),
        Change::Terraform { plan, .. } if plan.may_be_for(account.address()) => Presence::Present,
        _ => Presence::Absent,
    }
}

fn presence_in_region(change: &Change, account: &Account, region: &Region) -> Presence {
    match change {
        Change::DeleteStack(stack) => presence_of_stack(region, stack),
        Change::DeleteNodegroup { cluster, name } => presence_of_nodegroup(region, cluster, name),
        Change::AuthMode { cluster, .. }
        | Change::AwsAuth { cluster, .. }
        | Change::Manifest { cluster, .. } => Presence::in_listing(&region.clusters, cluster),
        Change::CloudFormation(set) if set.account == account.id && set.region == region.name => {
            Presence::Present
        }
        Change::DeleteRole(_) | Change::Terraform { .. } | Change::CloudFormation(_) => {
            Presence::Absent
        }
    }
}

fn presence_of_role(account: &Account, name_or_arn: &str) -> Presence {
    let is_arn = Arn::parse(name_or_arn).is_some();
    if is_arn && account.own_role(name_or_arn).is_none() {
        return Presence::Absent;
    }
    Presence::of(account.iam.role(&RoleName::in_arn(name_or_arn)))
}

fn presence_of_stack(region: &Region, name_or_id: &str) -> Presence {
    if region
        .stacks()
        .iter()
        .any(|stack| stack.has_name_or_id(name_or_id))
    {
        Presence::Present
    } else if region.stacks.failure().is_some() {
        Presence::Unknown
    } else {
        Presence::Absent
    }
}

fn presence_of_nodegroup(region: &Region, cluster: &str, name: &str) -> Presence {
    match region.clusters().find(|(listed, _)| *listed == cluster) {
        Some((_, cluster)) => Presence::in_listing(&cluster.nodegroups, name),
        None => Presence::in_listing(&region.clusters, cluster),
    }
}

/// Words that follow "there is no". If a node group's cluster is missing too, they name the
/// cluster.
fn describe_target(change: &Change, snapshot: &Snapshot) -> String {
    match change {
        Change::DeleteNodegroup { cluster, name } if has_cluster(snapshot, cluster) => {
            format!("node group {} in cluster {}", code(name), code(cluster))
        }
        Change::DeleteNodegroup { cluster, .. }
        | Change::AuthMode { cluster, .. }
        | Change::Manifest { cluster, .. }
        | Change::AwsAuth { cluster, .. } => format!("EKS cluster {}", code(cluster)),
        Change::CloudFormation(set) => format!("stack {}", code(&set.root.id)),
        Change::DeleteStack(name) => format!("stack {}", code(name)),
        Change::DeleteRole(name) => format!("role {}", code(name)),
        Change::Terraform { .. } => "account that the plan's ARNs fit".to_owned(),
    }
}

fn has_cluster(snapshot: &Snapshot, name: &str) -> bool {
    snapshot
        .accounts
        .iter()
        .flat_map(|account| &account.regions)
        .flat_map(Region::clusters)
        .any(|(listed, _)| listed == name)
}
