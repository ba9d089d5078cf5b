//! What the function does with one message: it looks, enters the look, and queues a second one.

use std::future::poll_fn;
use std::task::Poll;

use jiff::Timestamp;

use super::world::{World, pause};
use crate::core::finding::{Finding, Severity};
use crate::core::ledger::history::{self, Sighting, VersionStore};
use crate::core::ledger::tests::{Readable, area, finding};
use crate::core::ledger::{Error, Ledger, Look, NoticeOptions, Place};

pub async fn handle_message(world: &World, options: &NoticeOptions) -> Result<(), Error> {
    world.assert_what_is_owed_is_marked(options);
    let started = world.now.get();
    let readable = world.readable.get();
    let seen = match readable {
        Readable::Everything => read_faults(world),
        Readable::Nothing => Vec::new(),
    };
    // Reading takes a while, so a look that started later may be entered first.
    for _ in 0..world.number_below(30) {
        pause().await;
    }
    let place = Place::of(&finding("0", Severity::Low));
    if world.has_aws_auth && readable == Readable::Everything {
        record_aws_auth(world, &place, started).await?;
    }
    let mut whole_areas = Vec::new();
    if world.chance(800) {
        whole_areas.push(area());
    }
    let look = Look {
        started,
        cause: None,
        edit: None,
        seen: &seen,
        whole_areas,
        resolver: &readable,
    };

    let ledger = Ledger {
        store: world,
        outlet: world,
        options,
    };
    let give_up = run_out_of_time(world);
    let outcome = ledger
        .enter(&place, &look, world.now.get(), give_up)
        .await?;
    if let Some(due) = outcome.look_again_at {
        world.call(|| world.queue.borrow_mut().push(due)).await?;
    }
    Ok(())
}

async fn record_aws_auth(world: &World, place: &Place, read_at: Timestamp) -> Result<(), Error> {
    let (aws_auth, harm) = world.archive.read(read_at);
    let sighting = Sighting {
        read_at,
        cluster_created: None,
        aws_auth: Some(&aws_auth),
        cause: None,
        harm,
    };
    let stored = world.versions(place).await?;
    history::record(world, place, stored, &sighting).await?;
    Ok(())
}

fn read_faults(world: &World) -> Vec<Finding> {
    let mut seen = Vec::new();
    for (number, fault) in world.faults.borrow_mut().iter_mut().enumerate() {
        if let Some(severity) = fault.severity {
            fault.was_seen = true;
            seen.push(finding(&number.to_string(), severity));
        } else if fault.was_seen {
            fault.was_seen_to_end = true;
        }
    }
    seen
}

/// Completes at a random moment, or more often never.
fn run_out_of_time(world: &World) -> impl Future<Output = ()> {
    poll_fn(|_| {
        if world.chance(200) && world.fails() {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
}
