//! Finds the node sources of an account and joins each to its role and effective identity, once, for all rules.

mod gaps;
mod identity;
mod sources;

use std::collections::{BTreeMap, BTreeSet};

pub use gaps::{Gap, Hides};
pub use identity::{Identity, Need};
pub use sources::{Binding, Member, Source, count_instances, is_eks_generated};

use crate::core::aws_auth::AwsAuth;
use crate::core::model::{
    Account, Cluster, ConfigMap, Finding, Instance, Owner, Read, Region, Resource, ResourceKind,
    Role, Service, Severity, SourceKind,
};

pub struct Coverage<'a> {
    pub account: &'a Account,
    pub clusters: Vec<ClusterView<'a>>,
    pub gaps: Vec<Gap<'a>>,
    /// For each lower-cased role name: which clusters use it, by index.
    users: BTreeMap<String, BTreeSet<usize>>,
}

#[derive(Debug, Clone, Copy)]
pub enum ClusterKind<'a> {
    Eks(&'a Cluster),
    /// Only tags name it: kOps, kube-aws, Cluster API, or an EKS cluster that was deleted.
    Tagged,
    Unknown,
}

pub struct ClusterView<'a> {
    pub account: &'a Account,
    pub region: &'a Region,
    pub name: &'a str,
    pub kind: ClusterKind<'a>,
    /// `None` when the mode ignores it or it could not be read. A ConfigMap that is absent maps nothing.
    pub aws_auth: Option<AwsAuth>,
    pub sources: Vec<Source<'a>>,
}

/// A role and the sources of one cluster that use it.
pub struct NodeRole<'v, 'a> {
    pub name: &'a str,
    /// As the sources or IAM give it, with its path.
    pub arn: &'a str,
    /// `None` when it is absent or unreadable.
    pub details: Option<&'a Role>,
    pub sources: Vec<&'v Source<'a>>,
}

impl NodeRole<'_, '_> {
    pub fn serves_ec2_and_fargate(&self) -> bool {
        let serves = |service| {
            self.sources
                .iter()
                .any(|source| source.is_surely_nodes() && source.service() == service)
        };
        serves(Service::Ec2) && serves(Service::Fargate)
    }
}

impl<'a> Coverage<'a> {
    pub fn new(account: &'a Account) -> Self {
        let clusters: Vec<_> = account
            .regions
            .iter()
            .flat_map(|region| sources::find(account, region))
            .collect();
        let mut users = BTreeMap::<String, BTreeSet<usize>>::new();
        for (index, cluster) in clusters.iter().enumerate() {
            for role in cluster
                .sources
                .iter()
                .filter_map(|source| source.binding.role())
            {
                users
                    .entry(role.to_ascii_lowercase())
                    .or_default()
                    .insert(index);
            }
        }
        Self {
            gaps: gaps::find(account, &clusters),
            account,
            clusters,
            users,
        }
    }

    pub fn cluster(&self, region: &str, name: &str) -> Option<&ClusterView<'a>> {
        self.clusters
            .iter()
            .find(|cluster| cluster.region.name == region && cluster.name == name)
    }

    /// The sources in scope that run under this role, with their clusters.
    pub fn users_of<'v>(
        &'v self,
        role: &'v str,
    ) -> impl Iterator<Item = (&'v ClusterView<'a>, &'v Source<'a>)> {
        let clusters = self
            .users
            .get(&role.to_ascii_lowercase())
            .into_iter()
            .flatten()
            .filter_map(|&at| self.clusters.get(at));
        clusters.flat_map(move |cluster| {
            cluster
                .sources
                .iter()
                .filter(move |s| s.uses(role))
                .map(move |s| (cluster, s))
        })
    }

    /// Whether the role runs nodes, here or elsewhere.
    pub fn runs_nodes(&self, name: &str) -> bool {
        self.users_of(name)
            .any(|(_, source)| source.is_surely_nodes())
            || self
                .account
                .known_node_roles
                .contains(&name.to_ascii_lowercase())
    }

    /// The roles whose names this look judges.
    pub fn named_roles(&self) -> impl Iterator<Item = &'a Role> {
        let in_scope = |role: &&Role| {
            self.account.scope.has_name(&role.name) || self.users_of(&role.name).next().is_some()
        };
        self.account
            .iam
            .roles
            .values()
            .filter_map(Read::found)
            .filter(|role| !role.is_named_by_aws())
            .filter(in_scope)
    }
}

impl<'a> ClusterView<'a> {
    fn new(account: &'a Account, region: &'a Region, name: &'a str, kind: ClusterKind<'a>) -> Self {
        let mut view = Self {
            account,
            region,
            name,
            kind,
            aws_auth: None,
            sources: Vec::new(),
        };
        view.aws_auth = match view
            .eks()
            .filter(|cluster| cluster.mode.reads_aws_auth())
            .and_then(|c| c.aws_auth.as_ref())
        {
            Some(Read::Found(map)) => Some(AwsAuth::parse(map)),
            Some(Read::Absent) => Some(AwsAuth::parse(&ConfigMap::default())),
            _ => None,
        };
        view
    }

    pub fn eks(&self) -> Option<&'a Cluster> {
        if let ClusterKind::Eks(cluster) = self.kind {
            Some(cluster)
        } else {
            None
        }
    }

    /// Every role that the sources name, whether or not it exists.
    pub fn all_node_roles(&self) -> Vec<NodeRole<'_, 'a>> {
        let mut roles = BTreeMap::new();
        for source in &self.sources {
            let (Binding::Role(arn), Some(name)) = (source.binding, source.binding.role()) else {
                continue;
            };
            let details = self
                .account
                .own_role(arn)
                .and_then(|name| self.account.iam.found_role(name));
            let (name, arn) =
                details.map_or((name, arn), |role| (role.name.as_str(), role.arn.as_str()));
            let new = || NodeRole {
                name,
                arn,
                details,
                sources: Vec::new(),
            };
            roles
                .entry(name.to_ascii_lowercase())
                .or_insert_with(new)
                .sources
                .push(source);
        }
        roles.into_values().collect()
    }

    /// The node roles that are not known to be missing. A missing one gets `missing-node-role` alone.
    pub fn node_roles(&self) -> Vec<NodeRole<'_, 'a>> {
        let mut roles = self.all_node_roles();
        roles.retain(|role| !self.lacks(role.arn));
        roles
    }

    /// Whether the ARN names a role of this account that does not exist.
    pub fn lacks(&self, arn: &str) -> bool {
        self.account
            .own_role(arn)
            .is_some_and(|name| self.account.iam.lacks_role(name))
    }

    /// The sources that run under the role with this ARN.
    pub fn sources_of(&self, arn: &str) -> Vec<&Source<'a>> {
        let role = self.account.own_role(arn);
        self.sources
            .iter()
            .filter(|source| role.is_some_and(|role| source.uses(role)))
            .collect()
    }

    /// Whether deleting the stack resource ends the source.
    pub fn is_made_by(&self, source: &Source, resource: &Resource) -> bool {
        let id = resource.physical_id.as_str();
        let in_group =
            |instance: &Instance| matches!(&instance.owner, Owner::Group(group) if group == id);
        match (resource.kind, source.kind) {
            (ResourceKind::Cluster, _) => id == self.name,
            (ResourceKind::Nodegroup, SourceKind::ManagedNodeGroup)
            | (ResourceKind::FargateProfile, SourceKind::FargateProfile) => {
                resource.is_workers(self.name, source.name)
            }
            (ResourceKind::Group, SourceKind::SelfManagedGroup)
            | (ResourceKind::Instance, SourceKind::Instance) => id == source.name,
            (ResourceKind::Group, SourceKind::Instance) => source.instances().any(in_group),
            _ => false,
        }
    }

    pub fn is_missing_node_role(&self, arn: &str) -> bool {
        self.lacks(arn) && !self.sources_of(arn).is_empty()
    }
}

impl Finding {
    /// Lists the sources, and lowers the severity to the most that any of them can suffer.
    pub fn affecting(mut self, sources: &[&Source]) -> Self {
        let ceiling = sources
            .iter()
            .map(|source| source.ceiling())
            .max()
            .unwrap_or(Severity::Critical);
        self.severity = self.severity.min(ceiling);
        self.listing(sources)
    }

    /// Lists the sources, and leaves the severity alone.
    pub fn listing(mut self, sources: &[&Source]) -> Self {
        self.affected = sources.iter().map(|source| source.affected()).collect();
        self.affected
            .sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
        self.affected
            .dedup_by(|a, b| (a.kind, &a.name) == (b.kind, &b.name));
        self
    }

    pub fn in_cluster(self, cluster: &ClusterView) -> Self {
        Self {
            region: Some(cluster.region.name.clone()),
            cluster: Some(cluster.name.to_owned()),
            ..self
        }
    }
}
