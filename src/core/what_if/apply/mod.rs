//! Makes edits to an account as AWS would, with all that AWS and EKS then do by themselves.
//!
//! This is the only code that alters a snapshot in a what-if, and it does not know where the edits
//! come from. An edit to something that is missing or could not be read usually does nothing: the
//! failed read has a finding of its own.

mod aws_auth;
mod clusters;
mod cni;
mod compute;
mod entries;
mod iam;
mod node_classes;
mod search;
mod stalls;
#[cfg(test)]
mod tests;
mod touched;
mod workers;

use std::collections::BTreeMap;

use jiff::Timestamp;
use stalls::{Gatekeeper, Verdict};

use super::edits::{AccountEdit, ClusterEdit, ClusterSearch, ClusterTarget, WorkersEdit};
use super::footprint::Footprint;
use super::mentions::Mentions;
use crate::core::aws_auth::Mapping;
use crate::core::model::{
    Account, AuthMode, Chain, Cluster, ClusterId, DELETING, Failure, OwnedClusterId, Region,
};

/// Why a list of edits cannot be applied.
#[derive(Debug, PartialEq)]
pub enum Refusal {
    /// EKS lets a cluster's mode move only towards `API`.
    ModeGoesBack {
        cluster: String,
        from: AuthMode,
        to: AuthMode,
    },
    /// A cluster that is required does not exist.
    NoSuchCluster { name: String },
    /// An edit names no region, and several have a cluster of this name.
    AmbiguousRegion { cluster: String },
    /// An edit names no cluster, and the account does not have exactly one.
    AmbiguousCluster {
        wanted_by: String,
        candidates: Vec<String>,
    },
}

/// What came of the edits, beside the changed account.
#[derive(Debug, Default)]
pub struct Applied {
    /// The searches of those [`AccountEdit::Cni`] whose cluster was not found.
    pub unplaced: Vec<ClusterSearch>,
    pub footprint: Footprint,
    /// The node classes that the edits leave without a pool, and the pools that they leave without a
    /// class. No rule judges those.
    pub unpaired: Vec<String>,
}

/// Applies the edits in order, up to the first that is refused. What they create is dated `now`.
pub fn apply(
    account: &mut Account,
    edits: Vec<AccountEdit>,
    now: Timestamp,
) -> Result<Applied, Refusal> {
    let named_profiles = Mentions::of(&edits).profiles;
    let mut run = Run {
        unknown_launches: compute::unknown_launches(account),
        account,
        now,
        gatekeeper: Gatekeeper::default(),
        written_classes: node_classes::Written::new(),
        due_rows: BTreeMap::new(),
        applied: Applied::default(),
    };
    for edit in edits {
        run.edit_account(edit)?;
    }
    for cluster in &run.applied.footprint.clusters.clone() {
        run.add_due_rows(cluster);
    }
    iam::require_profiles(run.account, &named_profiles);
    run.applied.unpaired = node_classes::unpaired_among(run.account, &run.written_classes);
    Ok(run.applied)
}

struct Run<'a> {
    account: &'a mut Account,
    now: Timestamp,
    /// Set if the snapshot does not say which launch template each group uses.
    unknown_launches: Option<Failure>,
    gatekeeper: Gatekeeper,
    written_classes: node_classes::Written,
    /// The rows of new groups wait here, so that aws-auth is parsed once for many of them.
    due_rows: BTreeMap<OwnedClusterId, Vec<Mapping>>,
    applied: Applied,
}

impl Run<'_> {
    fn edit_account(&mut self, mut edit: AccountEdit) -> Result<(), Refusal> {
        if self.gatekeeper.vet(self.account, &mut edit) == Verdict::Skip {
            return Ok(());
        }
        touched::note(&mut self.applied.footprint, self.account, &edit);
        let account = &mut *self.account;
        match edit {
            AccountEdit::Role(name, edit) => {
                iam::edit_role(&mut account.iam, &name, edit, self.now)
            }
            AccountEdit::Grants(role, edit) => iam::edit_grants(&mut account.iam, &role, edit),
            AccountEdit::Profile(name, edit) => iam::edit_profile(account, &name, edit),
            AccountEdit::Policy { arn, edit } => iam::edit_policy(&mut account.iam, arn, edit),
            AccountEdit::OidcProvider { issuer, edit } => {
                iam::edit_provider(&mut account.iam, issuer, edit)
            }
            AccountEdit::UnknownOidcProvider(failure) => {
                iam::doubt_absent_providers(&mut account.iam, &failure)
            }
            AccountEdit::Cni(wanted, edits) => {
                let unplaced = cni::find_and_edit(account, wanted, edits);
                self.applied.unplaced.extend(unplaced);
            }
            AccountEdit::CreateCluster {
                region,
                name,
                settings,
            } => clusters::create(account, region.as_deref(), name, settings, self.now),
            AccountEdit::RequireCluster { name } => search::require(account, name)?,
            AccountEdit::InCluster(target, edits) => self.edit_target(target, edits)?,
            AccountEdit::Launch {
                region,
                target,
                edit,
            } => {
                account.unknowns.extend(self.unknown_launches.take());
                for region in regions_mut(account, region.as_deref()) {
                    compute::edit_launch(region, &target, &edit);
                }
            }
            AccountEdit::PutScalingGroup(settings) => {
                compute::put_scaling_group(account, &settings, self.now)
            }
            AccountEdit::DeleteScalingGroup { region, name } => {
                for region in regions_mut(account, region.as_deref()) {
                    compute::delete_scaling_groups(region, |group| group.name == name);
                }
            }
            AccountEdit::TerminateInstance { region, id } => {
                if let Some(region) = region_mut(account, &region) {
                    compute::terminate_instances(region, |instance| instance.id == id);
                }
            }
            AccountEdit::RemoveStacks { region, ids } => {
                if let Some(region) = region_mut(account, &region)
                    && let Some(stacks) = region.stacks.found_mut()
                {
                    stacks.retain(|stack| !ids.contains(&stack.id));
                }
            }
            AccountEdit::IfRoleExists(role, edit) => {
                if account
                    .iam
                    .role(&role)
                    .is_some_and(|read| !read.is_absent())
                {
                    self.edit_account(*edit)?;
                }
            }
            AccountEdit::Stall(stall) => account.stalls.push(stall),
            AccountEdit::Unknown(failure) => account.unknowns.push(failure),
        }
        Ok(())
    }

    fn edit_target(
        &mut self,
        target: ClusterTarget,
        edits: Vec<ClusterEdit>,
    ) -> Result<(), Refusal> {
        let (address, resource) = match target {
            ClusterTarget::At(address) => (address, None),
            ClusterTarget::Search(wanted) => {
                let Some(address) = search::find(self.account, &wanted)? else {
                    self.account.unknowns.push(search::not_found(wanted));
                    return Ok(());
                };
                (address, Some(wanted.wanted_by))
            }
        };
        for edit in edits {
            if !matches!(
                edit,
                ClusterEdit::Workers {
                    edit: WorkersEdit::Create(_),
                    ..
                }
            ) {
                self.add_due_rows(&address);
            }
            touched::note_in_cluster(&mut self.applied.footprint, &address, &edit);
            // A resource that fails makes none of its later edits.
            if let Some(resource) = &resource
                && self
                    .gatekeeper
                    .vet_in_cluster(self.account, &address, resource, &edit)
                    == Verdict::Skip
            {
                break;
            }
            self.edit_cluster(&address, edit)?;
        }
        Ok(())
    }

    fn add_due_rows(&mut self, address: &OwnedClusterId) {
        let rows = self.due_rows.remove(address).unwrap_or_default();
        if !rows.is_empty()
            && let Some(cluster) = cluster_mut(self.account, address.id())
        {
            aws_auth::add_rows(cluster, &rows);
        }
    }

    fn edit_cluster(&mut self, address: &OwnedClusterId, edit: ClusterEdit) -> Result<(), Refusal> {
        let account = &mut *self.account;
        let id = address.id();
        match edit {
            ClusterEdit::SwitchMode(mode) => clusters::switch_mode(account, id, mode, self.now)?,
            ClusterEdit::Workers { kind, name, edit } => {
                let due_rows = self.due_rows.entry(address.clone()).or_default();
                workers::edit(account, id, kind, name, edit, due_rows, self.now)
            }
            ClusterEdit::Entry { principal, edit } => {
                if let Some(cluster) = cluster_mut(account, id) {
                    entries::edit(cluster, principal, edit, self.now);
                }
            }
            ClusterEdit::AwsAuth(edit) => {
                if let Some(cluster) = cluster_mut(account, id) {
                    aws_auth::edit(cluster, edit);
                }
            }
            ClusterEdit::Cni(edit) => {
                if let Some(chain) = chain_mut(account, id) {
                    cni::edit(chain, edit);
                }
            }
            ClusterEdit::SetAutoMode(is_on) => clusters::set_auto_mode(account, id, is_on),
            ClusterEdit::SetAutoRole(arn) => clusters::set_auto_role(account, id, arn, self.now),
            ClusterEdit::NodeClass(class, edit) => {
                self.written_classes
                    .insert((address.clone(), class.clone()));
                node_classes::edit_class(account, address, class, edit, self.now);
            }
            ClusterEdit::NodePool(pool, class) => {
                self.written_classes
                    .extend(class.clone().map(|class| (address.clone(), class)));
                node_classes::edit_pool(account, address, pool, class);
            }
            ClusterEdit::Delete => {
                if let Some(cluster) = cluster_mut(account, id) {
                    cluster.status = DELETING.to_owned();
                }
            }
            ClusterEdit::Unknown(failure) => account.unknowns.push(failure),
        }
        Ok(())
    }
}

/// The region of this name or, without a name, every region.
fn regions_mut<'a>(
    account: &'a mut Account,
    name: Option<&str>,
) -> impl Iterator<Item = &'a mut Region> {
    account
        .regions
        .iter_mut()
        .filter(move |region| name.is_none_or(|name| name == region.name))
}

fn region_mut<'a>(account: &'a mut Account, name: &str) -> Option<&'a mut Region> {
    account
        .regions
        .iter_mut()
        .find(|region| region.name == name)
}

/// `None` also in a snapshot of the first release, where all that rests on it is unchecked anyway.
fn chain_mut<'a>(account: &'a mut Account, id: ClusterId) -> Option<&'a mut Chain> {
    cluster_mut(account, id)?.chain.as_mut()
}

/// The cluster, if it exists and could be read.
fn cluster_mut<'a>(account: &'a mut Account, id: ClusterId) -> Option<&'a mut Cluster> {
    let clusters = region_mut(account, id.region)?.clusters.found_mut()?;
    clusters.get_mut(id.name)?.found_mut()
}
