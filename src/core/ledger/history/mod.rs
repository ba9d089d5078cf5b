//! What the monitor remembers of a cluster so that it can be put back: the versions of its
//! aws-auth, who could get in, and what its roles were.
//!
//! A look reads the two short lists, [`Versions`] and [`KnownAccess`]. The text of each version and
//! the definition of each role are items of their own, which are read only when they are needed.
//!
//! The versions are written before a look's news is announced, so that `restore` works as soon as
//! the alert arrives. The rest is written after, so that a crash cannot lose a new administrator.

mod goal;
mod known;
mod known_access;
mod known_roles;
mod last_edit;
mod learn;
mod record;
#[cfg(test)]
mod tests;
mod text;
mod versions;

pub use goal::{goal, with_rows_added_in};
pub use known_access::KnownAccess;
pub use known_roles::{KnownRole, RoleId};
pub use last_edit::{Differences, LastEdit, Rows};
pub use record::{VersionStore, record};
pub use text::VersionText;
pub use versions::{Harm, Sighting, TextId, Version, Versions};

use crate::core::model::Cluster;

/// The two lists of one cluster.
#[derive(Debug, Clone, Default)]
pub struct History {
    pub versions: Versions,
    pub access: KnownAccess,
}

impl History {
    /// What is left of it once any earlier cluster of the same name is forgotten.
    pub fn of(self, cluster: Option<&Cluster>) -> Self {
        let created = cluster.and_then(|cluster| cluster.created);
        Self {
            versions: self.versions.of_cluster_created(created),
            access: self.access.of_cluster_created(created),
        }
    }
}
