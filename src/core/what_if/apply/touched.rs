//! Notes what each edit touches, before it is made.

use super::{compute, search};
use crate::core::model::{Account, OwnedClusterId, Read, RoleName};
use crate::core::what_if::edits::{
    AccountEdit, ClusterEdit, PolicyEdit, ProfileEdit, RoleEdit, WorkersEdit, WorkersKind,
};
use crate::core::what_if::footprint::Footprint;

pub fn note(footprint: &mut Footprint, account: &Account, edit: &AccountEdit) {
    match edit {
        AccountEdit::Role(name, RoleEdit::Create { .. }) => {
            footprint.created_roles.insert(name.clone());
        }
        AccountEdit::Role(name, RoleEdit::Delete) => {
            footprint.deleted_roles.insert(name.clone());
        }
        AccountEdit::Role(name, _) | AccountEdit::Grants(name, _) => note_edited(footprint, name),
        AccountEdit::Profile(name, edit) => {
            let exists = *edit == ProfileEdit::Delete || account.iam.found_profile(name).is_some();
            footprint.alters_launches |= exists;
        }
        AccountEdit::Policy {
            edit: PolicyEdit::Require { .. },
            ..
        } => {}
        AccountEdit::Policy { arn, edit } => {
            let exists = !matches!(account.iam.policies.get(arn), None | Some(Read::Absent));
            if exists || *edit == PolicyEdit::Delete {
                footprint.policies.insert(arn.clone());
            }
        }
        AccountEdit::OidcProvider { .. } | AccountEdit::UnknownOidcProvider(_) => {
            footprint.alters_a_provider = true;
        }
        AccountEdit::Launch { .. } => footprint.alters_launches = true,
        AccountEdit::Cni(wanted, _) => {
            footprint
                .clusters
                .extend(search::find(account, wanted).ok().flatten());
        }
        AccountEdit::CreateCluster { region, name, .. } => {
            let first = account.regions.first().map(|region| &region.name);
            let region = region.as_ref().or(first);
            footprint
                .clusters
                .extend(region.map(|region| OwnedClusterId::new(region, name)));
        }
        AccountEdit::PutScalingGroup(settings) => {
            if let Some(region) = compute::region_for(account, settings) {
                let clusters = settings.clusters.iter();
                footprint
                    .clusters
                    .extend(clusters.map(|name| OwnedClusterId::new(&region, name)));
            }
        }
        // Nodes that go away break nothing, and the edits in a cluster are noted one by one.
        AccountEdit::DeleteScalingGroup { .. }
        | AccountEdit::TerminateInstance { .. }
        | AccountEdit::InCluster(..)
        | AccountEdit::RequireCluster { .. }
        | AccountEdit::RemoveStacks { .. }
        | AccountEdit::Stall(_)
        | AccountEdit::Unknown(_) => {}
    }
}

fn note_edited(footprint: &mut Footprint, role: &RoleName) {
    if !footprint.created_roles.contains(role) {
        footprint.edited_roles.insert(role.clone());
    }
}

pub fn note_in_cluster(footprint: &mut Footprint, cluster: &OwnedClusterId, edit: &ClusterEdit) {
    footprint.clusters.insert(cluster.clone());
    match edit {
        ClusterEdit::SwitchMode(_) | ClusterEdit::Entry { .. } | ClusterEdit::AwsAuth(_) => {
            footprint.remapped.insert(cluster.clone());
        }
        ClusterEdit::Workers {
            kind: WorkersKind::Nodegroup,
            edit: WorkersEdit::Delete,
            ..
        }
        | ClusterEdit::NodeClass(..)
        | ClusterEdit::NodePool(..) => {
            footprint.needs_identities.insert(cluster.clone());
        }
        _ => {}
    }
}
