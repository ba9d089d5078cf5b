//! What every step of one invocation needs: the monitor's settings and clients, and the deadline.

use std::time::Duration;

use jiff::Timestamp;
use tokio::time::{Instant, sleep, sleep_until, timeout_at};

use super::{Error, Monitor, Tally};
use crate::core::config::Config;
use crate::core::ledger::index::{Index, Record};
use crate::core::ledger::{self, Entry, LEASE, Ledger, Look, Outcome, Place, Store};
use crate::core::model::Failure;
use crate::io::aws::Session;
use crate::io::collect::organization::Reach;

/// A fifth of the time, but no more than this, is kept for freeing claims and answering.
const MOST_TIME_RESERVED: Duration = Duration::from_secs(15);
/// The waits for another worker's claim to be freed. Each is lengthened at random, up to double.
const CLAIM_WAITS_IN_MILLISECONDS: [u64; 4] = [50, 150, 400, 1000];

pub(super) struct Invocation<'a> {
    pub monitor: &'a Monitor,
    pub tally: &'a Tally,
    /// When work must stop.
    deadline: Instant,
}

impl<'a> Invocation<'a> {
    pub fn new(monitor: &'a Monitor, time_left: Duration, tally: &'a Tally) -> Self {
        let reserved = (time_left / 5).min(MOST_TIME_RESERVED);
        Self {
            monitor,
            tally,
            deadline: Instant::now() + time_left - reserved,
        }
    }

    pub fn config(&self) -> &'a Config {
        &self.monitor.settings.config
    }

    pub fn reach(&self) -> &'a Reach {
        &self.monitor.settings.reach
    }

    /// The session with the account and region in which the function runs.
    pub fn own_session(&self) -> &'a Session {
        &self.monitor.accounts.own
    }

    pub fn admits_account(&self, account: &str) -> bool {
        let own_account = &self.own_session().account;
        self.reach().accounts.admits(account, own_account)
    }

    pub fn admits_region(&self, region: &str) -> bool {
        let own_region = self.own_session().region();
        self.reach().regions.admits(region, own_region)
    }

    /// Drops the work at the deadline, so it must not be work that holds a claim.
    pub async fn in_time<T>(&self, work: impl Future<Output = T>) -> Result<T, ledger::Error> {
        if Instant::now() >= self.deadline {
            return Err(ledger::Error::OutOfTime);
        }
        timeout_at(self.deadline, Box::pin(work))
            .await
            .map_err(|_| ledger::Error::OutOfTime)
    }

    /// The index of every account. It is empty if there is no table.
    pub async fn whole_index(&self) -> Result<Index, Error> {
        match &self.monitor.table {
            Some(table) => Ok(self.in_time(table.whole_index()).await??),
            None => Ok(Index::default()),
        }
    }

    /// The index of one account. It is empty if there is no table.
    pub async fn index_of(&self, account: &str) -> Result<Index, Error> {
        match &self.monitor.table {
            Some(table) => Ok(self.in_time(table.index_of(account)).await??),
            None => Ok(Index::default()),
        }
    }

    /// Writes a record of the index, if there is a table.
    pub async fn remember(&self, record: &Record) -> Result<(), Error> {
        if let Some(table) = &self.monitor.table {
            self.in_time(table.remember(record)).await??;
        }
        Ok(())
    }

    /// The account's open findings that belong to no cluster.
    pub async fn open_entries_of(&self, account: &str) -> Result<Vec<Entry>, Failure> {
        let place = Place::of_account(account);
        let (_, mut entries) = self.monitor.table.load(&place).await?;
        entries.retain(|entry| entry.open);
        Ok(entries)
    }

    /// Enters a look in the ledger. If another worker has claimed the place, it waits a little
    /// before it fails as busy.
    pub async fn enter(&self, place: &Place, look: &Look<'_>) -> Result<Outcome, ledger::Error> {
        self.tally.keep_findings_of(look);
        for wait in CLAIM_WAITS_IN_MILLISECONDS {
            match self.try_to_enter(place, look).await {
                Err(ledger::Error::Busy) => {}
                result => return result,
            }
            sleep(Duration::from_millis(wait + fastrand::u64(..wait))).await;
        }
        self.try_to_enter(place, look).await
    }

    async fn try_to_enter(&self, place: &Place, look: &Look<'_>) -> Result<Outcome, ledger::Error> {
        if Instant::now() >= self.deadline {
            return Err(ledger::Error::OutOfTime);
        }
        let ledger = Ledger {
            store: &self.monitor.table,
            outlet: &self.monitor.topics,
            options: &self.monitor.notice_options,
        };
        let well_within_lease = Instant::now() + LEASE.unsigned_abs() * 2 / 3;
        let give_up = sleep_until(self.deadline.min(well_within_lease));
        let outcome = ledger.enter(place, look, Timestamp::now(), give_up).await?;
        self.tally.opened.update(|count| count + outcome.opened);
        Ok(outcome)
    }
}
