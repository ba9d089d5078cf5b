//! Edits to a cluster's node classes and node pools.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::{chain_mut, cni, compute, region_mut};
use crate::core::model::{
    Account, Call, Failure, FailureKind, KubernetesObjects, NodeClass, NodeClassId,
    NodeClassIdentity, OwnedClusterId, Owner, Read, RoleName, Unpaired,
};
use crate::core::what_if::edits::ClassEdit;

/// The classes that a change has edited or has given to a pool, each with its cluster.
pub type Written = BTreeSet<(OwnedClusterId, NodeClassId)>;

/// All of a cluster's classes and pools, whether or not they are paired.
struct Inventory {
    classes: BTreeMap<NodeClassId, NodeClass>,
    /// The class that each pool refers to.
    pools: BTreeMap<String, NodeClassId>,
}

pub fn edit_class(
    account: &mut Account,
    cluster: &OwnedClusterId,
    id: NodeClassId,
    edit: ClassEdit,
    now: Timestamp,
) {
    let identity = match edit {
        // Karpenter drops a path.
        ClassEdit::PutWithRole(role) => Some(NodeClassIdentity::Role(
            account.role_arn(&RoleName::in_arn(&role)),
        )),
        ClassEdit::PutWithProfile(profile) => Some(NodeClassIdentity::Profile(profile)),
        ClassEdit::Delete => None,
    };
    with_inventory(account, cluster, |inventory| {
        let old = inventory.classes.remove(&id);
        if let Some(identity) = identity {
            let class = NodeClass {
                kind: id.kind,
                name: id.name.clone(),
                identity,
                pools: Vec::new(),
                failed_conditions: Vec::new(),
                created: old.map_or(Some(now), |old| old.created),
            };
            inventory.classes.insert(id, class);
        }
    });
}

/// A pool that is deleted takes its instances with it.
pub fn edit_pool(
    account: &mut Account,
    cluster: &OwnedClusterId,
    pool: String,
    class: Option<NodeClassId>,
) {
    if class.is_none()
        && let Some(region) = region_mut(account, &cluster.region)
    {
        compute::terminate_instances(region, |instance| {
            instance.cluster == cluster.name
                && matches!(&instance.owner, Owner::Karpenter(name) | Owner::AutoMode(name) if *name == pool)
        });
    }
    with_inventory(account, cluster, |inventory| {
        inventory.pools.remove(&pool);
        inventory.pools.extend(class.map(|class| (pool, class)));
    });
}

/// The written classes that no pool uses, and the pools that lack one of them, as `KIND/NAME`.
pub fn unpaired_among(account: &Account, written: &Written) -> Vec<String> {
    let mut names = Vec::new();
    for (cluster, id) in written {
        let chain = account
            .eks_cluster(cluster.id())
            .and_then(|cluster| cluster.chain.as_ref());
        let Some(unpaired) = chain.and_then(|chain| chain.kubernetes.as_ref()?.unpaired.as_ref())
        else {
            continue;
        };
        if unpaired.classes.iter().any(|class| class.id() == *id) {
            names.push(format!("{}/{}", id.kind.name(), id.name));
        }
        let waiting = unpaired.pools.iter().filter(|(_, class)| *class == id);
        names.extend(waiting.map(|(pool, _)| format!("NodePool/{pool}")));
    }
    names
}

/// If the classes and pools were not read, it is unknown what an edit pairs up.
fn with_inventory(
    account: &mut Account,
    cluster: &OwnedClusterId,
    edit: impl FnOnce(&mut Inventory),
) {
    let objects = chain_mut(account, cluster.id()).map(cni::objects_of);
    let edited = objects.ok_or_else(not_in_snapshot).and_then(|objects| {
        let mut inventory = Inventory::of(objects)?;
        edit(&mut inventory);
        inventory.store_in(objects);
        Ok(())
    });
    if let Err(failure) = edited {
        account
            .unknowns_in_clusters
            .push((cluster.clone(), failure));
    }
}

fn not_in_snapshot() -> Failure {
    Failure::new(
        Call::Other("the cluster's node classes".to_owned()),
        FailureKind::NotFound,
        "the snapshot was taken without them",
    )
}

impl Inventory {
    fn of(objects: &KubernetesObjects) -> Result<Self, Failure> {
        if let Some(failure) = objects.node_classes.failure() {
            return Err(failure.clone());
        }
        let unpaired = objects.unpaired.as_ref().ok_or_else(not_in_snapshot)?;
        let mut inventory = Self {
            classes: BTreeMap::new(),
            pools: unpaired.pools.clone(),
        };
        for class in objects
            .node_classes
            .found()
            .into_iter()
            .flatten()
            .chain(&unpaired.classes)
        {
            let mut class = class.clone();
            for pool in std::mem::take(&mut class.pools) {
                inventory.pools.insert(pool, class.id());
            }
            inventory.classes.insert(class.id(), class);
        }
        Ok(inventory)
    }

    fn store_in(mut self, objects: &mut KubernetesObjects) {
        let mut waiting = BTreeMap::new();
        for (pool, id) in self.pools {
            match self.classes.get_mut(&id) {
                Some(class) => class.pools.push(pool),
                None => {
                    waiting.insert(pool, id);
                }
            }
        }
        let (idle, in_use) = self
            .classes
            .into_values()
            .partition(|class| class.pools.is_empty());
        objects.node_classes = Read::Found(in_use);
        objects.unpaired = Some(Unpaired {
            classes: idle,
            pools: waiting,
        });
    }
}
