//! Reads the deletion of a CloudFormation stack as edits.

use std::collections::BTreeSet;

use super::Change;
use super::edits::{
    AccountEdit, ClusterEdit, CniEdit, EntryEdit, PolicyEdit, ProfileEdit, ProviderEdit, RoleEdit,
    WorkersEdit, WorkersKind,
};
use super::locate::Site;
use super::reading::Reading;
use crate::core::model::{
    Call, Failure, FailureKind, ProfileName, Region, ResourceKind, RoleName, Stack, StackResource,
    VPC_CNI_ADDON,
};

/// Whether the change deletes a stack that is not known to hold nothing on which nodes depend.
pub fn may_delete_something_for_nodes(change: &Change, site: Site) -> bool {
    let (Change::DeleteStack(name_or_id), Some(region)) = (change, site.region) else {
        return false;
    };
    find(region, name_or_id)
        .and_then(Stack::found_resources)
        .is_none_or(|resources| !resources.items.is_empty())
}

fn find<'a>(region: &'a Region, name_or_id: &str) -> Option<&'a Stack> {
    region
        .stacks()
        .iter()
        .find(|stack| stack.has_name_or_id(name_or_id))
}

/// Deletes the stack, those nested in it, and every resource that they do not retain.
pub fn deletion(region: &Region, name_or_id: &str) -> Reading {
    let stacks = region.stacks();
    let Some(stack) = find(region, name_or_id) else {
        return Reading::default();
    };
    let Some(doomed) = stack.doomed(stacks) else {
        return Reading::from(vec![AccountEdit::Unknown(Failure::new(
            Call::Other("what the stack holds".to_owned()),
            FailureKind::NotFound,
            "its resources or its template were not read",
        ))]);
    };

    let deletes_a_cluster = doomed
        .iter()
        .any(|(_, resource)| resource.kind == ResourceKind::Cluster);
    let mut edits = uncertain_deletions(&stack.tree(stacks));
    let mut ids = BTreeSet::from([stack.id.clone()]);
    for (holder, resource) in doomed {
        ids.insert(holder.id.clone());
        edits.extend(delete_doomed(region, resource));
    }
    edits.push(AccountEdit::RemoveStacks {
        region: region.name.clone(),
        ids,
    });
    let mut reading = Reading::from(edits);
    let resources = stack
        .tree(stacks)
        .into_iter()
        .filter_map(Stack::found_resources);
    for logical_id in resources.flat_map(|resources| &resources.opaque) {
        // A cluster that goes with the stack has no aws-auth to lose.
        if deletes_a_cluster {
            reading.not_judged.push(logical_id.clone());
        } else {
            reading.add_opaque(logical_id, "");
        }
    }
    reading
}

/// One unknown for each resource that may be deleted or retained.
fn uncertain_deletions(stacks: &[&Stack]) -> Vec<AccountEdit> {
    let mut edits = Vec::new();
    for stack in stacks {
        for resource in stack.resources() {
            if stack.conditional.contains(&resource.logical_id) {
                edits.push(AccountEdit::Unknown(Failure::new(
                    Call::Other(format!("the DeletionPolicy of {}", resource.logical_id)),
                    FailureKind::Other,
                    "it depends on a condition or parameter",
                )));
            }
        }
    }
    edits
}

fn delete_doomed(region: &Region, resource: &StackResource) -> Option<AccountEdit> {
    let id = &resource.physical_id;
    let goes_by_name_alone = !id.contains(['/', '|']);
    match resource.kind {
        ResourceKind::Nodegroup if goes_by_name_alone => {
            delete_by_name(region, WorkersKind::Nodegroup, id)
        }
        ResourceKind::FargateProfile if goes_by_name_alone => {
            delete_by_name(region, WorkersKind::FargateProfile, id)
        }
        _ => delete_resource(&region.name, resource),
    }
}

/// What deleting one resource of a stack in this region does, as far as its physical id tells.
pub fn delete_resource(region: &str, resource: &StackResource) -> Option<AccountEdit> {
    let id = &resource.physical_id;
    Some(match resource.kind {
        ResourceKind::Role => AccountEdit::Role(RoleName::new(id), RoleEdit::Delete),
        ResourceKind::Profile => AccountEdit::Profile(ProfileName::new(id), ProfileEdit::Delete),
        ResourceKind::Policy => AccountEdit::Policy {
            arn: id.clone(),
            edit: PolicyEdit::Delete,
        },
        ResourceKind::Group => AccountEdit::DeleteScalingGroup {
            region: Some(region.to_owned()),
            name: id.clone(),
        },
        ResourceKind::Instance => AccountEdit::TerminateInstance {
            region: region.to_owned(),
            id: id.clone(),
        },
        ResourceKind::Cluster => AccountEdit::in_cluster(region, id, ClusterEdit::Delete),
        ResourceKind::Nodegroup => delete_workers(region, WorkersKind::Nodegroup, id)?,
        ResourceKind::FargateProfile => delete_workers(region, WorkersKind::FargateProfile, id)?,
        ResourceKind::AccessEntry => delete_entry(region, id),
        ResourceKind::OidcProvider => AccountEdit::OidcProvider {
            issuer: id.split_once(":oidc-provider/")?.1.to_owned(),
            edit: ProviderEdit::Delete,
        },
        ResourceKind::Addon => delete_addon(region, id)?,
        ResourceKind::PodIdentityAssociation => {
            let (cluster, id) = resource.as_association()?;
            let edit = CniEdit::DeleteAssociation { id: id.to_owned() };
            AccountEdit::in_cluster(region, cluster, ClusterEdit::Cni(edit))
        }
        // The resources of a nested stack are among the doomed themselves.
        ResourceKind::Stack => return None,
    })
}

/// The id is the cluster and the name, with a slash or a bar between.
fn delete_workers(region: &str, kind: WorkersKind, id: &str) -> Option<AccountEdit> {
    let (cluster, name) = id.split_once(['/', '|'])?;
    let edit = ClusterEdit::workers(kind, name, WorkersEdit::Delete);
    Some(AccountEdit::in_cluster(region, cluster, edit))
}

/// The CDK's custom resources go by the name alone.
fn delete_by_name(region: &Region, kind: WorkersKind, name: &str) -> Option<AccountEdit> {
    match clusters_with_workers(region, kind, name).as_slice() {
        [] => Some(AccountEdit::Unknown(
            failure_that_may_hide(region, kind)?.clone(),
        )),
        [cluster] => delete_workers(&region.name, kind, &format!("{cluster}/{name}")),
        _ => Some(AccountEdit::Unknown(Failure::new(
            Call::Other(format!("the cluster of {name}")),
            FailureKind::Other,
            "several clusters have a node group or Fargate profile of that name",
        ))),
    }
}

fn failure_that_may_hide(region: &Region, kind: WorkersKind) -> Option<&Failure> {
    let of_listings = region.clusters().filter_map(|(_, cluster)| match kind {
        WorkersKind::Nodegroup => cluster.nodegroups.failure(),
        WorkersKind::FargateProfile => cluster.fargate_profiles.failure(),
    });
    region.clusters.failures().chain(of_listings).next()
}

fn clusters_with_workers<'a>(region: &'a Region, kind: WorkersKind, name: &str) -> Vec<&'a str> {
    let mut names = Vec::new();
    for (cluster_name, cluster) in region.clusters() {
        let listing = match kind {
            WorkersKind::Nodegroup => &cluster.nodegroups,
            WorkersKind::FargateProfile => &cluster.fargate_profiles,
        };
        if listing.found().is_some_and(|all| all.contains_key(name)) {
            names.push(cluster_name.as_str());
        }
    }
    names
}

/// The id is the cluster and the add-on's name, with a bar between.
///
/// `PreserveOnDelete` is not read. The CNI is taken to stay, so that its role is still judged.
fn delete_addon(region: &str, id: &str) -> Option<AccountEdit> {
    let (cluster, VPC_CNI_ADDON) = id.split_once('|')? else {
        return None;
    };
    let edit = CniEdit::DeleteAddon { preserve: true };
    Some(AccountEdit::in_cluster(
        region,
        cluster,
        ClusterEdit::Cni(edit),
    ))
}

/// The id is the principal's ARN and the cluster, with a bar between.
fn delete_entry(region: &str, id: &str) -> AccountEdit {
    match id.rsplit_once('|') {
        Some((principal, cluster)) => AccountEdit::in_cluster(
            region,
            cluster,
            ClusterEdit::entry(principal, EntryEdit::Delete),
        ),
        None => AccountEdit::Unknown(Failure::new(
            Call::Other("an access entry of the stack".to_owned()),
            FailureKind::NotFound,
            format!("{id} names no principal"),
        )),
    }
}
