//! Decides what is news, and remembers what each topic was told.
//!
//! Findings are kept by place: a cluster, or an account for those that have none. A worker claims the place with a
//! conditional write that lapses, writes down what it is about to say, says it, and writes down that it did. So a
//! crash can repeat a notice and cannot lose one.

mod decide;
mod entry;
pub mod known;
#[cfg(test)]
mod simulation;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::pin::pin;

pub use decide::{Look, Witness};
pub use entry::{Audience, Entry, Notice, Policy, Status};
use futures::future::{Either, select};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::core::concurrent::each;
use crate::core::finding::Finding;
use crate::core::model::{ClusterId, Failure};

/// How long a claim keeps others out. Its holder gives up well before that.
pub const LEASE: SignedDuration = SignedDuration::from_secs(90);
const AT_ONCE: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub account: String,
    /// Region and name.
    pub cluster: Option<(String, String)>,
}

impl Place {
    pub fn cluster_id(&self) -> Option<ClusterId<'_>> {
        let (region, name) = self.cluster.as_ref()?;
        Some(ClusterId { region, name })
    }

    pub fn of(finding: &Finding) -> Self {
        Self {
            account: finding.account.clone().unwrap_or_default(),
            cluster: finding.region.clone().zip(finding.cluster.clone()),
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Head {
    /// Rises with every write, which is conditional on it.
    pub revision: u64,
    pub claimed_until: Option<Timestamp>,
    /// When the newest look began that covered all findings of a region here; the empty key is for those of none.
    pub looked: BTreeMap<String, Timestamp>,
}

pub trait Store {
    /// The head must be read no later than the entries.
    async fn load(&self, place: &Place) -> Result<(Head, Vec<Entry>), Failure>;
    /// Writes the head if the stored one is its predecessor, and says whether it was.
    async fn advance(&self, place: &Place, head: &Head) -> Result<bool, Failure>;
    async fn put(&self, place: &Place, entry: &Entry) -> Result<(), Failure>;
}

pub trait Outlet {
    /// Tells programs of one change.
    async fn publish(&self, notice: &Notice) -> Result<(), Failure>;
    /// Tells people all the news of one place.
    async fn alert(&self, place: &Place, notices: &[Notice]) -> Result<(), Failure>;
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

#[derive(Debug, Default)]
pub struct Outcome {
    /// When a second look can settle something.
    pub again: Option<Timestamp>,
    /// Whether anything here is open or waiting to be.
    pub troubled: bool,
    pub opened: usize,
}

/// Enters a look in the ledger and announces what is owed. When `give_up` ends, the claim is freed.
pub async fn record(
    (store, outlet): (&impl Store, &impl Outlet),
    place: &Place,
    look: &Look<'_>,
    policy: &Policy,
    now: Timestamp,
    give_up: impl Future<Output = ()>,
) -> Result<Outcome, Error> {
    let (stored, entries) = store.load(place).await?;
    if stored.claimed_until.is_some_and(|until| until > now) {
        return Err(Error::Busy);
    }
    let decision = decide::decide(&stored, entries, look, policy, now);
    let (to_write, again) = (
        decision
            .entries
            .iter()
            .filter(|(entry, changed)| *changed || entry.owes(policy)),
        decision.again,
    );
    let to_write: Vec<Entry> = to_write.map(|(entry, _)| entry.clone()).collect();
    let troubled = decision.entries.iter().any(|(entry, _)| entry.is_live());
    let opened = to_write
        .iter()
        .filter(|entry| entry.is_unannounced(policy))
        .count();

    let claimed_until = (!to_write.is_empty()).then(|| now + LEASE);
    let head = Head {
        revision: stored.revision + 1,
        claimed_until,
        looked: decision.looked,
    };
    if (claimed_until.is_some() || head.looked != stored.looked)
        && !store.advance(place, &head).await?
    {
        return Err(Error::Busy);
    }
    if claimed_until.is_some() {
        let announced = match select(
            pin!(announce(store, outlet, place, to_write, policy, now)),
            pin!(give_up),
        )
        .await
        {
            Either::Left((result, _)) => result.map_err(Error::from),
            Either::Right(_) => Err(Error::OutOfTime),
        };
        let freed = store
            .advance(
                place,
                &Head {
                    revision: head.revision + 1,
                    claimed_until: None,
                    ..head
                },
            )
            .await;
        announced?;
        freed?;
    }
    Ok(Outcome {
        again,
        troubled,
        opened,
    })
}

/// One topic's failure does not keep the news from the other.
async fn announce(
    store: &impl Store,
    outlet: &impl Outlet,
    place: &Place,
    mut entries: Vec<Entry>,
    policy: &Policy,
    now: Timestamp,
) -> Result<(), Failure> {
    entries.iter_mut().for_each(|entry| entry.intend(policy));
    each(&entries, AT_ONCE, |entry| store.put(place, entry))
        .await
        .into_iter()
        .collect::<Result<(), _>>()?;

    let for_people: Vec<Notice> = entries
        .iter()
        .flat_map(|entry| entry.notices(Audience::People, policy))
        .collect();
    let alerted = if for_people.is_empty() {
        Ok(())
    } else {
        outlet.alert(place, &for_people).await
    };
    let finish = async |mut entry: Entry| {
        let mut published = Ok(());
        for notice in entry.notices(Audience::Programs, policy) {
            published = outlet.publish(&notice).await;
            if published.is_err() {
                break;
            }
        }
        let heard = [
            (Audience::People, &alerted),
            (Audience::Programs, &published),
        ]
        .into_iter()
        .filter(|(_, sent)| sent.is_ok());
        if heard
            .filter(|(audience, _)| entry.confirm(*audience, policy, now))
            .count()
            > 0
        {
            store.put(place, &entry).await?;
        }
        published
    };
    each(entries, AT_ONCE, finish)
        .await
        .into_iter()
        .collect::<Result<(), _>>()
        .and(alerted)
}
