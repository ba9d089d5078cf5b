//! How to move a role that a stack exports, without a rollback.

use crate::core::commands::Command;
use crate::core::finding::Fix;
use crate::core::text::code;

/// `listings` list the importers of the role's exports.
pub fn move_in_order(logical_id: &str, listings: Vec<Command>) -> Fix {
    let advice = format!(
        "In this order: set `DeletionPolicy: Retain` on {} and keep its exports; give the pool a \
         role in its own stack; drop the old role and exports only when this command finds no \
         importer.",
        code(logical_id)
    );
    Fix::new(advice, listings)
}
