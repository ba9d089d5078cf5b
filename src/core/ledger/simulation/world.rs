//! One cluster with its faults, and the table, topics and queue of its monitor.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::future::poll_fn;
use std::task::Poll;

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};

use super::versions::Archive;
use crate::core::finding::Severity;
use crate::core::ledger::tests::Readable;
use crate::core::ledger::{
    Audience, Entry, Head, Notice, NoticeOptions, Outlet, Place, Status, Store, Unsaid,
};
use crate::core::model::{Call, Failure, FailureKind};

/// Faults are numbered from 0, and a fault's number is the id of its finding.
pub const FAULTS: usize = 3;
/// Once this fault is there it stays, so it must never be announced as resolved.
const PERMANENT_FAULT: usize = 0;

#[derive(Clone, Copy, Default)]
pub struct Fault {
    /// `None` while the fault is absent.
    pub severity: Option<Severity>,
    /// How many times it has appeared.
    pub onsets: usize,
    pub was_seen: bool,
    /// Whether a look has found it absent after one had found it there.
    pub was_seen_to_end: bool,
}

/// What one audience has heard of one fault.
#[derive(Clone, Copy, Default)]
pub struct Heard {
    /// The severity with which it believes the finding to be open.
    pub open: Option<Severity>,
    pub openings: usize,
    last_notice: Option<(Status, Severity)>,
    failures_at_last_notice: usize,
}

#[derive(Default)]
pub struct World {
    pub seed: u64,
    random: RefCell<Rng>,
    pub now: Cell<Timestamp>,
    pub failures_per_thousand: Cell<u32>,
    /// How many failures have been injected.
    pub failures: Cell<usize>,
    pub faults: RefCell<[Fault; FAULTS]>,
    pub readable: Cell<Readable>,
    /// When each message becomes visible.
    pub queue: RefCell<Vec<Timestamp>>,
    /// Packing a version's text is slow, so only some histories have any.
    pub has_aws_auth: bool,
    pub archive: Archive,
    head: RefCell<Head>,
    entries: RefCell<BTreeMap<String, Entry>>,
    unsaid: RefCell<Option<Unsaid>>,
    heard: RefCell<BTreeMap<(Audience, usize), Heard>>,
}

/// Lets another worker run.
pub async fn pause() {
    let mut has_paused = false;
    poll_fn(|context| {
        context.waker().wake_by_ref();
        if has_paused {
            return Poll::Ready(());
        }
        has_paused = true;
        Poll::Pending
    })
    .await;
}

impl World {
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            random: RefCell::new(Rng::with_seed(seed)),
            ..Self::default()
        }
    }

    pub fn chance(&self, per_thousand: u32) -> bool {
        self.random.borrow_mut().u32(..1000) < per_thousand
    }

    pub fn number_below(&self, limit: usize) -> usize {
        self.random.borrow_mut().usize(..limit)
    }

    pub fn choose<T: Copy, const COUNT: usize>(&self, choices: [T; COUNT]) -> T {
        choices[self.number_below(COUNT)]
    }

    /// Decides whether to inject a failure here.
    pub fn fails(&self) -> bool {
        let fails = self.chance(self.failures_per_thousand.get());
        if fails {
            self.failures.update(|count| count + 1);
        }
        fails
    }

    pub fn queue_message_in(&self, delay: SignedDuration) {
        self.queue.borrow_mut().push(self.now.get() + delay);
    }

    /// Makes a fault appear, change or go away.
    pub fn change_a_fault(&self) {
        let number = self.number_below(FAULTS);
        let severity = self.choose([None, Some(Severity::High), Some(Severity::Critical)]);
        let fault = &mut self.faults.borrow_mut()[number];
        if fault.severity.is_none() && severity.is_some() {
            fault.onsets += 1;
        }
        if severity.is_some() || number != PERMANENT_FAULT {
            fault.severity = severity;
        }
        if self.has_aws_auth {
            self.archive.edit(self);
        }
        if self.chance(150) {
            self.readable.set(Readable::Nothing);
        } else {
            self.readable.set(Readable::Everything);
        }
        // Its event is lost, or comes once or twice, early or late.
        for _ in 0..self.number_below(3) {
            self.queue_message_in(SignedDuration::from_millis(self.number_below(40) as i64));
        }
    }

    /// A call to AWS, which can fail before it takes effect or after.
    pub async fn call<T>(&self, effect: impl FnOnce() -> T) -> Result<T, Failure> {
        self.pause_and_maybe_fail().await?;
        let result = effect();
        self.pause_and_maybe_fail().await?;
        Ok(result)
    }

    async fn pause_and_maybe_fail(&self) -> Result<(), Failure> {
        pause().await;
        if self.fails() {
            let call = Call::Other("call".to_owned());
            return Err(Failure::new(call, FailureKind::Other, "injected"));
        }
        Ok(())
    }

    pub fn heard(&self, audience: Audience, fault: usize) -> Heard {
        let all = self.heard.borrow();
        all.get(&(audience, fault)).copied().unwrap_or_default()
    }

    /// Whatever has failed, the watch must be able to find a notice that is owed.
    pub fn assert_what_is_owed_is_marked(&self, options: &NoticeOptions) {
        let entries = self.entries.borrow();
        let is_owed = entries.values().any(|entry| entry.owes_a_notice(options));
        assert!(
            !is_owed || self.unsaid.borrow().is_some(),
            "seed {}: a notice is owed, and nothing marks it",
            self.seed
        );
    }

    fn deliver(&self, audience: Audience, notice: &Notice) {
        let fault: usize = notice.finding.id.parse().unwrap();
        let mut heard = self.heard(audience, fault);
        self.assert_is_justified(notice, fault, &heard);

        heard.open = match notice.status {
            Status::Resolved(_) => None,
            _ => Some(notice.finding.severity),
        };
        if notice.status == Status::Opened {
            heard.openings += 1;
        }
        heard.last_notice = Some((notice.status, notice.finding.severity));
        heard.failures_at_last_notice = self.failures.get();
        self.heard.borrow_mut().insert((audience, fault), heard);
    }

    fn assert_is_justified(&self, notice: &Notice, fault: usize, heard: &Heard) {
        let seed = self.seed;
        let status = notice.status;
        let is_repeat = match status {
            Status::Opened => heard.open.is_some(),
            Status::Resolved(_) => heard.open.is_none(),
            _ => heard.last_notice == Some((status, notice.finding.severity)),
        };
        let has_failed_since = self.failures.get() > heard.failures_at_last_notice;
        assert!(
            !is_repeat || has_failed_since,
            "seed {seed}: {status:?} repeats with no failure"
        );
        assert!(
            status == Status::Opened || heard.last_notice.is_some(),
            "seed {seed}: {status:?} was never opened"
        );
        if let Status::Resolved(_) = status {
            assert!(
                self.faults.borrow()[fault].was_seen_to_end,
                "seed {seed}: fault {fault} resolved, and no look read it as absent"
            );
        }
    }
}

impl Store for World {
    async fn load(&self, _: &Place) -> Result<(Head, Vec<Entry>), Failure> {
        let head = self.call(|| self.head.borrow().clone()).await?;
        let entries = self.entries.borrow().values().cloned().collect();
        Ok((head, entries))
    }

    async fn advance(&self, _: &Place, head: &Head) -> Result<bool, Failure> {
        self.call(|| {
            let is_next = self.head.borrow().revision + 1 == head.revision;
            if is_next {
                self.head.replace(head.clone());
            }
            is_next
        })
        .await
    }

    async fn put(&self, _: &Place, entry: &Entry) -> Result<(), Failure> {
        self.call(|| {
            let mut entries = self.entries.borrow_mut();
            entries.insert(entry.finding.id.clone(), entry.clone());
        })
        .await
    }

    async fn mark_unsaid(&self, mark: &Unsaid) -> Result<(), Failure> {
        self.call(|| *self.unsaid.borrow_mut() = Some(mark.clone()))
            .await
    }

    async fn unmark_unsaid(&self, mark: &Unsaid) -> Result<(), Failure> {
        self.call(|| {
            self.unsaid.borrow_mut().take_if(|stored| stored == mark);
        })
        .await
    }
}

impl Outlet for World {
    async fn publish(&self, notice: &Notice) -> Result<(), Failure> {
        self.call(|| self.deliver(Audience::Programs, notice)).await
    }

    async fn alert(&self, _: &Place, notices: &[Notice]) -> Result<(), Failure> {
        self.call(|| {
            for notice in notices {
                self.deliver(Audience::People, notice);
            }
        })
        .await
    }
}
