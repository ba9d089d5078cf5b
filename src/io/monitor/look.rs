//! One look: reads a scope of an account, and hands what it read to [`conclude`].

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use tokio::time::sleep;

use super::recall::{self, Histories};
use super::{Error, Invocation, conclude, read_request};
use crate::core::model::{Account, Scope};
use crate::core::monitor::{follow_up, packed_iam};
use crate::core::trigger::Work;
use crate::io::collect::{self, ReadRequest};

/// The rest of the time is for judging what was read, and announcing it.
const SHARE_FOR_READING: f64 = 0.8;
/// IAM is eventually consistent, so for this long after its creation a role may seem to be missing.
const IAM_LAG: SignedDuration = SignedDuration::from_secs(60);
const WAITS_FOR_NEW_ROLE: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(2)];

/// An account as a look read it.
pub(super) struct Reading {
    pub account: Account,
    /// When the oldest part of it began to be read.
    pub started: Timestamp,
    pub histories: Histories,
}

impl Reading {
    /// A reading whose clusters' histories have not been read.
    pub fn new(account: Account, started: Timestamp) -> Self {
        Self {
            account,
            started,
            histories: Histories::new(),
        }
    }
}

pub(super) async fn run(
    invocation: &Invocation<'_>,
    work: &Work,
    scope: Scope,
) -> Result<Reading, Error> {
    let index = invocation.index_of(&work.account).await?;
    let mut memory = index.memory(Timestamp::now());
    let request = invocation
        .in_time(read_request::build(
            invocation, work, scope, &index, &memory,
        ))
        .await??;
    let mut reading = invocation
        .in_share_of_time(SHARE_FOR_READING, read(invocation, work, request))
        .await?;
    reading.histories =
        Box::pin(recall::run(invocation, &mut reading.account, &mut memory)).await?;
    conclude::run(invocation, work, &reading, &index, &memory).await?;

    if let Some(queue) = &invocation.monitor.queue
        && let Some(further) = follow_up::across_regions(work, &reading.account, &index)
    {
        invocation
            .in_time(queue.send(further, SignedDuration::ZERO))
            .await??;
    }
    Ok(reading)
}

async fn read(invocation: &Invocation<'_>, work: &Work, mut request: ReadRequest) -> Reading {
    let mut iam_read_at = None;
    if let Some((packed, read_at)) = &work.iam
        && let Some(iam) = packed_iam::unpack(packed)
    {
        request.iam = Some(iam);
        iam_read_at = Some(*read_at);
    }
    let session = invocation.monitor.accounts.session(&work.account);
    let may_lag = has_recent_cause(work);
    let mut waits = WAITS_FOR_NEW_ROLE.into_iter();
    loop {
        let started = iam_read_at.unwrap_or_else(Timestamp::now);
        let account = collect::account(&session, request.clone()).await;
        if may_lag
            && let Some(role) = &work.awaited_role
            && account.iam.lacks_role(role)
            && let Some(wait) = waits.next()
        {
            sleep(wait).await;
        } else {
            return Reading::new(account, started);
        }
    }
}

fn has_recent_cause(work: &Work) -> bool {
    let time = work.cause.as_ref().and_then(|cause| cause.time);
    time.is_some_and(|time| time.duration_until(Timestamp::now()) < IAM_LAG)
}
