//! The marks that stand in a text for a part that cannot be worked out.
//!
//! A mark is the same wherever the same value is meant. So a property that has one can still be
//! compared with itself before the change, and the rest of a policy or a manifest can still be read.

use serde_json::Value;

use crate::core::text::digest;

const MARK: &str = "{{unknown:";
const SECRET_MARK: &str = "{{unknown:secret:";
/// What CloudFormation shows for a `NoEcho` parameter.
const MASK: &str = "****";
/// How CloudFormation's own placeholders and its references to stored secrets begin.
const PLACEHOLDERS: [&str; 3] = ["{{changeSet:", "{{IntrinsicFunction:", "{{resolve:"];

/// `identity` tells the value apart from others.
pub fn unknown(identity: &[&str]) -> Value {
    format!("{MARK}{}}}}}", digest(identity)).into()
}

/// For a value that is fixed, and that the auditor may not see.
pub fn secret(identity: &[&str]) -> Value {
    format!("{SECRET_MARK}{}}}}}", digest(identity)).into()
}

pub fn is_secret(text: &str) -> bool {
    text.contains(SECRET_MARK) || text.contains("{{resolve:")
}

pub fn is_known_text(text: &str) -> bool {
    !text.contains(MARK)
        && !text.contains(MASK)
        && !PLACEHOLDERS.iter().any(|start| text.contains(start))
}

/// Whether no part of it is unknown, or is a function that was left unresolved.
pub fn is_known(value: &Value) -> bool {
    match value {
        Value::String(text) => is_known_text(text),
        Value::Array(items) => items.iter().all(is_known),
        Value::Object(entries) => entries
            .iter()
            .all(|(key, value)| key != "Ref" && !key.starts_with("Fn::") && is_known(value)),
        _ => true,
    }
}

/// The text, if it is one and is known in full.
pub fn known_text(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| is_known_text(text))
}
