//! Who could get into a cluster when the monitor last saw them do so, and which roles it used.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::known::Known;
use super::{KnownRole, RoleId};
use crate::core::coverage::{Past, Principal};

/// Reading more roles at every look would cost too much.
const MOST_ADMINISTRATORS_LOOKED_UP: usize = 20;

/// It is stored: add fields only with a default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct KnownAccess {
    /// Rises with every write. A write succeeds only if the stored revision is the one before.
    pub revision: u64,
    /// The start of the look that last changed it. An older look changes nothing.
    pub(super) looked: Timestamp,
    /// Whether a look has seen all the administrators, and they all fit here.
    pub(super) lists_administrators: bool,
    /// The cluster is in `CONFIG_MAP` mode, or has not finished leaving it.
    pub(super) creator_is_unlisted: bool,
    pub(super) administrators: Vec<Known<Principal>>,
    pub(super) nodes: Vec<Known<Principal>>,
    /// The access entries of everyone else.
    pub(super) entries: Vec<Known<Principal>>,
    pub(super) roles: Vec<Known<KnownRole>>,
}

impl KnownAccess {
    /// Forgets everything if it was of an earlier cluster of the same name.
    pub fn of_cluster_created(self, created: Option<Timestamp>) -> Self {
        if created.is_none_or(|created| created <= self.looked) {
            return self;
        }
        Self {
            revision: self.revision,
            ..Self::default()
        }
    }

    /// The administrators that the cluster has or, if it has none, the ones that it lost last.
    pub(super) fn last_administrators(&self) -> impl Iterator<Item = &Known<Principal>> {
        let latest = self.administrators.first().map(|first| first.lost);
        self.administrators
            .iter()
            .take_while(move |each| Some(each.lost) == latest)
    }

    /// Everyone that is remembered, each with the time of its loss if it has been lost.
    pub fn principals(&self) -> impl Iterator<Item = (&Principal, Option<Timestamp>)> {
        let lists = [&self.administrators, &self.nodes, &self.entries];
        lists
            .into_iter()
            .flatten()
            .map(|each| (&each.was, each.lost))
    }

    pub fn roles(&self) -> impl Iterator<Item = &KnownRole> {
        self.roles.iter().map(|known| &known.was)
    }

    /// The principals whose roles a fix may name although the cluster no longer does.
    pub fn arns_to_look_up(&self) -> impl Iterator<Item = &String> {
        let administrators = self.last_administrators().map(|each| &each.was.arn);
        let in_profiles = self.roles().filter(|role| !role.profiles.is_empty());
        administrators
            .take(MOST_ADMINISTRATORS_LOOKED_UP)
            .chain(in_profiles.map(|role| &role.arn))
    }

    /// What it adds to an audit, apart from the items that have to be read.
    pub fn past(&self) -> Past {
        let familiar = self.administrators.iter().map(|each| each.was.id());
        let mut profiles = BTreeMap::new();
        // The role that was seen last comes first in the list.
        for role in self.roles() {
            for profile in &role.profiles {
                profiles.entry(profile.clone()).or_insert(role.arn.clone());
            }
        }
        Past {
            administrators: self
                .last_administrators()
                .map(|each| each.was.clone())
                .collect(),
            creator_was_unlisted: self.creator_is_unlisted,
            nodes: self
                .nodes
                .iter()
                .map(|each| (each.was.id(), each.was.clone()))
                .collect(),
            profiles,
            familiar_administrators: self.lists_administrators.then(|| familiar.collect()),
            ..Past::default()
        }
    }

    /// Whether it names this definition.
    pub fn names(&self, id: &RoleId) -> bool {
        self.roles().any(|role| role.has_definition(id))
    }
}
