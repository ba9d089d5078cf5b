//! Turns a region's groups, profiles, entries and instances into node sources.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::{ClusterKind, ClusterView};
use crate::core::model::{
    Account, Affected, Cluster, EntryType, Failure, Group, Instance, Owner, Read, Region, Service,
    Severity, SourceKind, Workers, bare_name,
};

/// How a source, or an instance, comes by its role.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Binding<'a> {
    /// The role's ARN. The role itself may be gone.
    Role(&'a str),
    NoProfile,
    AbsentProfile(&'a str),
    EmptyProfile(&'a str),
    Unknown(Option<&'a Failure>),
}

impl<'a> Binding<'a> {
    fn of_profile(account: &'a Account, name: Option<&'a str>) -> Self {
        let Some(name) = name else {
            return Self::NoProfile;
        };
        match account.iam.profile(name) {
            Some(Read::Found(profile)) => profile
                .role_arn
                .as_deref()
                .map_or(Self::EmptyProfile(name), Self::Role),
            Some(Read::Absent) => Self::AbsentProfile(name),
            read => Self::Unknown(read.and_then(Read::failure)),
        }
    }

    pub fn role(self) -> Option<&'a str> {
        if let Self::Role(arn) = self {
            Some(bare_name(arn))
        } else {
            None
        }
    }
}

/// The running instances of a source that share an instance profile.
#[derive(Debug, Clone)]
pub struct Member<'a> {
    pub profile: Option<&'a str>,
    pub binding: Binding<'a>,
    pub instances: Vec<&'a Instance>,
}

#[derive(Debug, Clone)]
pub struct Source<'a> {
    pub kind: SourceKind,
    pub name: &'a str,
    pub binding: Binding<'a>,
    /// The instance profile that it launches with. A managed group's shows only in its members.
    pub profile: Option<&'a str>,
    pub nodes: Option<u32>,
    pub windows: bool,
    pub created: Option<Timestamp>,
    /// It may be a leftover that never runs a node again.
    pub leftover: bool,
    pub workers: Option<&'a Workers>,
    pub members: Vec<Member<'a>>,
}

impl<'a> Source<'a> {
    fn new(kind: SourceKind, name: &'a str, binding: Binding<'a>) -> Self {
        let members = Vec::new();
        Self {
            kind,
            name,
            binding,
            profile: None,
            nodes: None,
            windows: false,
            created: None,
            leftover: false,
            workers: None,
            members,
        }
    }

    fn with_members(mut self, members: Vec<Member<'a>>) -> Self {
        let own = members
            .iter()
            .filter(|member| member.binding.role() == self.binding.role());
        self.windows |= own
            .flat_map(|member| &member.instances)
            .any(|instance| instance.windows);
        Self { members, ..self }
    }

    pub fn uses(&self, role: &str) -> bool {
        self.binding
            .role()
            .is_some_and(|name| name.eq_ignore_ascii_case(role))
    }

    pub fn uses_profile(&self, profile: &str) -> bool {
        let mut profiles = self
            .members
            .iter()
            .filter_map(|member| member.profile)
            .chain(self.profile);
        profiles.any(|name| name.eq_ignore_ascii_case(profile))
    }

    pub fn instances(&self) -> impl Iterator<Item = &'a Instance> {
        self.members
            .iter()
            .flat_map(|member| member.instances.iter().copied())
    }

    /// A lone instance may be a bastion.
    pub fn is_surely_nodes(&self) -> bool {
        self.kind != SourceKind::Instance
    }

    pub fn is_group(&self) -> bool {
        matches!(
            self.kind,
            SourceKind::ManagedNodeGroup | SourceKind::SelfManagedGroup
        )
    }

    pub fn service(&self) -> Service {
        match self.kind {
            SourceKind::FargateProfile => Service::Fargate,
            SourceKind::Hybrid => Service::Hybrid,
            _ => Service::Ec2,
        }
    }

    /// The worst that a fault of this source can be.
    pub fn ceiling(&self) -> Severity {
        match self.nodes {
            _ if !self.is_surely_nodes() => Severity::Low,
            _ if self.leftover => Severity::Medium,
            Some(0) => Severity::High,
            _ => Severity::Critical,
        }
    }

    pub fn affected(&self) -> Affected {
        let lingering = self.instances().next().is_some()
            && self.instances().all(|instance| instance.lingering);
        Affected {
            kind: self.kind,
            name: self.name.to_owned(),
            nodes: self.nodes,
            created: self.created,
            lingering,
        }
    }
}

/// Whether an instance profile has the name that EKS gives a managed node group's: `eks-`, then at last a UUID.
pub fn is_eks_generated(profile: &str) -> bool {
    let mut parts = profile.rsplit('-');
    let hex = |length: usize| {
        parts
            .next()
            .is_some_and(|part| part.len() == length && part.bytes().all(|b| b.is_ascii_hexdigit()))
    };
    profile.starts_with("eks-") && [12, 4, 4, 4, 8].into_iter().all(hex)
}

#[derive(Default)]
struct Machines<'a> {
    groups: Vec<&'a Group>,
    instances: BTreeMap<&'a Owner, Vec<&'a Instance>>,
}

pub(super) fn find<'a>(account: &'a Account, region: &'a Region) -> Vec<ClusterView<'a>> {
    let listed = region.clusters.found();
    let mut machines: BTreeMap<&str, Machines> = listed
        .into_iter()
        .flatten()
        .filter(|(_, read)| !read.is_absent())
        .map(|(name, _)| (name.as_str(), Machines::default()))
        .collect();
    // Cluster API tags machines with its own name for a cluster beside EKS's. That is no second cluster.
    let of_groups = region
        .groups()
        .iter()
        .map(|group| (&group.name, &group.cluster));
    let tagged = of_groups.chain(
        region
            .instances()
            .iter()
            .map(|instance| (&instance.id, &instance.cluster)),
    );
    let eks: BTreeSet<&str> = machines.keys().copied().collect();
    let in_eks: BTreeSet<&String> = tagged
        .filter(|(_, cluster)| eks.contains(cluster.as_str()))
        .map(|(machine, _)| machine)
        .collect();
    let counts =
        |machine: &String, cluster: &str| eks.contains(cluster) || !in_eks.contains(machine);
    for group in region
        .groups()
        .iter()
        .filter(|group| counts(&group.name, &group.cluster))
    {
        machines
            .entry(&group.cluster)
            .or_default()
            .groups
            .push(group);
    }
    for instance in region
        .instances()
        .iter()
        .filter(|instance| counts(&instance.id, &instance.cluster))
    {
        machines
            .entry(&instance.cluster)
            .or_default()
            .instances
            .entry(&instance.owner)
            .or_default()
            .push(instance);
    }
    let view = |(name, machines): (&'a str, Machines<'a>)| {
        let kind = match listed.map(|clusters| clusters.get(name)) {
            Some(Some(Read::Found(cluster))) if cluster.status == "DELETING" => return None,
            Some(Some(Read::Found(cluster))) => ClusterKind::Eks(cluster),
            Some(Some(Read::Absent) | None) => ClusterKind::Tagged,
            _ => ClusterKind::Unknown,
        };
        let mut view = ClusterView::new(account, region, name, kind);
        view.sources = Finder {
            account,
            region,
            cluster: name,
            machines,
        }
        .sources(view.eks());
        view.sources.extend(former_roles(&view));
        view.sources
            .sort_by_key(|source| (source.kind, source.name, source.binding.role()));
        Some(view)
    };
    machines.into_iter().filter_map(view).collect()
}

/// After a launch template changes, a group's instances go on as nodes under the role that it used to have.
fn former_roles<'a>(view: &ClusterView<'a>) -> Vec<Source<'a>> {
    let mut found = Vec::<Source>::new();
    for group in view.sources.iter().filter(|source| source.is_group()) {
        for member in group
            .members
            .iter()
            .filter(|member| !member.instances.is_empty())
        {
            let Binding::Role(arn) = member.binding else {
                continue;
            };
            let is_it = |other: &Source| {
                (other.kind, other.name) == (group.kind, group.name) && other.uses(bare_name(arn))
            };
            let is_counted = is_it(group) || view.sources.iter().chain(&found).any(is_it);
            if !is_counted
                && (matches!(view.kind, ClusterKind::Tagged)
                    || view.identity(arn).suits_ec2() == Some(true))
            {
                let (profile, nodes, created) =
                    (member.profile, count_instances([member]), group.created);
                found.push(
                    Source {
                        profile,
                        nodes,
                        created,
                        ..Source::new(group.kind, group.name, member.binding)
                    }
                    .with_members(vec![member.clone()]),
                );
            }
        }
    }
    found
}

pub fn count_instances<'m, 'a: 'm>(
    members: impl IntoIterator<Item = &'m Member<'a>>,
) -> Option<u32> {
    u32::try_from(
        members
            .into_iter()
            .map(|member| member.instances.len())
            .sum::<usize>(),
    )
    .ok()
}

struct Finder<'a> {
    account: &'a Account,
    region: &'a Region,
    cluster: &'a str,
    machines: Machines<'a>,
}

impl<'a> Finder<'a> {
    fn sources(&self, eks: Option<&'a Cluster>) -> Vec<Source<'a>> {
        let groups = self
            .machines
            .groups
            .iter()
            .filter(|group| group.nodegroup.is_none() && !group.deleting);
        let mut sources: Vec<Source> = groups.flat_map(|group| self.self_managed(group)).collect();
        for (owner, instances) in &self.machines.instances {
            sources.extend(self.loose(owner, instances));
        }
        if let Some(cluster) = eks {
            sources.extend(self.workers(SourceKind::ManagedNodeGroup, &cluster.nodegroups));
            sources.extend(self.workers(SourceKind::FargateProfile, &cluster.fargate_profiles));
            sources.extend(hybrid(cluster));
            sources.extend(self.built_in_auto_mode(cluster, &sources));
            if self.region.instances.found().is_some()
                && !sources.iter().any(|s| s.kind == SourceKind::Karpenter)
            {
                sources.extend(self.idle_karpenter());
            }
        }
        sources
    }

    fn members(&self, instances: impl IntoIterator<Item = &'a Instance>) -> Vec<Member<'a>> {
        let mut by_profile = BTreeMap::<Option<&str>, Vec<&Instance>>::new();
        for instance in instances {
            by_profile
                .entry(instance.profile.as_deref())
                .or_default()
                .push(instance);
        }
        let member = |(profile, instances)| Member {
            profile,
            binding: Binding::of_profile(self.account, profile),
            instances,
        };
        by_profile.into_iter().map(member).collect()
    }

    fn instances_of(&self, group: &Group) -> Vec<&'a Instance> {
        self.machines
            .instances
            .get(&Owner::Group(group.name.clone()))
            .cloned()
            .unwrap_or_default()
    }

    fn workers(
        &self,
        kind: SourceKind,
        all: &'a Read<BTreeMap<String, Read<Workers>>>,
    ) -> Vec<Source<'a>> {
        let found = all
            .found()
            .into_iter()
            .flatten()
            .filter_map(|(name, read)| Some((name, read.found()?)));
        let source = |(name, workers): (&'a String, &'a Workers)| {
            let own = |group: &&&Group| {
                kind == SourceKind::ManagedNodeGroup && group.nodegroup.as_ref() == Some(name)
            };
            let instances = self
                .machines
                .groups
                .iter()
                .filter(own)
                .flat_map(|group| self.instances_of(group));
            let mut members = self.members(instances);
            // With no instance to show it, its own profile comes from its launch template.
            for launch in self
                .machines
                .groups
                .iter()
                .filter(own)
                .flat_map(|group| &group.launches)
            {
                let profile = launch.found().and_then(Option::as_deref);
                let binding = launch
                    .failure()
                    .map(|failure| Binding::Unknown(Some(failure)));
                let binding =
                    binding.or(profile.map(|name| Binding::of_profile(self.account, Some(name))));
                members.extend(binding.map(|binding| Member {
                    profile,
                    binding,
                    instances: Vec::new(),
                }));
            }
            let (nodes, windows, created) = (workers.desired, workers.windows, workers.created);
            Source {
                nodes,
                windows,
                created,
                workers: Some(workers),
                ..Source::new(kind, name, Binding::Role(&workers.role_arn))
            }
            .with_members(members)
        };
        found
            .filter(|(_, workers)| workers.status != "DELETING")
            .map(source)
            .collect()
    }

    /// One source for each instance profile that the group launches with.
    fn self_managed(&self, group: &'a Group) -> Vec<Source<'a>> {
        let members = self.members(self.instances_of(group));
        let mut profiles: BTreeSet<Option<&str>> = group
            .launches
            .iter()
            .filter_map(Read::found)
            .map(Option::as_deref)
            .collect();
        let failure = group.launches.iter().find_map(Read::failure);
        if profiles.is_empty() && failure.is_none() {
            // The launch template is gone, and the instances still tell the role.
            profiles.extend(members.iter().map(|member| member.profile));
        }
        let known = profiles
            .into_iter()
            .map(|profile| (profile, Binding::of_profile(self.account, profile)));
        let mut bindings: Vec<_> = known.collect();
        if failure.is_some() || bindings.is_empty() {
            bindings.push((None, Binding::Unknown(failure)));
        }
        let source = |(profile, binding)| {
            let base = Source::new(SourceKind::SelfManagedGroup, &group.name, binding);
            Source {
                profile,
                nodes: Some(group.desired),
                created: group.created,
                ..base
            }
            .with_members(members.clone())
        };
        bindings.into_iter().map(source).collect()
    }

    /// Instances that no node source's group accounts for.
    fn loose(&self, owner: &'a Owner, instances: &[&'a Instance]) -> Vec<Source<'a>> {
        let pool = |kind, name: &'a str, instances: &[&'a Instance]| -> Vec<Source<'a>> {
            let source = |member: Member<'a>| {
                let nodes = count_instances([&member]);
                let created = member
                    .instances
                    .iter()
                    .filter_map(|instance| instance.launched)
                    .min();
                Source {
                    profile: member.profile,
                    nodes,
                    created,
                    ..Source::new(kind, name, member.binding)
                }
                .with_members(vec![member])
            };
            self.members(instances.iter().copied())
                .into_iter()
                .map(source)
                .collect()
        };
        match owner {
            Owner::Karpenter(name) => pool(SourceKind::Karpenter, name, instances),
            Owner::AutoMode(name) => pool(SourceKind::AutoMode, name, instances),
            Owner::Group(name)
                if self
                    .region
                    .groups
                    .found()
                    .is_none_or(|all| all.iter().any(|g| &g.name == name)) =>
            {
                Vec::new()
            }
            Owner::Group(_) | Owner::Nobody => {
                let with_role = instances
                    .iter()
                    .filter(|instance| instance.profile.is_some());
                with_role
                    .flat_map(|&instance| pool(SourceKind::Instance, &instance.id, &[instance]))
                    .collect()
            }
        }
    }

    fn built_in_auto_mode(&self, cluster: &'a Cluster, others: &[Source]) -> Option<Source<'a>> {
        let arn = cluster.auto_role.as_deref()?;
        let pools = || {
            others
                .iter()
                .filter(|source| source.kind == SourceKind::AutoMode)
        };
        let counted = self.region.instances.found().is_some()
            && pools().all(|source| source.binding.role().is_some());
        let source = Source::new(SourceKind::AutoMode, "built-in", Binding::Role(arn));
        let source = Source {
            nodes: counted.then_some(0),
            created: cluster.created,
            ..source
        };
        (!pools().any(|source| source.uses(bare_name(arn)))).then_some(source)
    }

    fn idle_karpenter(&self) -> Vec<Source<'a>> {
        let profiles = self.account.iam.profiles.values().filter_map(Read::found);
        let source = |name: &'a str| {
            let base = Source::new(
                SourceKind::Karpenter,
                name,
                Binding::of_profile(self.account, Some(name)),
            );
            Source {
                profile: Some(name),
                nodes: Some(0),
                leftover: true,
                ..base
            }
        };
        profiles
            .filter(|p| p.karpenter_cluster() == Some((&self.region.name, self.cluster)))
            .map(|p| source(&p.name))
            .collect()
    }
}

fn hybrid(cluster: &Cluster) -> impl Iterator<Item = Source<'_>> {
    cluster
        .entries
        .found()
        .into_iter()
        .flatten()
        .filter_map(|(arn, entry)| {
            let entry = entry
                .found()
                .filter(|entry| entry.kind == EntryType::HybridLinux)?;
            Some(Source {
                leftover: true,
                created: entry.created,
                ..Source::new(SourceKind::Hybrid, bare_name(arn), Binding::Role(arn))
            })
        })
}
