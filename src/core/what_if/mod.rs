//! Judges a change before it is made: edit a copy of the snapshot, run the same rules, and compare.

mod edits;
mod steps;
pub mod terraform;

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::core::audit::{self, PlannedChange, Report};
use crate::core::config::Config;
use crate::core::finding::Finding;
use crate::core::model::{
    Account, Arn, AuthMode, Call, ConfigMap, Failure, FailureKind, Read, RoleName, Snapshot, Stack,
    stack_name,
};
use crate::core::rules;
use crate::core::text::code;

pub enum Change {
    DeleteNodegroup {
        cluster: String,
        name: String,
    },
    DeleteStack(String),
    /// By name or ARN.
    DeleteRole(String),
    AuthMode {
        cluster: String,
        mode: AuthMode,
    },
    AwsAuth {
        cluster: String,
        map: ConfigMap,
    },
    /// `cluster` says whose aws-auth the plan writes, where the plan does not.
    Terraform {
        plan: terraform::Plan,
        cluster: Option<String>,
    },
}

/// An account, and a region of it, by index.
#[derive(Debug, Clone, Copy)]
struct Site {
    account: usize,
    region: usize,
}

impl Change {
    /// The one cluster that it is about.
    pub fn cluster(&self) -> Option<&String> {
        match self {
            Self::DeleteNodegroup { cluster, .. }
            | Self::AuthMode { cluster, .. }
            | Self::AwsAuth { cluster, .. } => Some(cluster),
            _ => None,
        }
    }

    /// Whether it can change IAM, and so reach nodes in any region.
    pub fn is_global(&self) -> bool {
        matches!(
            self,
            Self::DeleteRole(_) | Self::DeleteStack(_) | Self::Terraform { .. }
        )
    }

    fn description(&self) -> String {
        match self {
            Self::DeleteNodegroup { cluster, name } => {
                format!("Deleting node group {} of {}", code(name), code(cluster))
            }
            Self::DeleteStack(name) => format!("Deleting stack {}", code(stack_name(name))),
            Self::DeleteRole(name) => format!("Deleting role {}", code(name)),
            Self::AuthMode { cluster, mode } => {
                format!("Switching {} to `{}`", code(cluster), mode.name())
            }
            Self::AwsAuth { cluster, .. } => format!("Applying this aws-auth to {}", code(cluster)),
            Self::Terraform { .. } => "Applying this plan".to_owned(),
        }
    }

    /// Where the target is. `Ok(None)` means that a failed read may hide it.
    fn locate(&self, snapshot: &Snapshot) -> Result<Option<Site>, String> {
        let (mut found, mut hidden) = (Vec::new(), false);
        for (at, account) in snapshot.accounts.iter().enumerate() {
            hidden |= account.failure.is_some();
            let mut note = |region: usize, read: Option<Read<()>>| match read {
                Some(Read::Found(())) => found.push(Site {
                    account: at,
                    region,
                }),
                Some(Read::Unreadable(_)) => hidden = true,
                _ => {}
            };
            match self {
                Self::DeleteRole(role)
                    if Arn::parse(role).is_some() && account.own_role(role).is_none() => {}
                Self::DeleteRole(role) => note(
                    0,
                    account.iam.role(&RoleName::in_arn(role)).map(Read::outcome),
                ),
                Self::Terraform { plan, .. } => {
                    note(0, plan.may_be_for(account).then_some(Read::Found(())))
                }
                _ => account
                    .regions
                    .iter()
                    .enumerate()
                    .for_each(|(index, region)| note(index, self.find_in(region))),
            }
        }
        let has_cluster = |name: &String| {
            let mut regions = snapshot
                .accounts
                .iter()
                .flat_map(|account| &account.regions);
            regions.any(|region| region.clusters().any(|(have, _)| have == name))
        };
        let target = match self {
            Self::DeleteNodegroup { cluster, name } if has_cluster(cluster) => {
                format!("node group {} in cluster {}", code(name), code(cluster))
            }
            Self::DeleteStack(name) => format!("stack {}", code(name)),
            Self::DeleteRole(name) => format!("role {}", code(name)),
            Self::DeleteNodegroup { cluster, .. }
            | Self::AuthMode { cluster, .. }
            | Self::AwsAuth { cluster, .. } => {
                format!("EKS cluster {}", code(cluster))
            }
            Self::Terraform { .. } => "account that the plan's ARNs fit".to_owned(),
        };
        match found.as_slice() {
            [site] => Ok(Some(*site)),
            [] if hidden => Ok(None),
            [] => Err(format!("there is no {target} in {}", snapshot.extent())),
            _ => Err(format!(
                "there is more than one {target}; choose with --account and --region"
            )),
        }
    }

    fn find_in(&self, region: &crate::core::model::Region) -> Option<Read<()>> {
        if let Self::DeleteStack(target) = self {
            let is_listed = region
                .stacks()
                .iter()
                .any(|stack| [&stack.name, &stack.id].contains(&target));
            return (is_listed || region.stacks.failure().is_some())
                .then(|| region.stacks.outcome());
        }
        let Some(clusters) = region.clusters.found() else {
            return Some(region.clusters.outcome());
        };
        match (self, clusters.get(self.cluster()?)?) {
            (Self::DeleteNodegroup { name, .. }, Read::Found(cluster)) => {
                match cluster.nodegroups.found() {
                    Some(groups) => groups.get(name).map(Read::outcome),
                    None => Some(cluster.nodegroups.outcome()),
                }
            }
            (_, cluster) => Some(cluster.outcome()),
        }
    }

    fn apply(&self, account: &mut Account, region: usize, now: Timestamp) -> Result<(), String> {
        match self {
            Self::DeleteNodegroup { cluster, name } => {
                edits::delete_nodegroup(account, region, cluster, name)
            }
            Self::DeleteStack(name) => edits::delete_stack(account, region, name),
            Self::DeleteRole(name) => account.iam.set_role(&RoleName::in_arn(name), Read::Absent),
            Self::AuthMode { cluster, mode } => {
                edits::switch_mode(account, region, cluster, *mode, now)?
            }
            Self::AwsAuth { cluster, map } => {
                edits::write_aws_auth(account, region, cluster, Read::Found(map.clone()))
            }
            Self::Terraform { plan, cluster } => plan.apply(account, cluster.as_deref(), now)?,
        }
        Ok(())
    }

    /// Whether a failed read could hide something that this change does.
    fn could_be_hidden_by(&self, incomplete: &Finding, site: Option<(&Account, usize)>) -> bool {
        let Some((account, region)) = site else {
            return true;
        };
        if let (Self::DeleteStack(target), Some(region)) = (self, account.regions.get(region)) {
            let stack = region
                .stacks()
                .iter()
                .find(|stack| [&stack.name, &stack.id].contains(&target));
            let is_bare = |stack: &Stack| {
                stack
                    .resources
                    .as_ref()
                    .and_then(Read::found)
                    .is_some_and(|all| all.items.is_empty())
            };
            if stack.is_some_and(is_bare) {
                return false;
            }
        }
        let region = account.regions.get(region).map(|region| &region.name);
        let elsewhere = self.cluster().is_some_and(|cluster| {
            incomplete
                .cluster
                .as_ref()
                .is_some_and(|other| other != cluster)
                || incomplete
                    .region
                    .as_ref()
                    .is_some_and(|other| Some(other) != region)
        });
        let call = Call::from(incomplete.subject.as_str());
        let of_stacks = call.is_to_cloudformation() && !matches!(self, Self::DeleteStack(_));
        // Where the listing of roles fails, those that matter are read singly.
        let of_names = call == Call::GetAccountAuthorizationDetails;
        // With every node on an access entry, removing a row breaks none.
        let of_idle_rows = matches!(self, Self::DeleteNodegroup { .. })
            && call == Call::GetAwsAuth
            && incomplete.affected.is_empty();
        incomplete.account.as_ref() == Some(&account.id)
            && !of_idle_rows
            && !elsewhere
            && !of_stacks
            && !of_names
    }
}

/// The findings that the change adds or worsens, and the failed reads that could hide one.
pub fn judge(
    before: &Snapshot,
    change: &Change,
    config: &Config,
    now: Timestamp,
) -> Result<Report, String> {
    let site = change.locate(before)?;
    let mut after = before.clone();
    if let Some((account, site)) =
        site.and_then(|site| Some((after.accounts.get_mut(site.account)?, site)))
    {
        change.apply(account, site.region, now.max(before.taken_at))?;
    }
    if site.is_none() {
        let unknown = Failure::new(
            Call::Other("the target of the change".to_owned()),
            FailureKind::NotFound,
            "it is not in what could be read",
        );
        after
            .accounts
            .iter_mut()
            .take(1)
            .for_each(|account| account.unknowns.push(unknown.clone()));
    }
    let (was, mut report) = (
        audit::snapshot(before, config, now),
        audit::snapshot(&after, config, now),
    );
    let old: BTreeMap<&String, &Finding> = was.findings.all().map(|f| (&f.id, f)).collect();
    let site = site.and_then(|site| Some((before.accounts.get(site.account)?, site.region)));
    let is_news = |new: &Finding| match old.get(&new.id) {
        _ if rules::is_failed_read(new) => change.could_be_hidden_by(new, site),
        Some(old) => {
            new.rule_severity > old.rule_severity
                || new.affected.iter().any(|source| !old.affects(source))
        }
        None => true,
    };
    report.findings.retain(is_news);
    report.extent = was.extent.clone();
    // Nothing is wrong in the cluster yet, so a command that edits its aws-auth would be the wrong advice.
    if matches!(change, Change::AwsAuth { .. } | Change::Terraform { .. }) {
        report
            .findings
            .active
            .iter_mut()
            .filter(|f| f.fix.commands.iter().any(|c| c.uses_kubectl()))
            .for_each(|f| f.fix.commands.clear());
    }
    let faults: Vec<&Finding> = report.faults().collect();
    let steps = site
        .map(|(account, region)| steps::safe_order(change, account, region, &faults, &was))
        .unwrap_or_default();
    report.change = Some(PlannedChange {
        description: change.description(),
        nodes: crate::core::finding::nodes_reached(faults).counted,
        steps,
    });
    Ok(report)
}
