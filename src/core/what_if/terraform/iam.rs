//! Reads a plan's roles, managed policies and instance profiles.

use std::collections::BTreeSet;

use super::resource_change::{Action, Planned, ResourceChange, strings};
use super::resource_type::ResourceType;
use super::{Plan, grants};
use crate::core::model::{AccountId, PolicyDocument, ProfileName, RoleName};
use crate::core::what_if::edits::{AccountEdit, PolicyEdit, ProfileEdit, RoleEdit};

const TRUST: &str = "/assume_role_policy";
const BOUNDARY: &str = "/permissions_boundary";

/// Deletions come first, so that a resource that moves to another address stays. After them, each
/// thing is written before those that refer to it.
pub fn edits(plan: &Plan, account: AccountId) -> Vec<AccountEdit> {
    let mut edits = Vec::new();
    for resource in &plan.resources {
        if resource.kind.grants_one_policy() {
            edits.extend(grants::revoke_old(resource));
        } else if resource.does(Action::Delete) {
            edits.extend(delete(resource));
        }
    }
    for policy in plan.written_of_type(ResourceType::ManagedPolicy) {
        edits.extend(write_policy(policy, account));
    }
    for role in plan.written_of_type(ResourceType::Role) {
        edits.extend(write_role(role, account));
    }
    edits.extend(grants::of_separate_resources(plan));
    for role in roles_made_anew(plan) {
        edits.push(AccountEdit::Role(role, RoleEdit::LeaveProfiles));
    }
    for profile in plan.written_of_type(ResourceType::InstanceProfile) {
        edits.extend(write_profile(profile));
    }
    edits.extend(
        named_policies(plan)
            .into_iter()
            .map(AccountEdit::require_policy),
    );
    edits
}

fn delete(resource: &ResourceChange) -> Option<AccountEdit> {
    match resource.kind {
        ResourceType::Role => {
            let name = RoleName::in_arn(old_name_or_arn(resource)?);
            Some(AccountEdit::Role(name, RoleEdit::Delete))
        }
        ResourceType::InstanceProfile => {
            let name = ProfileName::in_arn(old_name_or_arn(resource)?);
            Some(AccountEdit::Profile(name, ProfileEdit::Delete))
        }
        ResourceType::ManagedPolicy => {
            let arn = resource.old_text("/arn")?.to_owned();
            Some(AccountEdit::Policy {
                arn,
                edit: PolicyEdit::Delete,
            })
        }
        _ => None,
    }
}

fn old_name_or_arn(resource: &ResourceChange) -> Option<&str> {
    ["/name", "/arn", "/id"]
        .iter()
        .find_map(|pointer| resource.old_text(pointer))
}

fn write_policy(policy: &ResourceChange, account: AccountId) -> Option<AccountEdit> {
    let arn = match policy.new_text("/arn") {
        Some(arn) => arn.to_owned(),
        None => policy.future_arn(account)?,
    };
    let edit = match policy.new_text("/policy") {
        Some(text) => PolicyEdit::Put(PolicyDocument::parse(text)),
        None => PolicyEdit::Unknown(policy.unknown("/policy")),
    };
    Some(AccountEdit::Policy { arn, edit })
}

/// The ARNs of the managed policies that the plan gives to roles.
fn named_policies(plan: &Plan) -> BTreeSet<String> {
    let mut arns = BTreeSet::new();
    for resource in plan
        .written()
        .filter(|resource| resource.kind.names_policies())
    {
        arns.extend(resource.new_text("/policy_arn"));
        arns.extend(resource.new_text(BOUNDARY));
        arns.extend(strings(&resource.after["managed_policy_arns"]));
        arns.extend(strings(&resource.after["policy_arns"]));
    }
    arns.into_iter().map(str::to_owned).collect()
}

fn write_role(role: &ResourceChange, account: AccountId) -> Vec<AccountEdit> {
    let (Some(name), Some(arn)) = (role.new_text("/name"), role.future_arn(account)) else {
        return Vec::new();
    };
    let name = RoleName::new(name);
    let mut edits = Vec::new();
    if role.does(Action::Create) {
        let by = role.address.clone();
        edits.push(AccountEdit::Role(
            name.clone(),
            RoleEdit::Create { arn, by },
        ));
    }
    for pointer in [TRUST, BOUNDARY] {
        if role.is_unknown(pointer) {
            edits.push(AccountEdit::Role(
                name,
                RoleEdit::Unknown(role.unknown(pointer)),
            ));
            return edits;
        }
    }
    if role.changes(TRUST)
        && let Some(text) = role.new_text(TRUST)
    {
        let trust = PolicyDocument::parse(text);
        edits.push(AccountEdit::Role(name.clone(), RoleEdit::SetTrust(trust)));
    }
    if role.changes(BOUNDARY) {
        let boundary = role.new_text(BOUNDARY).map(str::to_owned);
        edits.push(AccountEdit::Role(
            name.clone(),
            RoleEdit::SetBoundary(boundary),
        ));
    }
    for edit in grants::within_role(role) {
        edits.push(AccountEdit::Grants(name.clone(), edit));
    }
    edits
}

/// The roles that are deleted and then created under the same name. The provider takes a role out
/// of its profiles to delete it, and a profile that the plan does not fill again stays empty.
fn roles_made_anew(plan: &Plan) -> Vec<RoleName> {
    let mut deleted = BTreeSet::new();
    let mut created = BTreeSet::new();
    for role in plan.of_type(ResourceType::Role) {
        if role.does(Action::Delete) {
            deleted.extend(role.old_text("/name").map(RoleName::new));
        }
        if role.does(Action::Create) {
            created.extend(role.new_text("/name").map(RoleName::new));
        }
    }
    deleted.intersection(&created).cloned().collect()
}

/// The provider touches a profile's role only if the name differs.
fn write_profile(profile: &ResourceChange) -> Option<AccountEdit> {
    let name = ProfileName::new(profile.new_text("/name")?);
    let role = match profile.planned("/role") {
        Planned::Unknown => {
            return Some(AccountEdit::Profile(
                name,
                ProfileEdit::Unknown(profile.unknown("/role")),
            ));
        }
        _ if !profile.changes("/role") => return None,
        Planned::Known(role) => Some(RoleName::new(role)),
        Planned::Unset => None,
    };
    let edit = ProfileEdit::Put {
        path: profile.path().to_owned(),
        role,
        by: profile.address.clone(),
    };
    Some(AccountEdit::Profile(name, edit))
}
