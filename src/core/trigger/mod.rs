//! Turns a payload into a task: where to look, and who did it. The verdict never comes from the payload.

mod audit_log;
mod event;
#[cfg(test)]
mod tests;

use aws_lambda_events::sqs::SqsEvent;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::core::finding::Cause;
use crate::core::model::{ProfileName, RoleName, Scope};
use crate::core::rules::RefusedRole;

const EXPECTED: &str = "expected an EventBridge event, an SQS batch, a CloudWatch Logs subscription payload, \
    {\"action\": \"sweep\"}, {\"action\": \"watch\"}, or {\"action\": \"audit\"} with optional cluster, region and account";

#[derive(Debug, thiserror::Error)]
#[error("{0}; {EXPECTED}")]
pub struct BadPayload(pub String);

#[derive(Debug)]
pub enum Payload {
    One(Task),
    /// Each record's message id and what it holds.
    Batch(Vec<(String, Result<Task, BadPayload>)>),
}

#[derive(Debug, PartialEq)]
pub enum Task {
    Audit(AuditRequest),
    Sweep,
    Watch,
    Event(Box<Event>),
    Work(Box<Work>),
    /// Well formed, and of no interest.
    Nothing,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AuditRequest {
    action: Option<String>,
    pub cluster: Option<String>,
    pub region: Option<String>,
    pub account: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    /// `None` is the auditor's own.
    pub account: Option<String>,
    pub region: Option<String>,
    pub target: Target,
    pub cause: Cause,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Target {
    Iam(IamChange),
    /// IAM refused to create a role, and the event is the only evidence of that.
    Refusal(RefusedRole),
    Cluster(String),
    Group {
        name: String,
        cluster: Option<String>,
        resized_only: bool,
    },
    /// By name or id.
    Stack(String),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct IamChange {
    pub role: Option<RoleName>,
    pub profile: Option<ProfileName>,
    pub policy: Option<String>,
    /// The role was created, deleted or retagged, so its name is judged.
    pub naming: bool,
    pub created: bool,
    /// The event is CloudFormation's, and so belongs to a region.
    pub by_stack: bool,
    /// The cluster that the request's tags name.
    pub cluster: Option<String>,
}

pub const WORK_VERSION: u32 = 1;

/// A message that the function sends itself through the queue. Messages in flight survive an upgrade.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    pub version: u32,
    pub hops: u8,
    pub account: String,
    /// `None` is a sweep of the account.
    pub scope: Option<Scope>,
    pub cause: Option<Cause>,
    /// Look again while something in scope is being created, updated or deleted.
    pub follow: bool,
    /// The role that was just created, which IAM may not show yet.
    pub awaited_role: Option<RoleName>,
    /// IAM as the sweep of the account read it, packed, and when it began to.
    pub iam: Option<(String, Timestamp)>,
}

pub fn parse(payload: Value) -> Result<Payload, BadPayload> {
    if payload.get("Records").is_none() {
        return task(payload).map(Payload::One);
    }
    let batch: SqsEvent = serde_json::from_value(payload)
        .map_err(|error| BadPayload(format!("not an SQS batch: {error}")))?;
    let record = |record: aws_lambda_events::sqs::SqsMessage| {
        let id = record
            .message_id
            .ok_or_else(|| BadPayload("a record has no messageId".into()))?;
        let body = serde_json::from_str(&record.body.unwrap_or_default());
        Ok((
            id,
            body.map_err(|error| BadPayload(format!("the record's body is not JSON: {error}")))
                .and_then(task),
        ))
    };
    batch
        .records
        .into_iter()
        .map(record)
        .collect::<Result<_, _>>()
        .map(Payload::Batch)
}

fn task(payload: Value) -> Result<Task, BadPayload> {
    let bad = |error: serde_json::Error| BadPayload(error.to_string());
    if !payload.is_object() {
        Err(BadPayload("the payload is not a JSON object".into()))
    } else if payload.get("detail-type").is_some() {
        Ok(event::task(&serde_json::from_value(payload).map_err(bad)?))
    } else if let Some(logs) = payload.get("awslogs") {
        audit_log::task(logs)
    } else if payload["action"] == "work" {
        let work: Work = serde_json::from_value(payload).map_err(bad)?;
        (work.version == WORK_VERSION)
            .then(|| Task::Work(Box::new(work)))
            .ok_or_else(|| BadPayload("a work message of another version".into()))
    } else {
        let request: AuditRequest = serde_json::from_value(payload).map_err(bad)?;
        let is_scoped =
            request.cluster.is_some() || request.region.is_some() || request.account.is_some();
        match request.action.as_deref() {
            None | Some("audit") => Ok(Task::Audit(request)),
            Some("sweep" | "watch") if is_scoped => Err(BadPayload(
                "only an audit takes a cluster, region or account".into(),
            )),
            Some("sweep") => Ok(Task::Sweep),
            Some("watch") => Ok(Task::Watch),
            Some(other) => Err(BadPayload(format!(
                "there is no action {}",
                crate::core::text::code(other)
            ))),
        }
    }
}
