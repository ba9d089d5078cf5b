//! What each failed read leaves unknown.

use std::collections::BTreeSet;

use super::{Binding, ClusterView, NodeSource};
use crate::core::finding::SourceKind;
use crate::core::model::{
    Account, Blocker, Cluster, ClusterId, Failure, FailureKind, Iam, Read, Region, RoleName, Stack,
};

/// A failed read, and one thing that it hides. One failure can make several gaps.
#[derive(Debug, Clone)]
pub struct Gap<'a> {
    /// `None` when it concerns the whole account.
    pub region: Option<&'a str>,
    /// `None` when it concerns the whole region or account.
    pub cluster: Option<&'a str>,
    pub failure: &'a Failure,
    pub hides: Hides,
    /// Whether it leaves unknown if some nodes can join, rather than losing only a lesser check.
    pub hides_a_verdict: bool,
    /// The sources whose verdict is unknown, as far as they could be found.
    pub sources: Vec<NodeSource<'a>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Hides {
    /// All of the gap's account, region or cluster.
    Everything,
    /// Whether sources of these kinds exist, or which roles they have.
    Sources(Vec<SourceKind>),
    /// Running instances, and the roles that they run under.
    Instances,
    AwsAuth,
    Entries,
    /// Whether the role exists, or what it may do.
    Role(RoleName),
    /// The names of the roles that run no nodes.
    Names,
    Stacks,
    /// What part of a planned change does.
    EffectOfChange,
}

impl<'a> Gap<'a> {
    /// Whether the gap is in that place, or in a region or account around it.
    pub fn spans(&self, region: Option<&str>, cluster: Option<&str>) -> bool {
        (self.region.is_none() || self.region == region)
            && (self.cluster.is_none() || self.cluster == cluster)
    }

    pub fn spans_cluster(&self, cluster: ClusterId) -> bool {
        self.spans(Some(cluster.region), Some(cluster.name))
    }

    pub fn cluster_id(&self) -> Option<ClusterId<'a>> {
        Some(ClusterId {
            region: self.region?,
            name: self.cluster?,
        })
    }

    /// Whether it could hide a node source.
    pub fn hides_sources(&self) -> bool {
        matches!(self.hides, Hides::Everything | Hides::Sources(_))
    }

    /// For a gap over sources that may well not exist, or may be no nodes.
    fn minor(self) -> Self {
        Self {
            hides_a_verdict: false,
            ..self
        }
    }

    /// Names the sources whose verdict it leaves unknown. One that is known only from a node class
    /// is left out, so that being allowed to read the classes makes no failed read more severe.
    fn over(mut self, sources: &[&NodeSource<'a>]) -> Self {
        self.sources = sources
            .iter()
            .filter(|source| source.node_class.is_none())
            .map(|&source| source.clone())
            .collect();
        self.hides_a_verdict |= self.sources.iter().any(NodeSource::is_surely_nodes);
        self
    }
}

/// Where gaps are: a cluster, a region, or the whole account.
#[derive(Clone, Copy, Default)]
struct Extent<'a> {
    region: Option<&'a str>,
    cluster: Option<&'a str>,
}

impl<'a> Extent<'a> {
    fn of_region(region: &'a str) -> Self {
        Self {
            region: Some(region),
            cluster: None,
        }
    }

    fn of_cluster(region: &'a str, cluster: &'a str) -> Self {
        Self {
            region: Some(region),
            cluster: Some(cluster),
        }
    }

    fn gap(self, failure: &'a Failure, hides: Hides) -> Gap<'a> {
        Gap {
            region: self.region,
            cluster: self.cluster,
            failure,
            hides_a_verdict: matches!(
                hides,
                Hides::Everything | Hides::Sources(_) | Hides::EffectOfChange
            ),
            hides,
            sources: Vec::new(),
        }
    }

    fn gap_in_sources(self, failure: &'a Failure, kinds: &[SourceKind]) -> Gap<'a> {
        self.gap(failure, Hides::Sources(kinds.to_vec()))
    }
}

pub(super) fn find<'a>(account: &'a Account, clusters: &[ClusterView<'a>]) -> Vec<Gap<'a>> {
    let mut gaps = in_account(account);
    for region in &account.regions {
        gaps.extend(in_listings(account, region));
        gaps.extend(in_stacks(account, region));
    }
    for cluster in clusters {
        if let Some(eks) = cluster.unrecorded().eks() {
            gaps.extend(in_eks(cluster, eks));
        }
        gaps.extend(in_iam(account, cluster));
    }
    gaps
}

fn in_account(account: &Account) -> Vec<Gap<'_>> {
    let here = Extent::default();
    let mut gaps = Vec::new();
    if let Some(failure) = &account.failure {
        gaps.push(here.gap(failure, Hides::Everything));
    }
    if let Some(failure) = &account.iam.listing_failure {
        gaps.push(here.gap(failure, Hides::Names));
    }
    for failure in &account.unknowns {
        gaps.push(here.gap(failure, Hides::EffectOfChange));
    }
    for (cluster, failure) in &account.unknowns_in_clusters {
        let in_cluster = Extent::of_cluster(&cluster.region, &cluster.name);
        gaps.push(in_cluster.gap(failure, Hides::EffectOfChange));
    }
    for role in &account.scope.roles {
        if let Some(Read::Unreadable(failure)) = account.iam.role(role) {
            gaps.push(here.gap(failure, Hides::Role(role.clone())));
        }
    }
    gaps
}

fn in_listings<'a>(account: &'a Account, region: &'a Region) -> Vec<Gap<'a>> {
    use SourceKind::{AutoMode, Instance, Karpenter, SelfManagedGroup};

    let here = Extent::of_region(&region.name);
    let mut gaps = Vec::new();
    if let Some(failure) = region.clusters.failure() {
        gaps.push(here.gap(failure, Hides::Everything));
    }
    for (name, cluster) in region.clusters.found().into_iter().flatten() {
        if let Some(failure) = cluster.failure() {
            gaps.push(Extent::of_cluster(&region.name, name).gap(failure, Hides::Everything));
        }
    }
    if let Some(failure) = region.groups.failure() {
        gaps.push(here.gap_in_sources(failure, &[SelfManagedGroup, Instance]));
        gaps.push(here.gap(failure, Hides::Instances));
    }
    if let Some(failure) = region.instances.failure() {
        gaps.push(here.gap_in_sources(failure, &[Karpenter, AutoMode, Instance]));
        gaps.push(here.gap(failure, Hides::Instances));
    }
    // Karpenter's profiles matter only for a pool that runs no nodes.
    if let Some(failure) = &account.iam.karpenter_failure
        && region.clusters().next().is_some()
    {
        gaps.push(here.gap_in_sources(failure, &[Karpenter]).minor());
    }
    gaps
}

fn in_stacks<'a>(account: &'a Account, region: &'a Region) -> Vec<Gap<'a>> {
    let blockers = region.stacks().iter().flat_map(Stack::blockers);
    let of_blocking_roles = blockers
        .clone()
        .flat_map(|blocker| failures_of_blocking_role(&account.iam, blocker));
    let blocking_profiles = blockers.filter_map(Blocker::profile);
    region
        .stacks
        .failure()
        .into_iter()
        .chain(region.stacks().iter().flat_map(Stack::failures))
        .chain(of_blocking_roles)
        .chain(blocking_profiles.filter_map(|name| account.iam.profile(name)?.failure()))
        .map(|failure| Extent::of_region(&region.name).gap(failure, Hides::Stacks))
        .collect()
}

/// The role's policies count only if they are what blocks the stack. They may have been read for
/// the chain alone, and a failure there is no gap.
fn failures_of_blocking_role<'a>(iam: &'a Iam, blocker: &Blocker) -> Vec<&'a Failure> {
    let Some(name) = blocker.role() else {
        return Vec::new();
    };
    match iam.found_role(name) {
        Some(role) if !matches!(blocker, Blocker::HasPolicies { .. }) => {
            role.profiles_failure.iter().collect()
        }
        _ => iam.failures_of(name),
    }
}

fn in_eks<'a>(cluster: &ClusterView<'a>, eks: &'a Cluster) -> Vec<Gap<'a>> {
    let here = Extent::of_cluster(cluster.id().region, cluster.id().name);
    let mut gaps = Vec::new();
    for failure in eks.nodegroups.failures() {
        gaps.push(here.gap_in_sources(failure, &[SourceKind::ManagedNodeGroup]));
    }
    for failure in eks.fargate_profiles.failures() {
        gaps.push(here.gap_in_sources(failure, &[SourceKind::FargateProfile]));
    }
    if let Some(Read::Unreadable(failure)) = &eks.aws_auth
        && eks.mode.reads_aws_auth()
    {
        gaps.push(
            here.gap(failure, Hides::AwsAuth)
                .over(&cluster.sources_of_unknown_identity()),
        );
    }
    // A denied call fails for every entry, and one gap says as much as thousands.
    let mut calls = BTreeSet::new();
    for failure in eks.entries.failures() {
        if calls.insert(&failure.call) {
            gaps.push(
                here.gap(failure, Hides::Entries)
                    .over(&cluster.sources_of_unknown_identity()),
            );
            gaps.push(here.gap_in_sources(failure, &[SourceKind::Hybrid]).minor());
        }
    }
    for (principal, entry) in eks.entries.found_items() {
        if let Some(failure) = entry.policies.failure() {
            gaps.push(
                here.gap(failure, Hides::Entries)
                    .over(&cluster.sources_using_arn(principal)),
            );
        }
    }
    // A failed read of these is unchecked. What a plan leaves open is a gap, whoever it is for.
    for failure in eks.other_entry_failures() {
        if failure.kind == FailureKind::UnknownUntilApply {
            gaps.push(here.gap(failure, Hides::Entries));
        }
    }
    gaps
}

/// These gaps are the region's and not the cluster's, so that one missing permission is one
/// finding and not one for each cluster.
fn in_iam<'a>(account: &'a Account, cluster: &ClusterView<'a>) -> Vec<Gap<'a>> {
    let here = Extent::of_region(cluster.id().region);
    let mut gaps = Vec::new();
    for source in cluster.sources() {
        // A failed read that only a node class needs is unchecked, and no gap.
        if source.node_class.is_some() {
            continue;
        }
        if let Binding::Unknown(Some(failure)) = source.binding {
            gaps.push(
                here.gap_in_sources(failure, &[source.kind])
                    .minor()
                    .over(&[source]),
            );
        }
        if let Some(role) = source.role() {
            for failure in account.iam.failures_of(&role) {
                gaps.push(here.gap(failure, Hides::Role(role.clone())).over(&[source]));
            }
        }
        for set in &source.instance_sets {
            if let Binding::Unknown(Some(failure)) = set.binding {
                gaps.push(here.gap(failure, Hides::Instances));
            }
        }
    }
    for role in cluster.mapped_roles() {
        if let Some(Read::Unreadable(failure)) = account.iam.role(&role) {
            gaps.push(here.gap(failure, Hides::Role(role)));
        }
    }
    gaps
}
