//! Runs the tasks of a payload, and finds which messages of a batch must go back to the queue.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Error, Invocation, event, look, sweep, watch};
use crate::core::monitor::merge::{self, ForTasks};
use crate::core::trigger::{BadPayload, Task, Work};

pub(super) async fn run_one(invocation: &Invocation<'_>, task: Task) -> Result<(), Error> {
    for result in run_all(invocation, vec![task]).await {
        result.item?;
    }
    Ok(())
}

/// Takes each message's id and task, and gives Lambda's partial batch response.
pub(super) async fn run_batch(
    invocation: &Invocation<'_>,
    messages: Vec<(String, Result<Task, BadPayload>)>,
) -> Value {
    let mut handed_back = HandedBack::default();
    let mut ids = Vec::new();
    let mut tasks = Vec::new();
    for (id, task) in messages {
        match task {
            Ok(task) => {
                ids.push(id);
                tasks.push(task);
            }
            Err(error) => handed_back.add(&id, &error.into()),
        }
    }
    for result in run_all(invocation, tasks).await {
        if let Err(error) = &result.item {
            for id in result.tasks.iter().filter_map(|&task| ids.get(task)) {
                handed_back.add(id, error);
            }
        }
    }
    let failed_records = &invocation.tally.failed_records;
    failed_records.update(|count| count + handed_back.ids.len());
    handed_back.response()
}

/// The messages that SQS must deliver again.
#[derive(Default)]
struct HandedBack {
    ids: BTreeSet<String>,
}

impl HandedBack {
    fn add(&mut self, id: &str, error: &Error) {
        tracing::warn!(record = id, kind = error.name(), %error, "handed back");
        self.ids.insert(id.to_owned());
    }

    fn response(&self) -> Value {
        let failures: Vec<Value> = self
            .ids
            .iter()
            .map(|id| json!({"itemIdentifier": id}))
            .collect();
        json!({"batchItemFailures": failures})
    }
}

/// Routes all events before it makes any look for them, so that those with the same scope share
/// one.
async fn run_all(
    invocation: &Invocation<'_>,
    tasks: Vec<Task>,
) -> Vec<ForTasks<Result<(), Error>>> {
    let mut results = Vec::new();
    let mut events = Vec::new();
    let mut works = Vec::new();
    for (position, task) in tasks.into_iter().enumerate() {
        let this_task = vec![position];
        match task {
            Task::Nothing => {}
            Task::Event(event) => merge::add_event(&mut events, ForTasks::new(this_task, *event)),
            Task::Work(work) => merge::add_work(&mut works, ForTasks::new(this_task, *work)),
            Task::Sweep => {
                let result = Box::pin(sweep::everything(invocation)).await;
                results.push(ForTasks::new(this_task, result));
            }
            Task::Watch => {
                let result = Box::pin(watch::run(invocation)).await;
                results.push(ForTasks::new(this_task, result));
            }
            Task::Audit(_) => {
                let error = Error::Request("nobody reads the answer to a queued audit".into());
                results.push(ForTasks::new(this_task, Err(error)));
            }
        }
    }
    for event in events {
        match Box::pin(event::run(invocation, event.item)).await {
            Ok(Some(work)) => merge::add_work(&mut works, ForTasks::new(event.tasks, work)),
            Ok(None) => {}
            Err(error) => results.push(ForTasks::new(event.tasks, Err(error))),
        }
    }
    for work in works {
        let result = Box::pin(run_work(invocation, work.item)).await;
        results.push(ForTasks::new(work.tasks, result));
    }
    results
}

async fn run_work(invocation: &Invocation<'_>, work: Work) -> Result<(), Error> {
    // The settings may have changed since the work was queued.
    if !invocation.admits_account(&work.account) {
        return Ok(());
    }
    match work.scope.clone() {
        Some(scope) => {
            look::run(invocation, &work, scope).await?;
        }
        None => sweep::one_account(invocation, &work).await?,
    }
    Ok(())
}
