//! Reads the aws-auth ConfigMap as aws-iam-authenticator 0.7 does, keeping where each thing was
//! written.
//!
//! The authenticator turns each value into JSON and decodes that leniently: a syntax error loses
//! the whole key, a value of the wrong type is blanked, and a row without an ARN is dropped. None
//! of it is reported to anyone.
//!
//! An [`AwsAuth`] has a [`Section`] for each key of the ConfigMap, and a section has rows. Each row
//! holds one [`Mapping`] from an IAM ARN to a Kubernetes identity.

mod decode;
mod diff;
pub mod edit;
mod go_yaml;
mod keys;
pub mod manifest;
mod mapping;
mod placeholders;
mod row;
mod section;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use crate::core::model::{Arn, ConfigMap, is_account_id};
use edit::{Change, Edit, Verifier};

pub use diff::{RowChange, row_changes};
pub use go_yaml::SyntaxError;
pub use keys::{MAP_ACCOUNTS, MAP_ROLES, MAP_USERS, is_mapping_key};
pub use mapping::{EVERYONE_GROUP, FoldedArn, MASTERS_GROUP, Mapping, NODES_GROUP};
pub use placeholders::{Placeholders, has_placeholder};
pub use row::{Row, RowRef};
pub use section::{Section, SilentLoss};

/// Kubernetes stores no larger ConfigMap.
pub const MAX_BYTES: usize = 1 << 20;

/// One aws-auth ConfigMap, as the authenticator understands it.
#[derive(Debug, Default)]
pub struct AwsAuth {
    /// By their key in the ConfigMap's data.
    pub sections: BTreeMap<String, Section>,
    /// Field managers that will write it again.
    pub managers: Vec<String>,
    /// Only a manifest given to `check` can have them allowed.
    pub placeholders: Placeholders,
    verifier: Verifier,
}

impl AwsAuth {
    pub fn parse(map: &ConfigMap) -> Self {
        let mut sections = BTreeMap::new();
        for (key, text) in &map.data {
            sections.insert(key.clone(), Section::parse(key, text));
        }
        Self {
            sections,
            managers: map.managers.clone(),
            placeholders: Placeholders::Literal,
            verifier: Verifier::default(),
        }
    }

    /// The rows of one key, with those that the authenticator drops.
    pub fn rows<'a>(&'a self, key: &str) -> impl Iterator<Item = RowRef<'a>> + use<'a> {
        self.sections
            .get(key)
            .into_iter()
            .flat_map(Section::row_refs)
    }

    /// The rows that the authenticator keeps, in `mapRoles` and then in `mapUsers`.
    pub fn live_rows(&self) -> impl Iterator<Item = RowRef<'_>> {
        self.rows(MAP_ROLES)
            .chain(self.rows(MAP_USERS))
            .filter(|found| found.row.live)
    }

    /// The row that decides for a caller with this ARN, which has no path.
    pub fn winner(&self, arn: &str) -> Option<RowRef<'_>> {
        let arn = FoldedArn::new(arn);
        // A role also works under `mapUsers`, but `mapRoles` is asked first.
        [MAP_ROLES, MAP_USERS]
            .into_iter()
            .find_map(|key| self.sections.get(key)?.winner(&arn))
    }

    /// For each ARN, the row that decides, in the order of the rows.
    pub fn winners(&self) -> impl Iterator<Item = RowRef<'_>> {
        self.live_rows().filter(|found| {
            self.winner(&found.row.mapping.arn)
                .is_some_and(|winner| std::ptr::eq(winner.row, found.row))
        })
    }

    /// The ids in `mapAccounts` that an account can have.
    pub fn accounts(&self) -> impl Iterator<Item = &String> {
        let section = self.sections.get(MAP_ACCOUNTS);
        let ids = section.into_iter().flat_map(|section| &section.accounts);
        ids.filter(|id| is_account_id(id))
    }

    /// Whether `mapAccounts` lets the caller in, with no groups.
    pub fn admits_account_of(&self, arn: &str) -> bool {
        let Some(section) = self.sections.get(MAP_ACCOUNTS) else {
            return false;
        };
        Arn::parse(arn).is_some_and(|arn| section.accounts.contains(arn.account))
    }

    /// An edit that puts a row at the top of `mapRoles`, if there is a safe one.
    ///
    /// Several of these can be applied in any order.
    pub fn add_row(&self, mapping: &Mapping) -> Option<Edit> {
        let empty = Section::parse(MAP_ROLES, "");
        let section = self.sections.get(MAP_ROLES).unwrap_or(&empty);
        edit::add_row(section, mapping, &self.verifier)
    }

    /// The text of `mapRoles` with these rows at its top, if they can be added safely.
    pub fn roles_with(&self, mappings: &[&Mapping]) -> Option<String> {
        let empty = Section::parse(MAP_ROLES, "");
        let section = self.sections.get(MAP_ROLES).unwrap_or(&empty);
        edit::with_rows(section, mappings, &self.verifier)
    }

    /// An edit that replaces each of the rows with `mapping` or, without one, removes them.
    ///
    /// The rows must be in one key. `None` if there is no safe edit.
    pub fn replace_rows(&self, rows: &[RowRef], mapping: Option<&Mapping>) -> Option<Edit> {
        self.change_rows(&Change::for_each(rows, mapping))
    }

    /// An edit that makes changes to rows of one key. `None` if there is no safe edit.
    pub fn change_rows(&self, changes: &[Change]) -> Option<Edit> {
        edit::change_rows(changes, &self.verifier)
    }
}
