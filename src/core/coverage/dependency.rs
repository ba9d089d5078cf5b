//! Records what a rule looks at.
//!
//! A rule is silent about what could not be read. So when it stops reporting a fault, the monitor
//! has to know whether the fault is over or only hidden. No rule lists its inputs for that. Each
//! accessor of `Coverage`, `ClusterView`, `NodeRole` and `NodeSource` that answers "nothing" for
//! a failed read notes its [`Dependency`] here, and the audit compares those with the gaps.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::ChainCheck;

/// Something that a rule has looked at, and that a failed read could hide.
///
/// A finding's own node sources are not listed: every finding rests on those.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependency {
    AwsAuth,
    /// All the access entries of the cluster.
    Entries,
    /// All the people whom the cluster maps, with their rights.
    Access,
    /// The effective identity of the finding's role.
    Identity,
    /// The finding's role in IAM, with its policies.
    Role,
    /// Running instances, and the instance profiles that they run under.
    Instances,
    /// All the managed node groups of the cluster.
    ManagedGroups,
    /// All the groups and Fargate profiles of the cluster, with their roles.
    EveryGroup,
    Stacks,
    /// What this check needs, in the cluster. It is hidden while the check is unchecked.
    Chain(ChainCheck),
}

pub type Dependencies = BTreeSet<Dependency>;

/// Where the accessors note what they were asked for. Clones share one record.
#[derive(Debug, Clone, Default)]
pub(super) struct Recorder(Rc<RefCell<Dependencies>>);

impl Recorder {
    pub fn note(&self, dependency: Dependency) {
        self.0.borrow_mut().insert(dependency);
    }

    /// Runs `work`, and gives what it looked at. A recording around this one does not see that.
    pub fn record<T>(&self, work: impl FnOnce() -> T) -> (T, Dependencies) {
        let outer = self.0.take();
        let result = work();
        (result, self.0.replace(outer))
    }
}
