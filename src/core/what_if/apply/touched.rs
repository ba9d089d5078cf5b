//! Notes what each edit touches, before it is made.

use super::{compute, search};
use crate::core::model::{Account, OwnedClusterId, Read, RoleName, bare_name, is_stand_in};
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
            footprint.alters_a_profile |=
                *edit == ProfileEdit::Delete || may_exist(account, name, account.iam.profile(name));
        }
        AccountEdit::Policy {
            edit: PolicyEdit::Require { .. },
            ..
        } => {}
        AccountEdit::Policy { arn, edit } => {
            if *edit == PolicyEdit::Delete
                || may_exist(account, bare_name(arn), account.iam.policies.get(arn))
            {
                footprint.policies.insert(arn.clone());
            }
        }
        AccountEdit::OidcProvider { issuer, .. } => {
            footprint.alters_a_provider |= !account
                .iam
                .oidc_providers
                .get(issuer)
                .is_some_and(Read::is_absent);
        }
        AccountEdit::Launch { target, .. } => {
            footprint.alters_a_template = true;
            for region in &account.regions {
                let users = region
                    .groups()
                    .iter()
                    .filter(|group| compute::uses(group, target));
                footprint
                    .clusters
                    .extend(users.map(|group| OwnedClusterId::new(&region.name, &group.cluster)));
            }
        }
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
        | AccountEdit::IfRoleExists(..)
        | AccountEdit::UnknownOidcProvider(_)
        | AccountEdit::RequireCluster { .. }
        | AccountEdit::RemoveStacks { .. }
        | AccountEdit::Stall(_)
        | AccountEdit::Unknown(_) => {}
    }
}

/// A complete listing of roles has every profile that holds one, and every policy that one has.
fn may_exist<T>(account: &Account, name: &str, read: Option<&Read<T>>) -> bool {
    match read {
        Some(read) => !read.is_absent(),
        None => !account.iam.complete && !is_stand_in(name),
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
