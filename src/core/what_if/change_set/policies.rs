//! Reads a change set's managed and inline policies, which name the roles that they are for.

use std::collections::BTreeSet;

use serde_json::Value;

use super::kind::Kind;
use super::resource::{Fate, Resource};
use super::tree::Side;
use super::unknown::{is_known, known_text};
use crate::core::model::{Failure, PolicyDocument, RoleName};
use crate::core::what_if::edits::{AccountEdit, GrantsEdit, PolicyEdit};

const DOCUMENT: &str = "PolicyDocument";

/// A policy, unless it is unknown what one of its statements allows or denies.
///
/// Resources and conditions may stay unknown, as they get the benefit of the doubt anyway.
/// `is_clear` can ask more of each statement.
pub fn document(value: &Value, is_clear: fn(&Value) -> bool) -> Option<PolicyDocument> {
    if let Value::String(text) = value {
        return document(
            &serde_json::from_str::<Value>(text)
                .ok()
                .filter(Value::is_object)?,
            is_clear,
        );
    }
    let statements = match &value["Statement"] {
        Value::Array(statements) => statements.as_slice(),
        statement => std::slice::from_ref(statement),
    };
    let are_clear = statements.iter().all(|statement| {
        statement.is_object()
            && ["Effect", "Action", "NotAction"]
                .iter()
                .all(|key| is_known(&statement[key]))
            && is_clear(statement)
    });
    are_clear.then(|| PolicyDocument::parse(&value.to_string()))
}

/// The texts of a list, or the one text. `None` if any is unknown.
pub fn known_texts(value: &Value) -> Option<BTreeSet<String>> {
    let items = match value {
        Value::Null => &[],
        Value::Array(items) => items.as_slice(),
        single => std::slice::from_ref(single),
    };
    items
        .iter()
        .map(|item| known_text(item).map(str::to_owned))
        .collect()
}

/// `AWS::IAM::RolePolicy` is for one role, and the other types for a list.
fn roles_property(policy: &Resource) -> &'static str {
    match policy.resource_type {
        "AWS::IAM::RolePolicy" => "RoleName",
        _ => "Roles",
    }
}

fn roles(policy: &Resource, side: Side) -> Result<BTreeSet<String>, Failure> {
    let property = roles_property(policy);
    known_texts(&policy.property(side, property)).ok_or_else(|| policy.unknown(property))
}

/// The ARN of a managed policy, or the name of an inline one.
fn name_of(policy: &Resource, side: Side) -> Result<String, Failure> {
    match policy.kind {
        Kind::ManagedPolicy => policy
            .id(side)
            .ok_or_else(|| policy.unknown("ManagedPolicyName")),
        _ => {
            let name = policy.property(side, "PolicyName");
            known_text(&name)
                .map(str::to_owned)
                .ok_or_else(|| policy.unknown("PolicyName"))
        }
    }
}

pub fn write(policy: &Resource) -> Result<Vec<AccountEdit>, Failure> {
    let is_changed = [DOCUMENT, "PolicyName", roles_property(policy)]
        .iter()
        .any(|name| policy.differs(name));
    if !policy.is_created() && !is_changed {
        return Ok(Vec::new());
    }
    let name = name_of(policy, Side::New)?;
    let document = document(&policy.property(Side::New, DOCUMENT), |_| true);
    let mut edits = if policy.fate() == Fate::Modified {
        revoke(policy)?
    } else {
        Vec::new()
    };
    for role in roles(policy, Side::New)? {
        let edit = match (policy.kind, &document) {
            (Kind::ManagedPolicy, _) => GrantsEdit::Attach { arn: name.clone() },
            (_, Some(document)) => GrantsEdit::PutInline {
                name: name.clone(),
                document: document.clone(),
            },
            (_, None) => GrantsEdit::Unknown(policy.unknown(DOCUMENT)),
        };
        edits.push(AccountEdit::Grants(RoleName::new(role), edit));
    }
    if policy.kind == Kind::ManagedPolicy {
        let edit = document.map_or_else(
            || PolicyEdit::Unknown(policy.unknown(DOCUMENT)),
            PolicyEdit::Put,
        );
        edits.push(AccountEdit::Policy { arn: name, edit });
    }
    Ok(edits)
}

/// Takes the policy from the roles that it was for.
pub fn revoke(policy: &Resource) -> Result<Vec<AccountEdit>, Failure> {
    let mut edits = Vec::new();
    for role in roles(policy, Side::Old)? {
        let name = name_of(policy, Side::Old)?;
        let edit = match policy.kind {
            Kind::ManagedPolicy => GrantsEdit::Detach { arn: name },
            _ => GrantsEdit::DeleteInline { name },
        };
        edits.push(AccountEdit::Grants(RoleName::new(role), edit));
    }
    Ok(edits)
}
