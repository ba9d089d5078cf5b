//! Reads a cluster's Kubernetes audit records, as a CloudWatch Logs subscription delivers them.
//!
//! They are the only report of who edited aws-auth, since no call to AWS does that.

use std::ops::Range;

use serde_json::Value;

use super::{BadPayload, Event, Target, Task, field};
use crate::core::finding::Cause;
use crate::core::packed;
use crate::core::text::shorten;

const HTTP_SUCCESS: Range<u64> = 200..300;

/// The task for a payload's `awslogs` field.
pub(super) fn task(logs: &Value) -> Result<Task, BadPayload> {
    let Some(delivery) = logs["data"].as_str().and_then(packed::unpack::<Value>) else {
        return Err(BadPayload(
            "awslogs.data is not base64 of gzipped JSON of at most 32 MiB".into(),
        ));
    };
    match latest_edit(&delivery) {
        Some(event) => Ok(Task::Event(Box::new(event))),
        None => Ok(Task::Nothing),
    }
}

/// The last edit of aws-auth among the delivered records. One look covers the earlier ones too.
fn latest_edit(delivery: &Value) -> Option<Event> {
    // CloudWatch Logs also sends control messages, to see whether the function can be reached.
    if delivery["messageType"] != "DATA_MESSAGE" {
        return None;
    }
    let cluster = delivery["logGroup"]
        .as_str()?
        .strip_prefix("/aws/eks/")?
        .strip_suffix("/cluster")?;
    let cause = field::items(&delivery["logEvents"])
        .iter()
        .filter_map(edit_in)
        .max_by_key(|cause| cause.time)?;
    Some(Event {
        account: delivery["owner"].as_str().map(str::to_owned),
        region: None,
        target: Target::Cluster(cluster.to_owned()),
        cause,
    })
}

/// Who changed aws-auth and when, if the log event is a record of such a change.
fn edit_in(log_event: &Value) -> Option<Cause> {
    let record: Value = serde_json::from_str(log_event["message"].as_str()?).ok()?;
    let verb = record["verb"].as_str()?;
    if !writes_aws_auth(verb, &record["objectRef"]) || !succeeded(&record) || is_dry_run(&record) {
        return None;
    }
    let time = field::time(&record["stageTimestamp"]);
    Some(Cause {
        actor: actor(&record["user"]),
        ..Cause::aws_auth_edit(verb, time)
    })
}

fn writes_aws_auth(verb: &str, object: &Value) -> bool {
    if object["resource"] != "configmaps" || object["namespace"] != "kube-system" {
        return false;
    }
    match verb {
        "create" | "update" | "patch" | "delete" => object["name"] == "aws-auth",
        // Its record does not name the ConfigMaps that went, so aws-auth may be among them.
        "deletecollection" => true,
        _ => false,
    }
}

fn succeeded(record: &Value) -> bool {
    let status = record["responseStatus"]["code"].as_u64();
    status.is_some_and(|status| HTTP_SUCCESS.contains(&status))
}

fn is_dry_run(record: &Value) -> bool {
    let uri = record["requestURI"].as_str().unwrap_or_default();
    // A delete carries its options in the body, and the other verbs in the query.
    uri.contains("dryRun=") || record["requestObject"]["dryRun"].is_array()
}

/// The IAM identity behind a Kubernetes user, or else its username.
fn actor(user: &Value) -> Option<String> {
    let arn = user["extra"]["arn"][0].as_str();
    let actor = arn.or(user["username"].as_str())?;
    Some(shorten(actor, field::MOST_CHARACTERS))
}
