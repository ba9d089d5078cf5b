//! How the ledger groups findings.

use serde::{Deserialize, Serialize};

use crate::core::finding::Finding;
use crate::core::model::{ClusterId, OwnedClusterId};

/// A cluster, or an account for the findings that belong to no cluster.
///
/// The findings of one place are stored, claimed and announced together.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub account: String,
    cluster: Option<OwnedClusterId>,
}

impl Place {
    /// The place that a finding belongs to.
    pub fn of(finding: &Finding) -> Self {
        let account = finding.account.as_deref().unwrap_or_default();
        match finding.cluster_id() {
            Some(cluster) => Self::of_cluster(account, cluster),
            None => Self::of_account(account),
        }
    }

    pub fn of_account(account: &str) -> Self {
        Self {
            account: account.to_owned(),
            cluster: None,
        }
    }

    pub fn of_cluster(account: &str, cluster: ClusterId) -> Self {
        Self {
            account: account.to_owned(),
            cluster: Some(OwnedClusterId::new(cluster.region, cluster.name)),
        }
    }

    pub fn cluster_id(&self) -> Option<ClusterId<'_>> {
        self.cluster.as_ref().map(OwnedClusterId::id)
    }
}

/// A part of a place that one look can cover completely.
///
/// A cluster's place has one area, its region. An account's place has several, because a sweep
/// looks at each region separately. An area is stored as the name of its region, or as an empty
/// string.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Area {
    /// The findings that belong to no region, such as those about a role's name.
    Global,
    Region(String),
}

impl Area {
    pub fn of(finding: &Finding) -> Self {
        match &finding.region {
            Some(region) => Self::Region(region.clone()),
            None => Self::Global,
        }
    }
}

impl From<String> for Area {
    fn from(stored: String) -> Self {
        if stored.is_empty() {
            Self::Global
        } else {
            Self::Region(stored)
        }
    }
}

impl From<Area> for String {
    fn from(area: Area) -> Self {
        match area {
            Area::Global => String::new(),
            Area::Region(region) => region,
        }
    }
}
