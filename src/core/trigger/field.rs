//! Reads single fields of an event.
//!
//! Real events lack fields that their schemas promise, so a field that is missing or of another
//! type is never an error.

use jiff::Timestamp;
use serde_json::Value;

use crate::core::text::shorten;

/// Text from an event ends up in the ledger and in alerts, so it is cut to this length.
pub(super) const MOST_CHARACTERS: usize = 2048;

/// An empty string counts as missing.
pub(super) fn text(field: &Value) -> Option<String> {
    let text = field.as_str()?;
    if text.is_empty() {
        return None;
    }
    Some(shorten(text, MOST_CHARACTERS))
}

pub(super) fn time(field: &Value) -> Option<Timestamp> {
    field.as_str()?.parse().ok()
}

pub(super) fn items(field: &Value) -> &[Value] {
    field.as_array().map(Vec::as_slice).unwrap_or_default()
}
