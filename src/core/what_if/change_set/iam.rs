//! Reads a change set's roles and instance profiles.

use std::collections::BTreeMap;

use serde_json::Value;

use super::policies::{document, known_texts};
use super::resource::{Fate, Resource};
use super::tree::Side;
use super::unknown::{is_known, known_text};
use crate::core::model::{
    Failure, PolicyDocument, ProfileName, RoleName, Stall, StallCause, role_arn,
};
use crate::core::what_if::edits::{AccountEdit, GrantsEdit, ProfileEdit, RoleEdit};

const TRUST: &str = "AssumeRolePolicyDocument";
const BOUNDARY: &str = "PermissionsBoundary";
const MANAGED: &str = "ManagedPolicyArns";
const INLINE: &str = "Policies";

pub fn write_role(role: &Resource) -> Result<Vec<AccountEdit>, Failure> {
    let name = RoleName::new(role.id(Side::New).ok_or_else(|| role.unknown("RoleName"))?);
    let is_set = |property| role.is_created() || role.differs(property);
    let mut edits = collision(role, &name);
    let mut of_role = Vec::new();
    if role.is_created() {
        let set = role.scope.tree.set;
        // Whatever names a role of unknown path by its ARN is unknown itself.
        let arn = role
            .arn(Side::New)
            .unwrap_or_else(|| role_arn(&set.partition, &set.account, &name));
        of_role.push(RoleEdit::Create {
            arn,
            by: role.label(),
        });
    }
    if is_set(TRUST) {
        of_role.push(match trust(&role.property(Side::New, TRUST)) {
            Some(trust) => RoleEdit::SetTrust(trust),
            None => RoleEdit::Unknown(role.unknown(TRUST)),
        });
    }
    let boundary = role.property(Side::New, BOUNDARY);
    let boundary_arn = known_text(&boundary)
        .filter(|arn| !arn.is_empty())
        .map(str::to_owned);
    if is_set(BOUNDARY) {
        edits.extend(boundary_arn.clone().map(AccountEdit::require_policy));
        of_role.push(if is_known(&boundary) {
            RoleEdit::SetBoundary(boundary_arn)
        } else {
            RoleEdit::Unknown(role.unknown(BOUNDARY))
        });
    }
    edits.extend(
        of_role
            .into_iter()
            .map(|edit| AccountEdit::Role(name.clone(), edit)),
    );

    let mut grants = Vec::new();
    if is_set(MANAGED) {
        grants.extend(
            managed_grants(role)
                .unwrap_or_else(|| vec![GrantsEdit::Unknown(role.unknown(MANAGED))]),
        );
    }
    if is_set(INLINE) {
        grants.extend(
            inline_grants(role).unwrap_or_else(|| vec![GrantsEdit::Unknown(role.unknown(INLINE))]),
        );
    }
    for edit in grants {
        if let GrantsEdit::Attach { arn } = &edit {
            edits.push(AccountEdit::require_policy(arn.clone()));
        }
        edits.push(AccountEdit::Grants(name.clone(), edit));
    }
    Ok(edits)
}

/// The stall, if the resource is to be replaced under its own name.
pub fn collision(resource: &Resource, name: &str) -> Vec<AccountEdit> {
    if resource.fate() != Fate::Collides {
        return Vec::new();
    }
    let cause = StallCause::ReplacedUnderOwnName(name.to_owned());
    vec![AccountEdit::Stall(Stall::new(&resource.label(), cause))]
}

/// `None` if a part is unknown that decides whether a service or a pod may assume the role.
fn trust(value: &Value) -> Option<PolicyDocument> {
    document(value, |statement| {
        let principal = &statement["Principal"];
        let is_for_pods = principal.get("Federated").is_some();
        let mut on_source = statement["Condition"].as_object().into_iter().flatten();
        (principal.is_object() || is_known(principal))
            && is_known(&principal["Service"])
            && (!is_for_pods || is_known(statement))
            && on_source.all(|(_, tests)| is_known(&tests["aws:SourceArn"]))
    })
}

/// What the template gave the role before. A new role has nothing.
fn old_property(role: &Resource, property: &str) -> Value {
    if role.is_created() {
        Value::Null
    } else {
        role.property(Side::Old, property)
    }
}

/// CloudFormation leaves alone the policies that its template never named.
fn managed_grants(role: &Resource) -> Option<Vec<GrantsEdit>> {
    let old = known_texts(&old_property(role, MANAGED))?;
    let new = known_texts(&role.property(Side::New, MANAGED))?;
    let detached = old
        .difference(&new)
        .map(|arn| GrantsEdit::Detach { arn: arn.clone() });
    let attached = new
        .difference(&old)
        .map(|arn| GrantsEdit::Attach { arn: arn.clone() });
    Some(detached.chain(attached).collect())
}

fn inline_grants(role: &Resource) -> Option<Vec<GrantsEdit>> {
    let old = by_name(&old_property(role, INLINE))?;
    let new = by_name(&role.property(Side::New, INLINE))?;
    let mut edits = Vec::new();
    for name in old.keys().filter(|&name| !new.contains_key(name)) {
        edits.push(GrantsEdit::DeleteInline { name: name.clone() });
    }
    for (name, value) in new {
        let document = document(&value, |_| true)?;
        edits.push(GrantsEdit::PutInline { name, document });
    }
    Some(edits)
}

fn by_name(policies: &Value) -> Option<BTreeMap<String, Value>> {
    if policies.is_null() {
        return Some(BTreeMap::new());
    }
    let named = policies.as_array()?.iter().map(|policy| {
        let name = known_text(&policy["PolicyName"])?;
        Some((name.to_owned(), policy["PolicyDocument"].clone()))
    });
    named.collect()
}

pub fn write_profile(profile: &Resource) -> Result<Vec<AccountEdit>, Failure> {
    let name = profile
        .id(Side::New)
        .ok_or_else(|| profile.unknown("InstanceProfileName"))?;
    let mut edits = collision(profile, &name);
    if profile.is_created() || profile.differs("Roles") {
        let edit = match known_texts(&profile.property(Side::New, "Roles")) {
            Some(roles) => ProfileEdit::Put {
                path: profile.path(Side::New).unwrap_or_else(|| "/".to_owned()),
                role: roles.first().map(RoleName::new),
                by: profile.label(),
            },
            None => ProfileEdit::Unknown(profile.unknown("Roles")),
        };
        edits.push(AccountEdit::Profile(ProfileName::new(name), edit));
    }
    Ok(edits)
}
