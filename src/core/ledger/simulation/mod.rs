//! Seeded histories of the real [`Ledger::enter`](super::Ledger::enter) and
//! [`history::record`](super::history::record), against a store and topics that fail,
//! with workers that race and die.

mod scheduler;
mod versions;
mod worker;
mod world;

use jiff::SignedDuration;
use world::{FAULTS, World};

use super::Audience;
use super::tests::{Readable, options};

const HISTORIES: u64 = 10_000;
const HISTORIES_WITH_AWS_AUTH: u64 = 200;

#[test]
fn every_history_ends_with_both_topics_knowing_the_truth() {
    let mut failures = 0;
    let mut openings = 0;
    for seed in 0..HISTORIES {
        let world = World::new(seed);
        play_history(&world, 9);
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

#[test]
fn every_history_of_aws_auth_is_true_and_keeps_its_last_good_version() {
    let mut failures = 0;
    let mut overfull = 0;
    for seed in 0..HISTORIES_WITH_AWS_AUTH {
        let mut world = World::new(seed);
        world.has_aws_auth = true;
        play_history(&world, 120);
        world.now.update(|now| now + SignedDuration::from_secs(1));
        world.archive.make_last_edit(&world);
        world.queue_message_in(SignedDuration::ZERO);
        scheduler::run(&world, &options(0), 0);

        world.archive.assert_is_up_to_date(&world);
        failures += world.failures.get();
        if world.archive.list.borrow().all().len() > 20 {
            overfull += 1;
        }
    }
    assert!(
        failures > 1000 && overfull > 10,
        "{failures} failures and {overfull} lists that kept an old good version exercise too little"
    );
}

fn play_history(world: &World, most_changes: usize) {
    let options = options(world.choose([0, 30]));
    world.failures_per_thousand.set(world.choose([0, 10, 40]));
    let changes = 2 + world.number_below(most_changes - 1);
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
