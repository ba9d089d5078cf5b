//! The function's work: from a task to looks, and from looks to the ledger, the topics and the queue.

mod index;
mod look;
mod route;
mod settings;
mod sweep;
mod watch;
mod witness;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::time::Duration;

use jiff::SignedDuration;
use serde_json::{Value, json};
pub use settings::Settings;
use tokio::time::{Instant, timeout_at};

use crate::core::audit::Report;
use crate::core::finding::{Cause, Finding};
use crate::core::ledger::known::Known;
use crate::core::ledger::{self, Policy};
use crate::core::model::Failure;
use crate::core::text::code;
use crate::core::trigger::{AuditRequest, BadPayload, Event, Payload, Task, Work};
use crate::io::aws::Accounts;
use crate::io::collect::ReadRequest;
use crate::io::collect::organization::{Choice, Reach};
use crate::io::queue::Queue;
use crate::io::table::Table;
use crate::io::topics::Topics;

/// Lambda refuses an answer of more than 6 MB.
const MOST_ANSWER_BYTES: usize = 6_000_000;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Payload(#[from] BadPayload),
    /// The request is well formed and cannot be served.
    #[error("{0}")]
    Request(String),
    #[error(transparent)]
    Ledger(#[from] ledger::Error),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::Ledger(failure.into())
    }
}

impl Error {
    /// The `errorType` that callers see.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Payload(_) => "BadPayload",
            Self::Request(_) => "BadRequest",
            Self::Ledger(ledger::Error::Busy) => "Busy",
            Self::Ledger(ledger::Error::OutOfTime) => "OutOfTime",
            Self::Ledger(ledger::Error::Failed(_)) => "CallFailed",
        }
    }
}

pub enum Answer {
    Report(Box<Report>),
    Json(Value),
}

/// What one invocation did.
#[derive(Debug, Default)]
pub struct Tally {
    pub looks: Cell<usize>,
    pub opened: Cell<usize>,
    pub sweeps: Cell<usize>,
    pub failed_records: Cell<usize>,
    /// Every finding that a look saw, news or not, if the caller wants them.
    pub seen: Option<RefCell<Vec<Finding>>>,
}

fn add(counter: &Cell<usize>, more: usize) {
    counter.set(counter.get() + more);
}

/// Lives as long as the process, so that clients and credentials are made once.
pub struct Monitor {
    settings: Settings,
    accounts: Accounts,
    topics: Topics,
    table: Option<Table>,
    queue: Option<Queue>,
    policy: Policy,
    /// The organization's accounts, as last listed.
    members: RefCell<BTreeSet<String>>,
}

/// One invocation.
struct Run<'a> {
    monitor: &'a Monitor,
    /// Work ends here, which leaves time to free a claim and to answer.
    stop_at: Instant,
    tally: &'a Tally,
}

impl std::ops::Deref for Run<'_> {
    type Target = Monitor;

    fn deref(&self) -> &Monitor {
        self.monitor
    }
}

impl Monitor {
    pub fn new(settings: Settings, accounts: Accounts) -> Self {
        let own = &accounts.own;
        let topics = Topics::new(
            own,
            settings.findings_topic.clone(),
            settings.alerts_topic.clone(),
        );
        let table = settings
            .table
            .as_ref()
            .map(|name| Table::new(own.config(), name));
        let queue = settings
            .queue_url
            .as_ref()
            .map(|url| Queue::new(own.config(), url));
        // A second look needs the queue to bring it, and the table to remember the first.
        let settle = if table.is_some() && queue.is_some() {
            settings.settle
        } else {
            SignedDuration::ZERO
        };
        let policy = Policy {
            settle,
            alert_threshold: settings.config.alert_threshold,
            audiences: topics.audiences(),
        };
        Self {
            settings,
            accounts,
            topics,
            table,
            queue,
            policy,
            members: RefCell::default(),
        }
    }

    pub async fn handle(
        &self,
        payload: Payload,
        time_left: Duration,
        tally: &Tally,
    ) -> Result<Answer, Error> {
        let run = Run {
            monitor: self,
            stop_at: Instant::now() + time_left - (time_left / 5).min(Duration::from_secs(15)),
            tally,
        };
        match payload {
            Payload::One(Task::Audit(request)) => run
                .in_time(self.audit(request))
                .await?
                .map(|report| Answer::Report(Box::new(report))),
            Payload::One(task) => {
                run.all(vec![task])
                    .await
                    .into_iter()
                    .try_for_each(|(_, result)| result)?;
                Ok(Answer::Json(
                    json!({"looks": tally.looks.get(), "opened": tally.opened.get()}),
                ))
            }
            Payload::Batch(records) => Ok(Answer::Json(run.batch(records).await)),
        }
    }

    async fn audit(&self, request: AuditRequest) -> Result<Report, Error> {
        let (own, reach) = (&self.accounts.own, &self.settings.reach);
        if let Some(account) = request
            .account
            .as_ref()
            .filter(|&id| *id != own.account && !reach.accounts.admits(id, &own.account))
        {
            return Err(Error::Request(format!(
                "account {} is not among AUDITOR_ACCOUNTS",
                code(account)
            )));
        }
        let narrowed = |word: Option<String>,
                        parse: fn(&[String]) -> Result<Choice, String>,
                        whole: &Choice| {
            word.map_or(Ok(whole.clone()), |word| parse(&[word]))
                .map_err(Error::Request)
        };
        let reach = Reach {
            accounts: narrowed(request.account, Choice::accounts, &reach.accounts)?,
            regions: narrowed(request.region, Choice::regions, &reach.regions)?,
            cluster_globs: reach.cluster_globs.clone(),
        };
        let clusters = request.cluster.as_slice();
        let snapshot = reach
            .snapshot(&self.accounts, clusters, &ReadRequest::default())
            .await;
        snapshot
            .require_clusters(clusters)
            .map_err(Error::Request)?;
        Ok(crate::core::audit::snapshot(
            &snapshot,
            &self.settings.config,
            snapshot.taken_at,
        ))
    }

    async fn known(&self, account: Option<&str>) -> Result<Vec<Known>, Failure> {
        match &self.table {
            Some(table) => table.known(account).await,
            None => Ok(Vec::new()),
        }
    }
}

impl Answer {
    /// The answer as Lambda can return it.
    pub fn into_json(self) -> Result<Box<serde_json::value::RawValue>, Error> {
        let json = match &self {
            Self::Report(report) => serde_json::value::to_raw_value(report),
            Self::Json(value) => serde_json::value::to_raw_value(value),
        };
        let json = json.map_err(|error| Error::Request(error.to_string()))?;
        if json.get().len() > MOST_ANSWER_BYTES {
            let advice = "narrow it with \"account\", \"region\" or \"cluster\", or run `eks-role-auditor audit`";
            return Err(Error::Request(format!(
                "the report has {} bytes, and Lambda returns at most 6 MB; {advice}",
                json.get().len()
            )));
        }
        Ok(json)
    }
}

impl Run<'_> {
    /// For work that holds no claim, and so can be dropped at any point.
    async fn in_time<T>(&self, work: impl Future<Output = T>) -> Result<T, ledger::Error> {
        if Instant::now() >= self.stop_at {
            return Err(ledger::Error::OutOfTime);
        }
        timeout_at(self.stop_at, Box::pin(work))
            .await
            .map_err(|_| ledger::Error::OutOfTime)
    }

    async fn batch(&self, records: Vec<(String, Result<Task, BadPayload>)>) -> Value {
        let (mut ids, mut tasks, mut failed) = (Vec::new(), Vec::new(), BTreeSet::new());
        let mut fail = |id: &String, error: &Error| {
            tracing::warn!(record = id, kind = error.name(), %error, "handed back");
            failed.insert(id.clone());
        };
        for (id, task) in records {
            match task {
                Ok(task) => {
                    ids.push(id);
                    tasks.push(task);
                }
                Err(error) => fail(&id, &error.into()),
            }
        }
        for (served, result) in self.all(tasks).await {
            if let Err(error) = result {
                served
                    .iter()
                    .filter_map(|&at| ids.get(at))
                    .for_each(|id| fail(id, &error));
            }
        }
        add(&self.tally.failed_records, failed.len());
        json!({"batchItemFailures": failed.iter().map(|id| json!({"itemIdentifier": id})).collect::<Vec<_>>()})
    }

    /// Runs the tasks, and gives each result with the indices of the tasks that it is for.
    async fn all(&self, tasks: Vec<Task>) -> Vec<(Vec<usize>, Result<(), Error>)> {
        let (mut results, mut events, mut works) =
            (Vec::new(), Vec::<(Vec<usize>, Event)>::new(), Vec::new());
        for (at, task) in tasks.into_iter().enumerate() {
            match task {
                Task::Nothing => {}
                Task::Audit(_) => results.push((
                    vec![at],
                    Err(Error::Request(
                        "nobody reads the answer to a queued audit".into(),
                    )),
                )),
                Task::Sweep => results.push((vec![at], Box::pin(self.sweep()).await)),
                Task::Watch => results.push((vec![at], Box::pin(self.watch()).await)),
                Task::Work(work) => share(&mut works, vec![at], *work),
                Task::Event(event) => {
                    let is_same = |other: &Event| {
                        (&other.account, &other.region, &other.target)
                            == (&event.account, &event.region, &event.target)
                    };
                    match events.iter_mut().find(|(_, other)| is_same(other)) {
                        Some((served, other)) => {
                            served.push(at);
                            other.cause =
                                Cause::prefer(Some(other.cause.clone()), Some(event.cause))
                                    .unwrap_or_default();
                        }
                        None => events.push((vec![at], *event)),
                    }
                }
            }
        }
        for (served, event) in events {
            match Box::pin(self.route(event)).await {
                Ok(Some(work)) => share(&mut works, served, work),
                done => results.push((served, done.map(drop))),
            }
        }
        for (served, work) in works {
            results.push((served, Box::pin(self.work(work)).await));
        }
        results
    }

    async fn work(&self, work: Work) -> Result<(), Error> {
        if !self
            .settings
            .reach
            .accounts
            .admits(&work.account, &self.accounts.own.account)
        {
            return Ok(());
        }
        match work.scope.clone() {
            Some(scope) => self.look(&work, scope).await.map(drop),
            None => self.sweep_account(&work).await,
        }
    }
}

/// Records that share a scope share one look, under the latest cause.
fn share(works: &mut Vec<(Vec<usize>, Work)>, served: Vec<usize>, work: Work) {
    let Some((all, shared)) = works
        .iter_mut()
        .find(|(_, other)| (&other.account, &other.scope) == (&work.account, &work.scope))
    else {
        return works.push((served, work));
    };
    all.extend(served);
    // IAM as a sweep read it may be older than the other record's event.
    let (hops, follow) = (shared.hops.min(work.hops), shared.follow || work.follow);
    let (cause, awaited_role) = (
        Cause::prefer(shared.cause.take(), work.cause),
        shared.awaited_role.take().or(work.awaited_role),
    );
    *shared = Work {
        hops,
        follow,
        cause,
        awaited_role,
        iam: None,
        ..work
    };
}
