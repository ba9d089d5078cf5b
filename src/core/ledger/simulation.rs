//! Seeded histories of the real `record` against a store and topics that fail, with workers that race and die.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use super::tests::{Blind, finding};
use super::*;
use crate::core::finding::Severity;
use crate::core::model::{Call, FailureKind};

const HISTORIES: u64 = 10_000;
/// Fault 0, once it is there, stays.
const FAULTS: usize = 3;

#[derive(Default)]
struct Heard {
    open: Option<Severity>,
    last: Option<(Status, Severity)>,
    failures_then: usize,
    openings: usize,
}

#[derive(Default)]
struct World {
    seed: u64,
    random: RefCell<fastrand::Rng>,
    now: Cell<Timestamp>,
    /// In thousandths.
    failure_rate: Cell<u32>,
    failures: Cell<usize>,
    faults: RefCell<[Option<Severity>; FAULTS]>,
    onsets: RefCell<[usize; FAULTS]>,
    blind: Cell<bool>,
    /// For each fault: whether a look that could read has found it absent after one had found it there.
    seen: RefCell<[(bool, bool); FAULTS]>,
    head: RefCell<Head>,
    entries: RefCell<BTreeMap<String, Entry>>,
    heard: RefCell<BTreeMap<(bool, String), Heard>>,
    /// When each message becomes visible.
    queue: RefCell<Vec<Timestamp>>,
}

/// Lets another worker run.
async fn pause() {
    let mut paused = false;
    std::future::poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut paused, true) {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    })
    .await;
}

impl World {
    fn chance(&self, thousandths: u32) -> bool {
        self.random.borrow_mut().u32(..1000) < thousandths
    }

    fn pick(&self, below: usize) -> usize {
        self.random.borrow_mut().usize(..below)
    }

    fn fails(&self) -> bool {
        let fails = self.chance(self.failure_rate.get());
        self.failures.set(self.failures.get() + usize::from(fails));
        fails
    }

    fn wait(&self, time: SignedDuration) {
        self.now.set(self.now.get() + time);
    }

    /// A call can fail before it takes effect, or after.
    async fn call<T>(&self, effect: impl FnOnce() -> T) -> Result<T, Failure> {
        let failure = || {
            Failure::new(
                Call::Other("call".to_owned()),
                FailureKind::Other,
                "injected",
            )
        };
        pause().await;
        let result = (!self.fails()).then(effect).ok_or_else(failure)?;
        pause().await;
        if self.fails() {
            Err(failure())
        } else {
            Ok(result)
        }
    }

    fn hear(&self, people: bool, notice: &Notice) {
        let (mut all, severity, seed) =
            (self.heard.borrow_mut(), notice.finding.severity, self.seed);
        let heard = all.entry((people, notice.finding.id.clone())).or_default();
        let failed_since = self.failures.get() > heard.failures_then;
        let repeats = match notice.status {
            Status::Opened => heard.open.is_some(),
            Status::Resolved(_) => heard.open.is_none(),
            _ => heard.last == Some((notice.status, severity)),
        };
        assert!(
            !repeats || failed_since,
            "seed {seed}: {:?} repeats with no failure",
            notice.status
        );
        assert!(
            notice.status == Status::Opened || heard.last.is_some(),
            "seed {seed}: {:?} was never opened",
            notice.status
        );
        if let Status::Resolved(_) = notice.status {
            let fault: usize = notice.finding.id.parse().unwrap();
            assert!(
                self.seen.borrow()[fault].1,
                "seed {seed}: fault {fault} resolved, and no look read it as absent"
            );
        }
        heard.open = (!matches!(notice.status, Status::Resolved(_))).then_some(severity);
        heard.openings += usize::from(notice.status == Status::Opened);
        (heard.last, heard.failures_then) = (Some((notice.status, severity)), self.failures.get());
    }

    /// Handles one message, and says whether it may be deleted.
    async fn work(&self, policy: &Policy) -> bool {
        let (started, blind) = (self.now.get(), self.blind.get());
        let faults = if blind {
            [None; FAULTS]
        } else {
            *self.faults.borrow()
        };
        for (fault, (was_there, went)) in faults
            .iter()
            .zip(self.seen.borrow_mut().iter_mut())
            .filter(|_| !blind)
        {
            *went |= *was_there && fault.is_none();
            *was_there |= fault.is_some();
        }
        let seen: Vec<Finding> = faults
            .iter()
            .enumerate()
            .filter_map(|(at, severity)| Some(finding(&at.to_string(), (*severity)?)))
            .collect();
        for _ in 0..self.pick(30) {
            pause().await;
        }
        let whole = if self.chance(800) {
            vec!["region".to_owned()]
        } else {
            Vec::new()
        };
        let look = Look {
            started,
            cause: None,
            seen: &seen,
            whole,
            witness: &Blind(blind),
        };
        let give_up = std::future::poll_fn(|_| {
            if self.chance(200) && self.fails() {
                Poll::Ready(())
            } else {
                Poll::Pending
            }
        });
        let place = Place::of(&finding("0", Severity::Low));
        match record((self, self), &place, &look, policy, self.now.get(), give_up).await {
            Ok(Outcome {
                again: Some(due), ..
            }) => self
                .call(|| self.queue.borrow_mut().push(due))
                .await
                .is_ok(),
            result => result.is_ok(),
        }
    }

    fn change(&self) {
        let (at, severity) = (
            self.pick(FAULTS),
            [None, Some(Severity::High), Some(Severity::Critical)][self.pick(3)],
        );
        let fault = &mut self.faults.borrow_mut()[at];
        self.onsets.borrow_mut()[at] += usize::from(fault.is_none() && severity.is_some());
        *fault = severity.or(fault.filter(|_| at == 0));
        self.blind.set(self.chance(150));
        // Its event is lost, or comes once or twice, early or late.
        for _ in 0..self.pick(3) {
            self.queue
                .borrow_mut()
                .push(self.now.get() + SignedDuration::from_millis(self.pick(40) as i64));
        }
    }

    /// Runs up to three workers at a time until the changes are made and the queue is empty.
    fn run(&self, policy: &Policy, mut changes: usize) {
        let mut workers: Vec<Pin<Box<dyn Future<Output = bool>>>> = Vec::new();
        let redeliver = || {
            self.queue
                .borrow_mut()
                .push(self.now.get() + SignedDuration::from_secs(20))
        };
        for _ in 0..200_000 {
            self.wait(SignedDuration::from_millis(1));
            let next = self
                .queue
                .borrow()
                .iter()
                .copied()
                .enumerate()
                .min_by_key(|&(_, due)| due);
            if changes > 0 && self.chance(if workers.is_empty() { 500 } else { 40 }) {
                changes -= 1;
                self.change();
            } else if let Some((at, due)) = next.filter(|&(_, due)| {
                workers.is_empty() || due <= self.now.get() && workers.len() < 3
            }) {
                self.now.set(due.max(self.now.get()));
                self.queue.borrow_mut().swap_remove(at);
                workers.push(Box::pin(self.work(policy)));
            } else if !workers.is_empty() {
                let at = self.pick(workers.len());
                let dies = self.chance(300) && self.fails();
                let step = if dies {
                    Poll::Ready(false)
                } else {
                    workers[at]
                        .as_mut()
                        .poll(&mut Context::from_waker(Waker::noop()))
                };
                if let Poll::Ready(done) = step {
                    drop(workers.swap_remove(at));
                    if !done {
                        redeliver();
                    }
                }
            } else if changes == 0 {
                return;
            }
        }
        panic!("seed {}: the queue does not empty", self.seed);
    }
}

impl Store for World {
    async fn load(&self, _: &Place) -> Result<(Head, Vec<Entry>), Failure> {
        let head = self.call(|| self.head.borrow().clone()).await?;
        Ok((head, self.entries.borrow().values().cloned().collect()))
    }

    async fn advance(&self, _: &Place, head: &Head) -> Result<bool, Failure> {
        let follows = || self.head.borrow().revision + 1 == head.revision;
        self.call(|| follows().then(|| self.head.replace(head.clone())).is_some())
            .await
    }

    async fn put(&self, _: &Place, entry: &Entry) -> Result<(), Failure> {
        self.call(|| {
            drop(
                self.entries
                    .borrow_mut()
                    .insert(entry.finding.id.clone(), entry.clone()),
            )
        })
        .await
    }
}

impl Outlet for World {
    async fn publish(&self, notice: &Notice) -> Result<(), Failure> {
        self.call(|| self.hear(false, notice)).await
    }

    async fn alert(&self, _: &Place, notices: &[Notice]) -> Result<(), Failure> {
        self.call(|| notices.iter().for_each(|notice| self.hear(true, notice)))
            .await
    }
}

#[test]
fn every_history_ends_with_both_topics_knowing_the_truth() {
    let (mut failures, mut notices) = (0, 0);
    for seed in 0..HISTORIES {
        let world = World {
            seed,
            random: RefCell::new(fastrand::Rng::with_seed(seed)),
            ..World::default()
        };
        let policy = super::tests::policy([0, 30][world.pick(2)]);
        world.failure_rate.set([0, 10, 40][world.pick(3)]);
        world.run(&policy, 2 + world.pick(8));

        // Calm: sweeps an hour apart, which is also how long a flapping finding stays open.
        world.failure_rate.set(0);
        world.blind.set(false);
        for _ in 0..2 {
            world
                .queue
                .borrow_mut()
                .push(world.now.get() + SignedDuration::from_mins(61));
            world.run(&policy, 0);
        }
        for (people, fault) in [false, true]
            .into_iter()
            .flat_map(|people| (0..FAULTS).map(move |fault| (people, fault)))
        {
            let heard = world
                .heard
                .borrow_mut()
                .remove(&(people, fault.to_string()))
                .unwrap_or_default();
            assert_eq!(
                heard.open,
                world.faults.borrow()[fault],
                "seed {seed}: fault {fault}, people {people}"
            );
            assert!(
                world.failures.get() > 0 || heard.openings <= world.onsets.borrow()[fault],
                "seed {seed}: fault {fault} opened twice"
            );
            notices += heard.openings;
        }
        failures += world.failures.get();
    }
    assert!(
        failures > 10_000 && notices > 10_000,
        "{failures} failures and {notices} openings exercise too little"
    );
}
