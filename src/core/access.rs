//! The answer of `access`: who can get into each cluster, and how far each is from `API` mode.
//!
//! Its JSON is public: add fields, and never rename one.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::core::audit::{Hindrance, MappedBy};
use crate::core::coverage::{
    ChainCheck, ClusterView, Coverage, Gap, Hides, Memory, Principal, PrincipalKind, Standing,
};
use crate::core::model::{AccessPolicy, AuthMode, Snapshot};

const VERSION: u32 = 1;

#[derive(Debug, Serialize)]
pub struct Overview {
    version: u32,
    pub clusters: Vec<ClusterAccess>,
    /// What could not be read, and so may hide a cluster or a principal.
    pub unread: Vec<UnreadPart>,
    /// What was looked at, in words that follow "in".
    #[serde(skip)]
    pub extent: String,
}

#[derive(Debug, Serialize)]
pub struct ClusterAccess {
    pub account: String,
    pub region: String,
    pub cluster: String,
    pub mode: AuthMode,
    /// The rows that let someone in, counting each account of `mapAccounts`. `None` if unknown.
    pub rows_without_entry: Option<usize>,
    /// Administrators first, then other people, nodes and services.
    pub principals: Vec<ListedPrincipal>,
    /// The accounts that `mapAccounts` lets in whole.
    pub accounts: BTreeSet<String>,
}

#[derive(Debug, Serialize)]
pub struct ListedPrincipal {
    pub arn: String,
    pub kind: PrincipalKind,
    pub via: MappedBy,
    pub username: Option<String>,
    pub groups: Vec<String>,
    pub policies: Vec<AccessPolicy>,
    pub administrator: bool,
    /// `None` if its role could not be read.
    pub exists: Option<bool>,
    /// Its access entry was made for an earlier role of the same name, and admits nobody.
    pub stale: bool,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct UnreadPart {
    pub account: String,
    pub region: Option<String>,
    pub cluster: Option<String>,
    pub why: String,
    pub remedy: String,
}

impl Overview {
    pub fn of(snapshot: &Snapshot) -> Self {
        let mut clusters = Vec::new();
        let mut unread = BTreeSet::new();
        for account in &snapshot.accounts {
            let coverage = Coverage::new(account, Memory::NONE);
            for cluster in coverage.clusters() {
                clusters.extend(ClusterAccess::of(cluster));
                unread.extend(unread_entries(cluster));
            }
            let gaps = coverage.gaps().iter();
            unread.extend(
                gaps.filter(|gap| hides_access(gap, &coverage))
                    .map(|gap| UnreadPart::of_gap(gap, &coverage)),
            );
        }
        Self {
            version: VERSION,
            clusters,
            unread: unread.into_iter().collect(),
            extent: snapshot.extent(),
        }
    }
}

impl ClusterAccess {
    /// `None` for a cluster that is not in EKS.
    fn of(cluster: &ClusterView) -> Option<Self> {
        let mode = cluster.mode()?;
        let access = cluster.access();
        let mut principals: Vec<ListedPrincipal> =
            access.principals().map(ListedPrincipal::from).collect();
        principals.sort_by_key(|each| (!each.administrator, each.kind));
        Some(Self {
            account: cluster.account().number.to_owned(),
            region: cluster.id().region.to_owned(),
            cluster: cluster.id().name.to_owned(),
            mode,
            rows_without_entry: rows_without_entry(cluster, mode),
            principals,
            accounts: access.accounts.clone(),
        })
    }
}

fn rows_without_entry(cluster: &ClusterView, mode: AuthMode) -> Option<usize> {
    if !mode.reads_aws_auth() {
        return Some(0);
    }
    cluster.aws_auth()?;
    let access = cluster.access();
    let mut rows = access.accounts.len();
    for found in cluster.matchable_rows() {
        let principal = access.principal(&found.row.mapping.arn)?;
        if !principal.has_entry() && principal.may_get_in() {
            rows += 1;
        }
    }
    Some(rows)
}

impl From<&Principal> for ListedPrincipal {
    fn from(principal: &Principal) -> Self {
        Self {
            arn: principal.arn.clone(),
            kind: principal.kind,
            via: if principal.has_entry() {
                MappedBy::AccessEntry
            } else {
                MappedBy::AwsAuth
            },
            username: principal.username.clone(),
            groups: principal.groups.clone(),
            policies: principal.policies.clone(),
            administrator: principal.is_administrator(),
            exists: match principal.standing {
                Standing::RoleIsUnread => None,
                standing => Some(standing != Standing::RoleIsGone),
            },
            stale: principal.standing == Standing::StaleEntry,
        }
    }
}

/// What a role may do in AWS, the stacks and the like have no bearing on who gets in.
fn hides_access(gap: &Gap, coverage: &Coverage) -> bool {
    match &gap.hides {
        Hides::Everything | Hides::AwsAuth | Hides::Entries => true,
        Hides::Role(role) => coverage.iam().found_role(role).is_none(),
        // An unseen node's role would be taken for a person's.
        Hides::Sources(_) => coverage.clusters().iter().any(|cluster| {
            gap.spans_cluster(cluster.id())
                && cluster.access().principals().any(Principal::is_in_doubt)
        }),
        Hides::Instances | Hides::Names | Hides::Stacks | Hides::EffectOfChange => false,
    }
}

fn unread_entries(cluster: &ClusterView) -> Vec<UnreadPart> {
    let id = cluster.id();
    let causes = cluster.unread_for(ChainCheck::Access).into_iter();
    causes
        .map(|cause| {
            let hindrance = Hindrance::new(cluster, cause);
            UnreadPart::new(
                cluster.account().number,
                Some(id.region),
                Some(id.name),
                hindrance,
            )
        })
        .collect()
}

impl UnreadPart {
    fn new(account: &str, region: Option<&str>, cluster: Option<&str>, cause: Hindrance) -> Self {
        Self {
            account: account.to_owned(),
            region: region.map(str::to_owned),
            cluster: cluster.map(str::to_owned),
            remedy: cause.remedy_on_one_line(),
            why: cause.why,
        }
    }

    fn of_gap(gap: &Gap, coverage: &Coverage) -> Self {
        let account = coverage.account();
        let hindrance = Hindrance::of_failure(account, gap.cluster_id(), gap.failure);
        Self::new(account.number, gap.region, gap.cluster, hindrance)
    }
}
