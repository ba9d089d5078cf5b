//! Edits to roles, their policies and instance profiles.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::core::model::{
    Account, Call, Failure, FailureKind, Grants, Iam, InstanceProfile, OidcProvider,
    PolicyDocument, ProfileName, Read, Role, RoleName,
};
use crate::core::what_if::edits::{GrantsEdit, PolicyEdit, ProfileEdit, ProviderEdit, RoleEdit};

pub fn edit_role(iam: &mut Iam, name: &RoleName, edit: RoleEdit, now: Timestamp) {
    match edit {
        RoleEdit::Create { arn, .. } => {
            let role = Role {
                created: Some(now),
                grants: Some(Read::Found(Grants::default())),
                ..Role::new(name.clone(), arn)
            };
            iam.set_role(name, Read::Found(role));
        }
        RoleEdit::LeaveProfiles => {
            for profile in iam.profiles.values_mut().filter_map(Read::found_mut) {
                if profile.holds(name) {
                    profile.role_arn = None;
                }
            }
        }
        RoleEdit::SetTrust(trust) => {
            if let Some(role) = iam.role_mut(name) {
                role.trust = trust;
            }
        }
        RoleEdit::SetBoundary(boundary) => {
            if let Some(role) = iam.role_mut(name) {
                role.boundary = boundary;
            }
        }
        RoleEdit::Delete => iam.set_role(name, Read::Absent),
        RoleEdit::Unknown(failure) => iam.set_role(name, Read::Unreadable(failure)),
    }
}

/// Grants that are unknown stay unknown, and keep the first reason that was given.
pub fn edit_grants(iam: &mut Iam, role: &RoleName, edit: GrantsEdit) {
    let Some(role) = iam.role_mut(role) else {
        return;
    };
    let Some(Read::Found(grants)) = &mut role.grants else {
        return;
    };
    match edit {
        GrantsEdit::Attach { arn } => {
            if !grants.attached.contains(&arn) {
                grants.attached.push(arn);
            }
        }
        GrantsEdit::Detach { arn } => grants.attached.retain(|attached| *attached != arn),
        GrantsEdit::AttachOnly { arns } => grants.attached = arns,
        GrantsEdit::PutInline { name, document } => {
            grants.inline.insert(name, document);
        }
        GrantsEdit::DeleteInline { name } => {
            grants.inline.remove(&name);
        }
        GrantsEdit::PutOnlyInline(policies) => grants.inline = policies,
        GrantsEdit::KeepOnlyInline { names } => {
            grants.inline.retain(|name, _| names.contains(name))
        }
        GrantsEdit::Unknown(failure) => role.grants = Some(Read::Unreadable(failure)),
    }
}

pub fn edit_profile(account: &mut Account, name: &ProfileName, edit: ProfileEdit) {
    match edit {
        ProfileEdit::Put { path, role, .. } => {
            let profile = InstanceProfile {
                name: name.clone(),
                path,
                role_arn: role.map(|role| arn_of_role(account, &role)),
            };
            account.iam.set_profile(name, Read::Found(profile));
        }
        ProfileEdit::Delete => account.iam.set_profile(name, Read::Absent),
        ProfileEdit::Unknown(failure) => account.iam.set_profile(name, Read::Unreadable(failure)),
    }
}

/// A saved snapshot has only the instance profiles that hold a role or are in use.
pub fn require_profiles(account: &mut Account, names: &BTreeSet<ProfileName>) {
    for name in names
        .iter()
        .filter(|name| account.iam.profile(name).is_none())
    {
        account.unknowns.push(Failure::new(
            Call::Other(format!("instance profile {name}")),
            FailureKind::NotFound,
            "the snapshot lacks it, so it is missing or empty unless it is newer; check without --snapshot",
        ));
    }
}

/// The ARN has the role's path if the role is known.
fn arn_of_role(account: &Account, name: &RoleName) -> String {
    match account.iam.found_role(name) {
        Some(role) => role.arn.clone(),
        None => account.role_arn(name),
    }
}

pub fn edit_policy(iam: &mut Iam, arn: String, edit: PolicyEdit) {
    let policy = match edit {
        PolicyEdit::Put(document) => Read::Found(document),
        PolicyEdit::Require { if_missing } => match iam.policies.get(&arn) {
            None | Some(Read::Absent) => Read::Unreadable(if_missing),
            Some(_) => return,
        },
        // Roles may still list a deleted policy, and it is known to allow them nothing.
        PolicyEdit::Delete => Read::Found(PolicyDocument::empty()),
        PolicyEdit::Unknown(failure) => Read::Unreadable(failure),
    };
    iam.policies.insert(arn, policy);
}

pub fn edit_provider(iam: &mut Iam, issuer: String, edit: ProviderEdit) {
    let provider = match edit {
        ProviderEdit::Put { audiences } => Read::Found(OidcProvider { audiences }),
        ProviderEdit::Delete => Read::Absent,
        ProviderEdit::Unknown(failure) => Read::Unreadable(failure),
    };
    iam.oidc_providers.insert(issuer, provider);
}

/// IAM has one provider for an issuer, so a new one can only be for an issuer that has none.
pub fn doubt_absent_providers(iam: &mut Iam, failure: &Failure) {
    for provider in iam.oidc_providers.values_mut() {
        if provider.is_absent() {
            *provider = Read::Unreadable(failure.clone());
        }
    }
}
