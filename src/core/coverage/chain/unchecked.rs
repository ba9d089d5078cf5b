//! The checks that could not be made, where the first release made none either.
//!
//! People upgrade the binary before its permissions and grants. So unlike a
//! [`Gap`](crate::core::coverage::Gap), these alert nobody. No finding fires or resolves on them.

use serde::Serialize;
use strum::Display;

use super::Cni;
use crate::core::coverage::{Binding, ClusterView, NodeSource};
use crate::core::model::Failure;

#[derive(Debug, Display, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ChainCheck {
    ClusterRole,
    Cni,
    NodeClasses,
    Launches,
    /// Who can get in, as far as that takes the entries of users and service-linked roles.
    Access,
}

/// Why something that a check needs is unknown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unread<'a> {
    Failed(&'a Failure),
    /// The snapshot was taken without this read, as those of the first release were.
    NotInSnapshot,
    /// The cluster is still being created, or is only planned.
    NotCreatedYet,
    /// The role with this ARN is another account's.
    OtherAccount(&'a str),
    /// The snapshot does not have the whole policies of the role with this ARN.
    Policies(&'a str),
    /// Pod Identity goes on to the role with this ARN, and that step is not modelled.
    TargetRole(&'a str),
}

/// A check that could not be finished in one cluster.
#[derive(Debug, Clone)]
pub struct Unchecked<'a> {
    pub check: ChainCheck,
    /// Never empty.
    pub causes: Vec<Unread<'a>>,
}

impl<'a> ClusterView<'a> {
    /// At most one item for each check. A cluster that is not in EKS has none.
    pub fn unchecked(&self) -> Vec<Unchecked<'a>> {
        let checks = [
            ChainCheck::ClusterRole,
            ChainCheck::Cni,
            ChainCheck::NodeClasses,
            ChainCheck::Launches,
            ChainCheck::Access,
        ];
        let mut unchecked = Vec::new();
        for check in checks {
            let causes = self.unread_for(check);
            if !causes.is_empty() {
                unchecked.push(Unchecked { check, causes });
            }
        }
        unchecked
    }

    /// Why the check could not be finished. Empty if it could.
    pub fn unread_for(&self, check: ChainCheck) -> Vec<Unread<'a>> {
        let mut causes = self.only_to_describe(|| match check {
            ChainCheck::ClusterRole => self.unread_of_cluster_role(),
            ChainCheck::Cni => self.unread_of_cni(),
            ChainCheck::NodeClasses => self.unread_of_node_classes(),
            ChainCheck::Launches => self.unread_of_launches(),
            ChainCheck::Access => self.unread_of_access(),
        });
        causes.dedup();
        causes
    }

    fn unread_of_cluster_role(&self) -> Vec<Unread<'a>> {
        match self.cluster_role() {
            Some(Ok(cluster_role)) => cluster_role.role.unread.into_iter().collect(),
            Some(Err(unread)) => vec![unread],
            None => Vec::new(),
        }
    }

    fn unread_of_cni(&self) -> Vec<Unread<'a>> {
        match self.cni() {
            Cni::DoesNotRun => Vec::new(),
            Cni::Unknown(unread) => unread,
            Cni::Runs(roles) => roles.into_iter().flat_map(|role| role.unread).collect(),
        }
    }

    fn unread_of_node_classes(&self) -> Vec<Unread<'a>> {
        let Some(eks) = self.unrecorded().eks() else {
            return Vec::new();
        };
        let Some(chain) = &eks.chain else {
            return vec![Unread::NotInSnapshot];
        };
        // A cluster without an endpoint has no node classes yet.
        let objects = chain.kubernetes.iter();
        let failures = objects.filter_map(|objects| objects.node_classes.failure());
        let mut causes: Vec<Unread> = failures.map(Unread::Failed).collect();
        for source in self.sources() {
            if source.node_class.is_some() {
                causes.extend(self.unread_of_class(source));
            }
        }
        causes
    }

    /// What is unknown of the instance profile and the role of a source that only a class shows.
    fn unread_of_class(&self, source: &NodeSource<'a>) -> Vec<Unread<'a>> {
        if let Binding::Unknown(failure) = source.binding {
            return vec![failure.map_or(Unread::NotInSnapshot, Unread::Failed)];
        }
        let Some(role) = source.role() else {
            return Vec::new();
        };
        // If other nodes have the role too, a failed read of it is a gap.
        let users = self.sources_using(&role);
        if users.iter().any(|user| user.node_class.is_none()) {
            return Vec::new();
        }
        let iam = &self.unrecorded().account.iam;
        if iam.role(&role).is_none() {
            return vec![Unread::NotInSnapshot];
        }
        iam.failures_of(&role)
            .into_iter()
            .map(Unread::Failed)
            .collect()
    }

    fn unread_of_launches(&self) -> Vec<Unread<'a>> {
        let Some(eks) = self.unrecorded().eks() else {
            return Vec::new();
        };
        if eks.chain.is_none() {
            return vec![Unread::NotInSnapshot];
        }
        self.sources()
            .iter()
            .flat_map(|source| &source.scaling_groups)
            .filter_map(|group| group.shortfall.as_ref()?.last_launch.failure())
            .map(Unread::Failed)
            .collect()
    }
}
