//! Seeded histories of the real [`Ledger::enter`](super::Ledger::enter), against a store and topics
//! that fail, with workers that race and die.

mod scheduler;
mod worker;
mod world;

use jiff::SignedDuration;
use world::{FAULTS, World};

use super::Audience;
use super::tests::{Readable, options};

const HISTORIES: u64 = 10_000;

#[test]
fn every_history_ends_with_both_topics_knowing_the_truth() {
    let mut failures = 0;
    let mut openings = 0;
    for seed in 0..HISTORIES {
        let world = World::new(seed);
        play_history(&world);
        for audience in [Audience::Programs, Audience::People] {
            for fault in 0..FAULTS {
                assert_knows_the_truth(&world, audience, fault);
                openings += world.heard(audience, fault).openings;
            }
        }
        failures += world.failures.get();
    }
    assert!(
        failures > 10_000 && openings > 10_000,
        "{failures} failures and {openings} openings exercise too little"
    );
}

fn play_history(world: &World) {
    let options = options(world.choose([0, 30]));
    world.failures_per_thousand.set(world.choose([0, 10, 40]));
    let changes = 2 + world.number_below(8);
    scheduler::run(world, &options, changes);

    // Then nothing fails any more, and there are two sweeps. They are just over an hour apart,
    // which is how long a flapping finding stays open.
    world.failures_per_thousand.set(0);
    world.readable.set(Readable::Everything);
    for _ in 0..2 {
        world.queue_message_in(SignedDuration::from_mins(61));
        scheduler::run(world, &options, 0);
    }
}

fn assert_knows_the_truth(world: &World, audience: Audience, fault: usize) {
    let seed = world.seed;
    let heard = world.heard(audience, fault);
    let truth = world.faults.borrow()[fault];
    assert_eq!(
        heard.open, truth.severity,
        "seed {seed}: fault {fault}, {audience:?}"
    );
    assert!(
        world.failures.get() > 0 || heard.openings <= truth.onsets,
        "seed {seed}: fault {fault} opened twice"
    );
}
