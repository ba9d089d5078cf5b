//! How two versions of aws-auth differ in whom they let in. A row that only moves has not changed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{AwsAuth, FoldedArn, Mapping};

/// What became of the row that decides for one ARN. An account in `mapAccounts` counts as a row
/// that has its id for an ARN. The ledger stores it: add fields only with a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RowChange {
    Removed(Mapping),
    Changed { old: Mapping, new: Mapping },
    Added(Mapping),
}

impl RowChange {
    /// The row as it was or, if it is new, as it is.
    pub fn row(&self) -> &Mapping {
        match self {
            Self::Removed(row) | Self::Changed { old: row, .. } | Self::Added(row) => row,
        }
    }
}

impl AwsAuth {
    /// Whether it gives everyone whom the other maps the same identity.
    pub fn has_every_row_of(&self, other: &Self) -> bool {
        let changes = row_changes(other, self);
        changes
            .iter()
            .all(|change| matches!(change, RowChange::Added(_)))
    }
}

/// In the order of the ARNs.
pub fn row_changes(old: &AwsAuth, new: &AwsAuth) -> Vec<RowChange> {
    let mut new_rows = deciding_rows(new);
    let mut changes = Vec::new();
    for (arn, old) in deciding_rows(old) {
        match new_rows.remove(&arn) {
            None => changes.push(RowChange::Removed(old)),
            Some(new) if !new.same_identity(&old) => changes.push(RowChange::Changed { old, new }),
            Some(_) => {}
        }
    }
    changes.extend(new_rows.into_values().map(RowChange::Added));
    changes.sort_by_cached_key(|change| change.row().folded_arn());
    changes
}

fn deciding_rows(aws_auth: &AwsAuth) -> BTreeMap<FoldedArn, Mapping> {
    let of_principals = aws_auth.winners().map(|found| found.row.mapping.clone());
    let of_accounts = aws_auth.accounts().map(|id| Mapping {
        arn: id.clone(),
        ..Mapping::default()
    });
    of_principals
        .chain(of_accounts)
        .map(|row| (row.folded_arn(), row))
        .collect()
}
