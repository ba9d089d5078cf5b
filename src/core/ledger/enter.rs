//! Enters a look in the ledger and announces the news, in an order that survives a crash.

use std::pin::pin;

use futures::future::{Either, select};
use jiff::{SignedDuration, Timestamp};

use super::decide::{DecidedEntry, decide};
use super::{Audience, Entry, Head, Look, Notice, NoticeOptions, Outlet, Place, Unsaid};
use crate::core::concurrent::each;
use crate::core::model::Failure;

/// How long a claim keeps other workers out. Its holder must give up well before that.
pub const LEASE: SignedDuration = SignedDuration::from_secs(90);
const ENTRIES_AT_ONCE: usize = 8;

/// Where heads and entries are kept.
pub trait Store {
    /// The head must be read no later than the entries.
    async fn load(&self, place: &Place) -> Result<(Head, Vec<Entry>), Failure>;
    /// Writes the head if the stored one is its predecessor, and says whether it was.
    async fn advance(&self, place: &Place, head: &Head) -> Result<bool, Failure>;
    async fn put(&self, place: &Place, entry: &Entry) -> Result<(), Failure>;
    async fn mark_unsaid(&self, mark: &Unsaid) -> Result<(), Failure>;
    /// Removes the mark, unless a later one has replaced it.
    async fn unmark_unsaid(&self, mark: &Unsaid) -> Result<(), Failure>;
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("another worker is announcing this cluster's news")]
    Busy,
    #[error("the invocation is nearly out of time")]
    OutOfTime,
    #[error(transparent)]
    Failed(#[from] Failure),
}

/// What came of entering a look at one place.
#[derive(Debug)]
pub struct Outcome {
    /// The earliest time at which a second look can confirm something.
    pub look_again_at: Option<Timestamp>,
    /// Whether any finding of the place is open, or waits for a second look to open it. One that
    /// is announced only once does not count.
    pub has_live_findings: bool,
    /// How many findings were announced as opened.
    pub opened: usize,
}

/// The stored findings, together with the topics that hear of them.
pub struct Ledger<'a, S, O> {
    pub store: &'a S,
    pub outlet: &'a O,
    pub options: &'a NoticeOptions,
}

impl<S: Store, O: Outlet> Ledger<'_, S, O> {
    /// Enters the look and sends every notice that the place owes, including those that an earlier
    /// worker failed to send. If `give_up` completes first, it stops sending and frees its claim.
    pub async fn enter(
        &self,
        place: &Place,
        look: &Look<'_>,
        now: Timestamp,
        give_up: impl Future<Output = ()>,
    ) -> Result<Outcome, Error> {
        let (stored_head, entries) = self.store.load(place).await?;
        if stored_head.is_claimed(now) {
            return Err(Error::Busy);
        }
        let decision = decide(&stored_head, entries, look, self.options, now);
        let outcome = Outcome {
            look_again_at: decision.look_again_at,
            has_live_findings: decision
                .entries
                .iter()
                .any(|decided| decided.entry.is_live() && !decided.entry.is_announced_only_once()),
            opened: self.count_unannounced(&decision.entries),
        };
        let to_write = self.entries_to_write(decision.entries);
        let mut head = Head {
            revision: stored_head.revision + 1,
            claimed_until: None,
            looked: decision.looked,
        };
        if to_write.is_empty() {
            if head.looked != stored_head.looked {
                self.advance(place, &head).await?;
            }
            return Ok(outcome);
        }

        head.claimed_until = Some(now + LEASE);
        self.advance(place, &head).await?;
        let announced = match select(
            pin!(self.announce_under_mark(place, &head, to_write, now)),
            pin!(give_up),
        )
        .await
        {
            Either::Left((result, _)) => result.map_err(Error::from),
            Either::Right(_) => Err(Error::OutOfTime),
        };
        let released = self.store.advance(place, &head.released()).await;
        announced?;
        released?;
        Ok(outcome)
    }

    fn count_unannounced(&self, entries: &[DecidedEntry]) -> usize {
        entries
            .iter()
            .filter(|decided| decided.entry.is_unannounced(self.options))
            .count()
    }

    fn entries_to_write(&self, entries: Vec<DecidedEntry>) -> Vec<Entry> {
        entries
            .into_iter()
            .filter(|decided| decided.has_changed || decided.entry.owes_a_notice(self.options))
            .map(|decided| decided.entry)
            .collect()
    }

    /// Writes the head, unless another worker has written one since this worker read it.
    async fn advance(&self, place: &Place, head: &Head) -> Result<(), Error> {
        if self.store.advance(place, head).await? {
            Ok(())
        } else {
            Err(Error::Busy)
        }
    }

    /// If this fails or is cut short, the mark stays, and the next watch sends what is owed.
    async fn announce_under_mark(
        &self,
        place: &Place,
        head: &Head,
        entries: Vec<Entry>,
        now: Timestamp,
    ) -> Result<(), Failure> {
        if !entries
            .iter()
            .any(|entry| entry.owes_a_notice(self.options))
        {
            return self.announce(place, entries, now).await;
        }
        let mark = Unsaid::new(place, head.revision);
        self.store.mark_unsaid(&mark).await?;
        self.announce(place, entries, now).await?;
        self.store.unmark_unsaid(&mark).await
    }

    /// Stores the entries and sends their notices. One topic's failure does not keep the news from
    /// the other.
    async fn announce(
        &self,
        place: &Place,
        mut entries: Vec<Entry>,
        now: Timestamp,
    ) -> Result<(), Failure> {
        for entry in &mut entries {
            entry.mark_sending(self.options);
        }
        let stored = each(&entries, ENTRIES_AT_ONCE, |entry| {
            self.store.put(place, entry)
        })
        .await;
        for result in stored {
            result?;
        }

        let alerted = self.alert_people(place, &entries).await;
        let published = each(entries, ENTRIES_AT_ONCE, async |mut entry| {
            let published = self.publish_to_programs(&entry).await;
            let mut has_changed = false;
            if alerted.is_ok() {
                has_changed |= entry.mark_sent(Audience::People, self.options, now);
            }
            if published.is_ok() {
                has_changed |= entry.mark_sent(Audience::Programs, self.options, now);
            }
            if has_changed {
                self.store.put(place, &entry).await?;
            }
            published
        })
        .await;
        for result in published {
            result?;
        }
        alerted
    }

    async fn alert_people(&self, place: &Place, entries: &[Entry]) -> Result<(), Failure> {
        let notices: Vec<Notice> = entries
            .iter()
            .flat_map(|entry| entry.notices(Audience::People, self.options))
            .collect();
        if notices.is_empty() {
            return Ok(());
        }
        self.outlet.alert(place, &notices).await
    }

    async fn publish_to_programs(&self, entry: &Entry) -> Result<(), Failure> {
        for notice in entry.notices(Audience::Programs, self.options) {
            self.outlet.publish(&notice).await?;
        }
        Ok(())
    }
}
