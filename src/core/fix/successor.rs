//! The fix for the mappings of an IAM Identity Center role that has come back under a new suffix.

use super::planned_entry::PlannedEntry;
use super::{aws_auth, leftovers};
use crate::core::aws_auth::{Mapping, RowRef};
use crate::core::coverage::{ClusterView, Principal};
use crate::core::finding::Fix;
use crate::core::model::{Role, RoleName, without_path};
use crate::core::text::code;

/// Gives the successor the identity that the deleted role had, and then removes that role's rows
/// and entries. `None` if it had none to give.
pub fn map(
    cluster: &ClusterView,
    deleted: &Principal,
    successor: &Role,
    rows: &[RowRef],
    entries: &[&str],
) -> Option<Fix> {
    let name = code(&successor.name);
    let reads_entries = cluster.mode()?.reads_entries();
    // Changing a row takes an administrator, and an entry does not.
    let stays_a_row = !deleted.has_entry() && (!reads_entries || cluster.has_administrator());
    if stays_a_row {
        let row = Mapping {
            arn: without_path(&successor.arn),
            ..deleted.as_row()
        };
        let mut advice = format!("Put {name} in the row.");
        if !cluster.has_administrator() {
            advice += " No other administrator is listed, so that may take the credentials of the \
                       cluster's creator.";
        }
        let change = aws_auth::replace_rows(Some(cluster), &advice, rows, Some(&row));
        let role = RoleName::in_arn(&deleted.arn);
        return Some(change.followed_by(leftovers::remove(cluster, &role, &[], entries)));
    }
    let heir = Principal {
        arn: successor.arn.clone(),
        ..deleted.clone()
    };
    let entry = PlannedEntry::like(cluster, &heir).ok()?;
    let create = Fix::new(
        format!("Give {name} an access entry with the old role's rights."),
        entry.commands(cluster),
    );
    let role = RoleName::in_arn(&deleted.arn);
    Some(create.followed_by(leftovers::remove(cluster, &role, rows, entries)))
}
