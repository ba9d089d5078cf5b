//! What the monitor knows of each cluster: the index that routes events, and what the watch compares with.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::core::model::{Instance, RoleName};
use crate::core::text::digest;

/// Caps that keep a record far below DynamoDB's 400 KB. Past them, the cluster counts as using everything.
const MOST_USES: usize = 8000;
const MOST_NODE_ROLES: usize = 1000;
const MOST_KARPENTER: usize = 100;
const MOST_STACKS: usize = 100;

/// A stored format: add fields only with a default. With no `cluster` it marks a region as indexed, and with no
/// `region` either it marks the last sweep of an account.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Known {
    pub account: String,
    pub region: String,
    pub cluster: String,
    pub looked: Timestamp,
    /// Of an account: the regions that its last sweep covered.
    pub regions: Vec<String>,
    /// A digest of aws-auth, or how reading it failed. `None` when there is none to watch.
    pub aws_auth: Option<String>,
    /// Its endpoint has answered at some time, if only with a refusal.
    pub answered: bool,
    /// Its aws-auth, or of a region its list of clusters, has been read at some time.
    pub read_before: bool,
    pub troubled: bool,
    /// In lower case.
    pub node_roles: BTreeSet<RoleName>,
    pub uses: BTreeSet<String>,
    pub uses_everything: bool,
    /// The region and name of each stack that its findings name.
    pub stacks: BTreeSet<(String, String)>,
    /// One instance for each Karpenter pool and profile, and when it was last seen.
    pub karpenter: Vec<(Instance, Timestamp)>,
}

/// Something that a cluster's verdicts depend on.
#[derive(Debug, Clone, Copy)]
pub enum Use<'a> {
    Role(&'a str),
    Profile(&'a str),
    Policy(&'a str),
    Group(&'a str),
    Stack(&'a str),
}

impl Use<'_> {
    pub fn key(self) -> String {
        let (kind, name) = match self {
            Self::Role(name) => ("role", name),
            Self::Profile(name) => ("profile", name),
            Self::Policy(arn) => ("policy", arn),
            Self::Group(name) => ("group", name),
            Self::Stack(name) => ("stack", name),
        };
        digest(&[kind, &name.to_ascii_lowercase()])
    }
}

impl Known {
    pub fn new(account: &str, region: &str, cluster: &str) -> Self {
        Self {
            account: account.to_owned(),
            region: region.to_owned(),
            cluster: cluster.to_owned(),
            ..Self::default()
        }
    }

    pub fn is_cluster(&self) -> bool {
        !self.cluster.is_empty()
    }

    pub fn depends_on(&self, what: Use) -> bool {
        self.uses_everything || self.uses.contains(&what.key())
    }

    pub fn bound(&mut self) {
        self.uses_everything = self.uses.len() > MOST_USES;
        if self.uses_everything {
            self.uses.clear();
        }
        self.node_roles = std::mem::take(&mut self.node_roles)
            .into_iter()
            .take(MOST_NODE_ROLES)
            .collect();
        self.karpenter.truncate(MOST_KARPENTER);
        self.stacks = std::mem::take(&mut self.stacks)
            .into_iter()
            .take(MOST_STACKS)
            .collect();
    }
}
