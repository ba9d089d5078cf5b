//! Reads the history of each cluster that a look has read, and adds it to the look's memory.

use std::collections::{BTreeMap, BTreeSet};

use super::{Error, Invocation};
use crate::core::concurrent::each;
use crate::core::coverage::{Memory, Past, StoredVersion};
use crate::core::ledger::Place;
use crate::core::ledger::history::{History, VersionStore};
use crate::core::model::{Account, Cluster, ClusterId, Failure, FailureKind, Read, RoleName};
use crate::io::aws::deadline;
use crate::io::collect;
use crate::io::table::Table;

const CLUSTERS_AT_ONCE: usize = 8;
/// The roles that only the history names serve a fix, which can do without them.
const SHARE_FOR_ROLES: f64 = 0.2;

/// A place whose history could not be read must not be entered: without it, a lock-out would seem
/// to be over.
pub(super) type Histories = BTreeMap<Place, Result<History, Failure>>;

/// Also reads into the account the roles that only a history names.
pub(super) async fn run(
    invocation: &Invocation<'_>,
    account: &mut Account,
    memory: &mut Memory,
) -> Result<Histories, Error> {
    let Some(table) = &invocation.monitor.table else {
        return Ok(Histories::new());
    };
    let mut histories = invocation.in_time(read_lists(table, account)).await?;

    let known = histories.values().flatten();
    let roles: BTreeSet<RoleName> = known
        .flat_map(|history| history.access.arns_to_look_up())
        .filter_map(|arn| account.own_role(arn))
        .collect();
    let session = invocation.monitor.accounts.session(&account.id);
    let look_up = collect::iam::look_up(&session, &mut account.iam, roles);
    invocation
        .in_time(deadline::share(SHARE_FOR_ROLES, look_up))
        .await?;

    for (place, result) in &mut histories {
        let (Some(cluster), Ok(history)) = (place.cluster_id(), &result) else {
            continue;
        };
        match invocation
            .in_time(past_of(table, place, history, account))
            .await?
        {
            Ok(past) => memory.set_past(cluster, past),
            Err(failure) => *result = Err(failure),
        }
    }
    Ok(histories)
}

async fn read_lists(table: &Table, account: &Account) -> Histories {
    let mut places = Vec::new();
    for region in &account.regions {
        for name in region.cluster_names() {
            if account.scope.has_cluster(&region.name, name) {
                let region = &region.name;
                places.push(Place::of_cluster(&account.id, ClusterId { region, name }));
            }
        }
    }
    let histories = each(places, CLUSTERS_AT_ONCE, async |place| {
        let history = table.history(&place).await;
        (place, history)
    });
    histories.await.into_iter().collect()
}

async fn past_of(
    table: &Table,
    place: &Place,
    history: &History,
    account: &Account,
) -> Result<Past, Failure> {
    let eks = place.cluster_id().and_then(|id| account.eks_cluster(id));
    let History { versions, access } = history.clone().of(eks);
    let mut past = access.past();
    for role in access.roles() {
        if account.iam.lacks_role(&role.name())
            && let Some(id) = role.id()
        {
            past.lost_roles
                .extend(table.role_definition(place, &id).await?);
        }
    }
    if eks.is_some_and(refuses_the_auditor)
        && let (Some(newest), Some(last_good)) = (versions.newest(), versions.last_good())
        && let Some(config_map) = table.config_map(place, newest).await?
    {
        past.last_aws_auth = Some(StoredVersion {
            config_map,
            last_good: last_good.number,
            ledger: table.address().clone(),
        });
    }
    Ok(past)
}

fn refuses_the_auditor(cluster: &Cluster) -> bool {
    let failure = cluster.aws_auth.as_ref().and_then(Read::failure);
    failure.is_some_and(|failure| failure.kind == FailureKind::Unauthorized)
}
