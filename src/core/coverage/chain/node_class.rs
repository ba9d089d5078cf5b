//! Ties the node classes that pools use to the cluster's sources.

use super::ChainCheck;
use crate::core::coverage::{Binding, ClusterView, Dependency, NodeSource};
use crate::core::model::{NodeClass, RoleName};

impl<'a> ClusterView<'a> {
    /// The running pools that refer to the class. If there are none, the sources that stand for it:
    /// its own, or else those of its kind that have its role.
    pub fn sources_of_class(&self, class: &NodeClass) -> Vec<&NodeSource<'a>> {
        let mut sources: Vec<&NodeSource> = self.sources().iter().collect();
        if sources.iter().any(|source| source.is_pool_of(class)) {
            sources.retain(|source| source.is_pool_of(class));
        } else {
            let binding = Binding::of_class(self.unrecorded().account, class);
            sources.retain(|source| source.stands_for(class, binding));
        }
        sources
    }

    /// Whether a node class in use names the role. While the classes cannot be read, the monitor
    /// goes by when they last could, so that losing that read opens no finding.
    pub fn is_role_of_a_class(&self, role: &RoleName) -> bool {
        if self.has_unread_node_classes() {
            return self.remembered_class_roles.contains(role);
        }
        let snapshot = self.unrecorded();
        snapshot
            .node_classes()
            .iter()
            .any(|class| Binding::of_class(snapshot.account, class).role().as_ref() == Some(role))
    }

    /// The roles that its node classes named when the monitor last read them.
    pub fn remembered_class_roles(&self) -> &[RoleName] {
        self.remembered_class_roles
    }

    /// Whether it is an EKS cluster that may have node classes which are not known.
    pub fn has_unread_node_classes(&self) -> bool {
        let Some(eks) = self.unrecorded().eks() else {
            return false;
        };
        let Some(chain) = &eks.chain else {
            return true;
        };
        let objects = chain.kubernetes.as_ref();
        objects.is_some_and(|objects| objects.node_classes.failure().is_some())
    }

    /// The ARN of the role that a running pool's class names. Once that role is deleted, the pool's
    /// instances no longer show it.
    pub fn role_by_class_of(&self, pool: &NodeSource) -> Option<&'a str> {
        self.note(Dependency::Chain(ChainCheck::NodeClasses));
        let snapshot = self.unrecorded();
        let classes = snapshot.node_classes();
        let class = classes.iter().find(|class| pool.is_pool_of(class))?;
        match Binding::of_class(snapshot.account, class) {
            Binding::Role(arn) => Some(arn),
            _ => None,
        }
    }
}
