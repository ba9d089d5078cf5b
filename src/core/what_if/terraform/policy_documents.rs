//! Writes out the policy of an `aws_iam_policy_document` that Terraform reads only at apply.
//!
//! One unknown resource ARN defers the whole document. The plan still shows its statements, and
//! their effects and actions are nearly all that the rules ask about.

use serde_json::{Map, Value, json};

use super::Plan;
use super::configuration::references_in;
use super::links::expand;
use super::resource_change::ResourceChange;
use super::resource_type::ResourceType;

/// Like any resource that is no ARN and any condition, it gets the benefit of the doubt.
const UNKNOWN: &str = "(known after apply)";
/// The attributes that merge other documents in.
const MERGED: [&str; 4] = [
    "/source_policy_documents",
    "/override_policy_documents",
    "/source_json",
    "/override_json",
];

/// Fills in the resource's policy, if it is nothing but such a document.
pub fn settle(plan: &Plan, resource: &mut ResourceChange) {
    let pointer = match resource.kind {
        ResourceType::Role => "/assume_role_policy",
        ResourceType::ManagedPolicy | ResourceType::InlinePolicy => "/policy",
        _ => return,
    };
    if resource.is_unknown(pointer)
        && let Some(policy) = document_of(plan, resource, pointer).and_then(policy_in)
    {
        resource.settle(pointer, policy.to_string().into());
    }
}

fn document_of<'a>(
    plan: &'a Plan,
    resource: &ResourceChange,
    pointer: &str,
) -> Option<&'a ResourceChange> {
    let block = plan
        .configuration
        .block(&resource.module, &resource.block)?;
    let references = references_in(block.expression_at(pointer)?);
    let [reference] = references.as_slice() else {
        return None;
    };
    let document = reference
        .strip_suffix(".json")
        .or(reference.strip_suffix(".minified_json"))?;
    let address = format!("{}.{document}", resource.module);
    plan.policy_documents.get(address.trim_start_matches('.'))
}

fn policy_in(document: &ResourceChange) -> Option<Value> {
    let merges_another = |pointer: &&str| {
        document.is_unknown(pointer)
            || document.new_text(pointer).is_some()
            || document
                .new_list(pointer)
                .is_some_and(|documents| !documents.is_empty())
    };
    if MERGED.iter().any(merges_another) || document.is_unknown("/statement") {
        return None;
    }
    let blocks = expand(document, "/statement/*").into_iter();
    let statements: Option<Vec<Value>> =
        blocks.map(|block| statement_at(document, &block)).collect();
    Some(json!({"Version": "2012-10-17", "Statement": statements?}))
}

fn statement_at(document: &ResourceChange, block: &str) -> Option<Value> {
    let at = |attribute: &str| format!("{block}/{attribute}");
    let must_be_known = [
        "effect",
        "actions",
        "not_actions",
        "not_resources",
        "not_principals",
    ];
    if must_be_known
        .iter()
        .any(|attribute| has_unknown_part(document, &at(attribute)))
        || document
            .new_list(&at("not_principals"))
            .is_some_and(|blocks| !blocks.is_empty())
    {
        return None;
    }
    let mut statement = Map::new();
    statement.insert(
        "Effect".to_owned(),
        document.new_text(&at("effect")).unwrap_or("Allow").into(),
    );
    for (key, attribute) in [
        ("Action", "actions"),
        ("NotAction", "not_actions"),
        ("Resource", "resources"),
        ("NotResource", "not_resources"),
    ] {
        let texts = texts_at(document, &at(attribute));
        if !texts.is_empty() {
            statement.insert(key.to_owned(), texts.into());
        }
    }
    let mut statement = Value::Object(statement);

    let principals = expand(document, &at("principals/*"));
    let is_of_trust = !principals.is_empty() || document.is_unknown(&at("principals"));
    // Who may assume a role can hang on any principal and any condition.
    if is_of_trust
        && ["principals", "condition"]
            .iter()
            .any(|name| has_unknown_part(document, &at(name)))
    {
        return None;
    }
    for principal in principals {
        let kind = document.new_text(&format!("{principal}/type"))?;
        let kind = if kind == "*" { "AWS" } else { kind };
        let listed = &mut statement["Principal"][kind];
        let mut identifiers = listed.as_array().cloned().unwrap_or_default();
        identifiers.extend(texts_at(document, &format!("{principal}/identifiers")));
        *listed = identifiers.into();
    }
    if document.is_unknown(&at("condition")) {
        statement["Condition"][UNKNOWN][UNKNOWN] = UNKNOWN.into();
    }
    for condition in expand(document, &at("condition/*")) {
        let text = |name: &str| {
            document
                .new_text(&format!("{condition}/{name}"))
                .unwrap_or(UNKNOWN)
        };
        statement["Condition"][text("test")][text("variable")] =
            texts_at(document, &format!("{condition}/values")).into();
    }
    Some(statement)
}

fn texts_at(document: &ResourceChange, pointer: &str) -> Vec<Value> {
    if document.is_unknown(pointer) {
        return vec![UNKNOWN.into()];
    }
    let items = document.new_list(pointer).into_iter().flatten();
    items
        .map(|item| item.as_str().unwrap_or(UNKNOWN).into())
        .collect()
}

fn has_unknown_part(document: &ResourceChange, pointer: &str) -> bool {
    let marks = document.after_unknown.pointer(pointer);
    document.is_unknown(pointer) || marks.is_some_and(has_a_mark)
}

fn has_a_mark(marks: &Value) -> bool {
    match marks {
        Value::Array(items) => items.iter().any(has_a_mark),
        Value::Object(attributes) => attributes.values().any(has_a_mark),
        mark => *mark == true,
    }
}
