//! Sends the notices that a look failed to send. The watch does this, because the queue brings a
//! failed message back only after 15 minutes.

use std::cell::Cell;
use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::error::first_error;
use super::{Error, Invocation};
use crate::core::concurrent::each;
use crate::core::ledger::{self, Look, Place, ResolveNothing, Store, Unsaid};
use crate::core::model::Scope;
use crate::core::trigger::Work;

const PLACES_AT_ONCE: usize = 4;
/// After this many failures SNS is taken to be down, and the other places wait for the next watch.
const MOST_FAILURES: usize = 8;

pub(super) async fn send(invocation: &Invocation<'_>, marks: &[Unsaid]) -> Result<(), Error> {
    // In a fixed order, places that always fail could keep the others waiting for ever.
    let mut marks: Vec<&Unsaid> = marks.iter().collect();
    fastrand::shuffle(&mut marks);
    let failures = Cell::new(0);
    let tried = marks
        .into_iter()
        .take_while(|_| failures.get() < MOST_FAILURES);
    let outcomes = each(tried, PLACES_AT_ONCE, async |mark| {
        let outcome = Box::pin(send_for(invocation, mark)).await;
        if outcome.is_err() {
            failures.update(|count| count + 1);
        }
        outcome
    })
    .await;

    let mut told = Vec::new();
    let mut results = Vec::new();
    for outcome in outcomes {
        match outcome {
            Ok(place) => told.extend(place),
            Err(error) => results.push(Err(error)),
        }
    }
    results.push(look_again(invocation, &told).await);
    first_error(results)
}

/// Gives the place, unless another worker is announcing its news at this moment.
async fn send_for(invocation: &Invocation<'_>, mark: &Unsaid) -> Result<Option<Place>, Error> {
    // Entering any look sends all that is owed, and this one changes nothing else.
    let look = Look {
        started: Timestamp::now(),
        cause: None,
        edit: None,
        seen: &[],
        whole_areas: Vec::new(),
        resolver: &ResolveNothing,
    };
    let place = mark.place();
    match invocation.enter(&place, &look).await {
        Ok(_) => {}
        Err(ledger::Error::Busy) => return Ok(None),
        Err(error) => return Err(error.into()),
    }
    // The mark is still there if nothing was owed.
    let table = &invocation.monitor.table;
    invocation.in_time(table.unmark_unsaid(mark)).await??;
    Ok(Some(place))
}

/// The look that failed neither updated its cluster's record nor queued a second look.
async fn look_again(invocation: &Invocation<'_>, places: &[Place]) -> Result<(), Error> {
    let Some(queue) = &invocation.monitor.queue else {
        return Ok(());
    };
    let globs = &invocation.reach().cluster_globs;
    let mut scopes = BTreeMap::new();
    for place in places {
        if let Some(cluster) = place.cluster_id()
            && invocation.admits_region(cluster.region)
        {
            let scope = scopes.entry((&place.account, cluster.region));
            scope
                .or_insert_with(|| Scope::within(globs))
                .add_cluster(cluster.region, cluster.name);
        }
    }
    for ((account, _region), scope) in scopes {
        let work = Work {
            account: account.clone(),
            scope: Some(scope),
            ..Work::default()
        };
        invocation
            .in_time(queue.send(work, SignedDuration::ZERO))
            .await??;
    }
    Ok(())
}
