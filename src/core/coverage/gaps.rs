//! What each failed read leaves unknown.

use std::collections::{BTreeMap, BTreeSet};

use super::{Binding, ClusterKind, ClusterView, Identity, Source};
use crate::core::model::{Account, Failure, Read, Region, SourceKind};

#[derive(Debug, Clone)]
pub struct Gap<'a> {
    pub region: Option<&'a str>,
    pub cluster: Option<&'a str>,
    pub failure: &'a Failure,
    pub hides: Hides<'a>,
    /// Whether a node role's verdict is unknown because of it.
    pub grave: bool,
    /// The sources whose verdict is unknown, as far as they could be found.
    pub sources: Vec<Source<'a>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Hides<'a> {
    Everything,
    Sources(Vec<SourceKind>),
    /// The instances themselves, and the roles that they run under.
    Instances,
    AwsAuth,
    Entries,
    Role(&'a str),
    Names,
    Stacks,
    /// What part of a planned change does.
    Plan,
}

impl<'a> Gap<'a> {
    fn new(
        region: Option<&'a str>,
        cluster: Option<&'a str>,
        failure: &'a Failure,
        hides: Hides<'a>,
    ) -> Self {
        let grave = matches!(hides, Hides::Everything | Hides::Sources(_) | Hides::Plan);
        Self {
            region,
            cluster,
            failure,
            hides,
            grave,
            sources: Vec::new(),
        }
    }

    fn over<'v>(self, sources: impl IntoIterator<Item = &'v Source<'a>>) -> Self
    where
        'a: 'v,
    {
        let sources: Vec<Source> = sources.into_iter().cloned().collect();
        Self {
            grave: self.grave || sources.iter().any(Source::is_surely_nodes),
            sources,
            ..self
        }
    }

    /// Whether the gap is in that place or around it.
    pub fn spans(&self, region: Option<&str>, cluster: Option<&str>) -> bool {
        self.region.is_none_or(|own| Some(own) == region)
            && self.cluster.is_none_or(|own| Some(own) == cluster)
    }
}

pub(super) fn find<'a>(account: &'a Account, clusters: &[ClusterView<'a>]) -> Vec<Gap<'a>> {
    let mut gaps: Vec<Gap> = account
        .failure
        .iter()
        .map(|f| Gap::new(None, None, f, Hides::Everything))
        .collect();
    gaps.extend(
        account
            .iam
            .listing_failure
            .iter()
            .map(|failure| Gap::new(None, None, failure, Hides::Names)),
    );
    gaps.extend(
        account
            .unknowns
            .iter()
            .map(|failure| Gap::new(None, None, failure, Hides::Plan)),
    );
    for role in &account.scope.roles {
        gaps.extend(
            account
                .iam
                .role(role)
                .and_then(Read::failure)
                .map(|f| Gap::new(None, None, f, Hides::Role(role))),
        );
    }
    account
        .regions
        .iter()
        .for_each(|region| in_region(account, region, &mut gaps));
    for cluster in clusters {
        in_cluster(cluster, &mut gaps);
        in_iam(cluster, &mut gaps);
    }
    gaps
}

fn in_region<'a>(account: &'a Account, region: &'a Region, gaps: &mut Vec<Gap<'a>>) {
    use SourceKind::{AutoMode, Instance, Karpenter, SelfManagedGroup};
    let gap = |failure, hides| Gap::new(Some(&region.name), None, failure, hides);
    gaps.extend(
        region
            .clusters
            .failure()
            .map(|failure| gap(failure, Hides::Everything)),
    );
    for (name, cluster) in region.clusters.found().into_iter().flatten() {
        gaps.extend(
            cluster.failure().map(|failure| {
                Gap::new(Some(&region.name), Some(name), failure, Hides::Everything)
            }),
        );
    }
    if let Some(failure) = region.groups.failure() {
        gaps.extend([
            gap(failure, Hides::Sources(vec![SelfManagedGroup, Instance])),
            gap(failure, Hides::Instances),
        ]);
    }
    if let Some(failure) = region.instances.failure() {
        gaps.extend([
            gap(failure, Hides::Sources(vec![Karpenter, AutoMode, Instance])),
            gap(failure, Hides::Instances),
        ]);
    }
    if region.clusters().next().is_some() {
        let idle = |failure| Gap {
            grave: false,
            ..gap(failure, Hides::Sources(vec![Karpenter]))
        };
        gaps.extend(account.iam.karpenter_failure.iter().map(idle));
    }
    let of_stacks = region.stacks().iter().flat_map(|stack| stack.failures());
    let blocking = region
        .stacks()
        .iter()
        .flat_map(|stack| stack.blockers())
        .filter_map(|blocker| blocker.role());
    let of_roles = blocking.flat_map(|role| account.iam.failures_of(role));
    gaps.extend(
        region
            .stacks
            .failure()
            .into_iter()
            .chain(of_stacks)
            .chain(of_roles)
            .map(|f| gap(f, Hides::Stacks)),
    );
}

fn in_cluster<'a>(view: &ClusterView<'a>, gaps: &mut Vec<Gap<'a>>) {
    let Some(cluster) = view.eks() else { return };
    let gap = |failure, hides| Gap::new(Some(&view.region.name), Some(view.name), failure, hides);
    gaps.extend(
        cluster
            .nodegroups
            .failures()
            .map(|f| gap(f, Hides::Sources(vec![SourceKind::ManagedNodeGroup]))),
    );
    gaps.extend(
        cluster
            .fargate_profiles
            .failures()
            .map(|f| gap(f, Hides::Sources(vec![SourceKind::FargateProfile]))),
    );

    let unknown = || {
        let is_unknown = |arn| matches!(view.identity(arn), Identity::Unknown);
        view.sources
            .iter()
            .filter(move |source| matches!(source.binding, Binding::Role(arn) if is_unknown(arn)))
    };
    if let Some(failure) = cluster
        .aws_auth
        .as_ref()
        .and_then(Read::failure)
        .filter(|_| cluster.mode.reads_aws_auth())
    {
        gaps.push(gap(failure, Hides::AwsAuth).over(unknown()));
    }
    let mut calls = BTreeSet::new();
    for failure in cluster
        .entries
        .failures()
        .filter(|failure| calls.insert(&failure.call))
    {
        gaps.push(gap(failure, Hides::Entries).over(unknown()));
        gaps.push(Gap {
            grave: false,
            ..gap(failure, Hides::Sources(vec![SourceKind::Hybrid]))
        });
    }
    for (arn, entry) in cluster.entries.found().into_iter().flatten() {
        let failure = entry.found().and_then(|entry| entry.policies.failure());
        gaps.extend(failure.map(|failure| gap(failure, Hides::Entries).over(view.sources_of(arn))));
    }
}

/// IAM's failures are the region's, so that one missing permission is one finding and not one for each cluster.
fn in_iam<'a>(view: &ClusterView<'a>, gaps: &mut Vec<Gap<'a>>) {
    let (iam, gap) = (&view.account.iam, |failure, hides| {
        Gap::new(Some(&view.region.name), None, failure, hides)
    });
    for source in &view.sources {
        match source.binding {
            Binding::Unknown(Some(failure)) => {
                gaps.push(
                    Gap {
                        grave: false,
                        ..gap(failure, Hides::Sources(vec![source.kind]))
                    }
                    .over([source]),
                );
            }
            Binding::Role(arn) => {
                let role = crate::core::model::bare_name(arn);
                gaps.extend(
                    iam.failures_of(role)
                        .into_iter()
                        .map(|f| gap(f, Hides::Role(role)).over([source])),
                );
            }
            _ => {}
        }
        for member in &source.members {
            if let Binding::Unknown(Some(failure)) = member.binding {
                gaps.push(gap(failure, Hides::Instances));
            }
        }
    }
    for role in view.mapped_roles() {
        if let Some((name, Read::Unreadable(failure))) =
            iam.roles.get_key_value(&role.to_ascii_lowercase())
        {
            gaps.push(gap(failure, Hides::Role(name)));
        }
    }
}

impl ClusterView<'_> {
    /// Whether every group and Fargate profile was read, with its role.
    pub fn knows_every_group(&self) -> bool {
        let is_listed = match self.kind {
            ClusterKind::Eks(eks) => eks
                .nodegroups
                .failures()
                .chain(eks.fargate_profiles.failures())
                .next()
                .is_none(),
            kind => matches!(kind, ClusterKind::Tagged),
        };
        let is_unbound = |source: &Source| matches!(source.binding, Binding::Unknown(_));
        is_listed && self.region.groups.found().is_some() && !self.sources.iter().any(is_unbound)
    }

    /// The roles of this account that a row or an access entry names.
    pub fn mapped_roles(&self) -> impl Iterator<Item = &str> {
        let rows = self
            .aws_auth
            .iter()
            .flat_map(|aws_auth| aws_auth.live_rows())
            .map(|found| &found.row.mapping.arn);
        let entries = self
            .eks()
            .and_then(|cluster| cluster.entries.found())
            .into_iter()
            .flat_map(BTreeMap::keys);
        rows.chain(entries)
            .filter_map(|arn| self.account.own_role(arn))
    }
}
