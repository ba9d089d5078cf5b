//! Finds the cluster that an edit means, in the account as the edits before it have left it.

use super::Refusal;
use crate::core::model::{Account, Call, Failure, FailureKind, OwnedClusterId, Region};
use crate::core::what_if::edits::ClusterSearch;

/// Where the cluster is, or `None` if it is not among those that could be read.
pub fn find(account: &Account, wanted: &ClusterSearch) -> Result<Option<OwnedClusterId>, Refusal> {
    let name = match &wanted.name {
        Some(name) => name.clone(),
        None if knows_every_cluster(account) => only_cluster(account, wanted)?,
        None => return Ok(None),
    };
    let regions: Vec<&Region> = account
        .regions
        .iter()
        .filter(|region| {
            wanted
                .region
                .as_ref()
                .is_none_or(|wanted| *wanted == region.name)
        })
        .filter(|region| has_readable_cluster(region, &name))
        .collect();
    match regions.as_slice() {
        [] => Ok(None),
        [region] => Ok(Some(OwnedClusterId {
            region: region.name.clone(),
            name,
        })),
        _ => Err(Refusal::AmbiguousRegion { cluster: name }),
    }
}

fn has_readable_cluster(region: &Region, name: &str) -> bool {
    let listed = region.clusters.found().and_then(|all| all.get(name));
    listed.is_some_and(|cluster| cluster.found().is_some())
}

/// What to report when [`find`] finds nothing.
pub fn not_found(wanted: ClusterSearch) -> Failure {
    let cluster = wanted.name.map_or_else(
        || "its cluster".to_owned(),
        |name| format!("its cluster, {name},"),
    );
    Failure::new(
        Call::Other(format!("the cluster of {}", wanted.wanted_by)),
        FailureKind::NotFound,
        format!("{cluster} is not in the audited accounts and regions"),
    )
}

/// Refuses only if no failed read could hide a cluster of this name.
pub fn require(account: &Account, name: String) -> Result<(), Refusal> {
    let may_be_listed = account.regions.iter().any(|region| {
        region
            .clusters
            .found()
            .is_none_or(|clusters| clusters.contains_key(&name))
    });
    if may_be_listed || account.failure.is_some() {
        Ok(())
    } else {
        Err(Refusal::NoSuchCluster { name })
    }
}

fn knows_every_cluster(account: &Account) -> bool {
    account.failure.is_none()
        && account.regions.iter().all(|region| {
            region.clusters.found().is_some() && region.clusters.failures().next().is_none()
        })
}

fn only_cluster(account: &Account, wanted: &ClusterSearch) -> Result<String, Refusal> {
    let names: Vec<String> = account
        .regions
        .iter()
        .flat_map(Region::clusters)
        .map(|(name, _)| name.clone())
        .collect();
    match names.as_slice() {
        [only] => Ok(only.clone()),
        _ => Err(Refusal::AmbiguousCluster {
            wanted_by: wanted.wanted_by.clone(),
            candidates: names,
        }),
    }
}
