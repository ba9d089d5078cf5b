//! Kubernetes audit records, as a CloudWatch Logs subscription delivers them.

use serde_json::Value;

use super::{BadPayload, Event, Target, Task};
use crate::core::finding::Cause;
use crate::core::packed;

pub(super) fn task(logs: &Value) -> Result<Task, BadPayload> {
    let content: Option<Value> = logs["data"].as_str().and_then(packed::unpack);
    let content = content.ok_or_else(|| {
        BadPayload("awslogs.data is not base64 of gzipped JSON of at most 32 MiB".into())
    })?;
    let cluster = content["logGroup"]
        .as_str()
        .and_then(|group| group.strip_prefix("/aws/eks/")?.strip_suffix("/cluster"));
    let Some(cluster) = cluster.filter(|_| content["messageType"] == "DATA_MESSAGE") else {
        return Ok(Task::Nothing);
    };
    let records = content["logEvents"].as_array().into_iter().flatten();
    let records =
        records.filter_map(|event| serde_json::from_str::<Value>(event["message"].as_str()?).ok());
    let Some(cause) = records
        .filter_map(|record| write(&record))
        .max_by_key(|cause| cause.time)
    else {
        return Ok(Task::Nothing);
    };
    let account = content["owner"].as_str().map(str::to_owned);
    Ok(Task::Event(Box::new(Event {
        account,
        region: None,
        target: Target::Cluster(cluster.to_owned()),
        cause,
    })))
}

/// The cause, if the record is of a write that changed aws-auth.
fn write(record: &Value) -> Option<Cause> {
    let (object, verb) = (&record["objectRef"], record["verb"].as_str()?);
    let on_aws_auth = object["resource"] == "configmaps"
        && object["namespace"] == "kube-system"
        && (verb == "deletecollection"
            || object["name"] == "aws-auth"
                && ["create", "update", "patch", "delete"].contains(&verb));
    let succeeded = record["responseStatus"]["code"]
        .as_u64()
        .is_some_and(|code| (200..300).contains(&code));
    // A delete carries its options in the body.
    let dry_run = record["requestURI"]
        .as_str()
        .is_some_and(|uri| uri.contains("dryRun="))
        || record["requestObject"]["dryRun"].is_array();
    let user = &record["user"];
    (on_aws_auth && succeeded && !dry_run).then(|| Cause {
        actor: user["extra"]["arn"][0]
            .as_str()
            .or(user["username"].as_str())
            .map(|actor| crate::core::text::shorten(actor, 2048)),
        ..Cause::aws_auth_edit(
            verb,
            record["stageTimestamp"]
                .as_str()
                .and_then(|time| time.parse().ok()),
        )
    })
}
