//! What EKS does when a managed node group or a Fargate profile is created or deleted.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::{aws_auth, cluster_mut, compute, region_mut};
use crate::core::aws_auth::Mapping;
use crate::core::coverage::NodeKind;
use crate::core::model::{
    AccessEntry, Account, Arn, Call, Cluster, ClusterId, Failure, FailureKind, Owner, ProfileName,
    Read, Region, RoleName, ScalingGroup, Workers,
};
use crate::core::what_if::edits::{NewWorkers, WorkersEdit, WorkersKind};

/// How the names of the instance profiles that EKS makes for managed groups begin.
const EKS_PROFILE_PREFIX: &str = "eks-";

/// The rows that EKS would add to aws-auth go to `due_rows`.
pub fn edit(
    account: &mut Account,
    id: ClusterId,
    kind: WorkersKind,
    name: String,
    edit: WorkersEdit,
    due_rows: &mut Vec<Mapping>,
    now: Timestamp,
) {
    if matches!(&edit, WorkersEdit::Create(new) if Arn::role(&new.role_arn).is_none()) {
        let what = Call::Other(format!("the role of {name}"));
        let failure = Failure::new(
            what,
            FailureKind::Other,
            "it is given as something other than a role's ARN",
        );
        account.unknowns.push(failure);
        return;
    }
    let is_deletion = matches!(edit, WorkersEdit::Delete | WorkersEdit::DeleteOnceReplaced);
    if is_deletion && kind == WorkersKind::Nodegroup {
        delete_what_the_group_owns(account, id, &name);
    }
    let Some(cluster) = cluster_mut(account, id) else {
        return;
    };
    let listing = match kind {
        WorkersKind::Nodegroup => &mut cluster.nodegroups,
        WorkersKind::FargateProfile => &mut cluster.fargate_profiles,
    };
    let Some(all) = listing.found_mut() else {
        return;
    };
    match edit {
        WorkersEdit::Create(new) => {
            all.insert(name, Read::Found(created(&new, now)));
            map_role(cluster, &new.role_arn, node_kind(kind, &new), due_rows, now);
        }
        WorkersEdit::Resize { desired } => {
            if let Some(Read::Found(workers)) = all.get_mut(&name) {
                workers.desired = Some(desired);
            }
        }
        WorkersEdit::Delete => {
            // With a role's last managed group, EKS removes the role's row. Its entry stays.
            if let Some(Read::Found(deleted)) = all.remove(&name)
                && kind == WorkersKind::Nodegroup
                && !any_may_use(all, &RoleName::in_arn(&deleted.role_arn))
            {
                aws_auth::remove_rows(cluster, &deleted.role_arn);
            }
        }
        // The role is never without a managed group, so its row stays.
        WorkersEdit::DeleteOnceReplaced => {
            all.remove(&name);
        }
        WorkersEdit::Unknown(failure) => {
            all.insert(name, Read::Unreadable(failure));
        }
    }
}

fn created(new: &NewWorkers, now: Timestamp) -> Workers {
    Workers {
        role_arn: new.role_arn.clone(),
        desired: new.desired,
        windows: new.windows,
        created: Some(now),
        ..Workers::default()
    }
}

fn node_kind(kind: WorkersKind, new: &NewWorkers) -> NodeKind {
    match kind {
        WorkersKind::FargateProfile => NodeKind::Fargate,
        WorkersKind::Nodegroup if new.windows => NodeKind::Windows,
        WorkersKind::Nodegroup => NodeKind::Linux,
    }
}

/// EKS maps the role of a group or profile that it creates, unless the role is mapped already.
fn map_role(
    cluster: &mut Cluster,
    role_arn: &str,
    kind: NodeKind,
    due_rows: &mut Vec<Mapping>,
    now: Timestamp,
) {
    aws_auth::create_if_absent(cluster);
    if !cluster.mode.reads_entries() {
        due_rows.push(kind.row_for(role_arn));
    } else if let Some(entries) = cluster.entries.found_mut() {
        let entry = AccessEntry::of_kind(kind.entry_type(), now);
        entries
            .entry(role_arn.to_owned())
            .or_insert(Read::Found(entry));
    }
}

fn any_may_use(groups: &BTreeMap<String, Read<Workers>>, role: &RoleName) -> bool {
    groups.values().any(|group| match group.found() {
        Some(group) => !group.is_deleting() && role.is_in_arn(&group.role_arn),
        // A group that could not be read may share the role. Its own finding says that this is
        // unknown.
        None => true,
    })
}

/// EKS deletes the instance profile and the Auto Scaling group that it made for a managed group.
fn delete_what_the_group_owns(account: &mut Account, id: ClusterId, nodegroup: &str) {
    for profile in profiles_made_for(account, id, nodegroup) {
        account.iam.set_profile(&profile, Read::Absent);
    }
    if let Some(region) = region_mut(account, id.region) {
        compute::delete_scaling_groups(region, |group| {
            is_of_managed_group(group, id.name, nodegroup)
        });
    }
}

fn profiles_made_for(account: &Account, id: ClusterId, nodegroup: &str) -> BTreeSet<ProfileName> {
    let Some(region) = account.region(id.region) else {
        return BTreeSet::new();
    };
    let Some(role) = role_of_managed_group(region, id.name, nodegroup) else {
        return BTreeSet::new();
    };
    let mut used = Vec::new();
    for group in region.groups() {
        if is_of_managed_group(group, id.name, nodegroup) {
            used.extend(group.launches.iter().filter_map(Read::found).flatten());
            let owner = Owner::Group(group.name.clone());
            let instances = region.instances().iter();
            let own = instances.filter(|instance| instance.owner == owner);
            used.extend(own.filter_map(|instance| instance.profile.as_ref()));
        }
    }
    used.into_iter()
        .filter_map(|name| account.iam.found_profile(name))
        .filter(|profile| profile.holds(&role) && profile.name.starts_with(EKS_PROFILE_PREFIX))
        .map(|profile| profile.name.clone())
        .collect()
}

fn role_of_managed_group(region: &Region, cluster: &str, nodegroup: &str) -> Option<RoleName> {
    let cluster = region.clusters.found()?.get(cluster)?.found()?;
    let group = cluster.nodegroups.found()?.get(nodegroup)?.found()?;
    Some(RoleName::in_arn(&group.role_arn))
}

fn is_of_managed_group(group: &ScalingGroup, cluster: &str, nodegroup: &str) -> bool {
    group.cluster == cluster && group.nodegroup.as_deref() == Some(nodegroup)
}
