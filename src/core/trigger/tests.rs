use std::collections::BTreeSet;

use serde_json::json;

use super::*;
use crate::core::packed::pack;

fn sample(name: &str) -> Value {
    serde_json::from_str(&std::fs::read_to_string(format!("events/{name}.json")).unwrap()).unwrap()
}

fn event_of(payload: Value) -> Option<Event> {
    if let Task::Event(event) = task(payload).unwrap() {
        Some(*event)
    } else {
        None
    }
}

/// `tests/test_templates.py` holds the samples against the templates' patterns, which closes the circle.
#[test]
fn the_samples_are_exactly_the_calls_that_are_handled() {
    let files = std::fs::read_dir("events")
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let names = files
        .filter(|path| path.extension().is_some_and(|e| e == "json"))
        .map(|p| p.file_stem().unwrap().to_str().unwrap().to_owned());
    let mut sampled = BTreeSet::new();
    for name in names {
        let payload = sample(&name);
        let says_nowhere =
            ["iam-create-role-denied", "cfn-execute-change-set"].contains(&name.as_str());
        assert_eq!(
            matches!(parse(payload.clone()).unwrap(), Payload::One(Task::Nothing)),
            says_nowhere,
            "{name}"
        );
        sampled.extend(
            payload["detail"]["eventName"]
                .as_str()
                .map(|call| format!("{} {call}", payload["source"].as_str().unwrap())),
        );
    }
    let handled = event::CALLS
        .iter()
        .flat_map(|(source, calls)| calls.iter().map(move |call| format!("{source} {call}")));
    assert_eq!(sampled, handled.collect());
}

#[test]
fn a_failed_call_is_a_place_to_look_and_says_that_it_failed() {
    let event = event_of(sample("iam-delete-role-conflict")).unwrap();
    assert!(matches!(
        event.target,
        Target::Iam(IamChange { role: Some(_), .. })
    ));
    assert_eq!(
        event.cause.error.as_deref(),
        Some("DeleteConflictException")
    );
}

#[test]
fn an_identity_without_type_or_arn_is_no_error() {
    let mut payload = sample("eks-delete-nodegroup");
    payload["detail"]["userIdentity"] = json!({"invokedBy": "eks.amazonaws.com"});
    payload["detail"]["requestParameters"] = json!({"clusterName": "old-style"});
    let event = event_of(payload).unwrap();
    assert_eq!(
        (event.target, event.cause.actor.unwrap()),
        (
            Target::Cluster("old-style".into()),
            "eks.amazonaws.com".into()
        )
    );
}

#[test]
fn only_a_validation_error_is_a_refusal() {
    let refused = |change: fn(&mut Value)| {
        let mut payload = sample("iam-create-role-too-long");
        change(&mut payload["detail"]);
        event_of(payload).is_some()
    };
    assert!(refused(|_| {}));
    assert!(!refused(
        |detail| detail["errorCode"] = json!("EntityAlreadyExistsException")
    ));
}

#[test]
fn only_writes_that_happened_count_in_the_audit_log() {
    let counts = |change: fn(&mut Value)| {
        let mut record = json!({
            "verb": "delete", "requestURI": "/", "responseStatus": {"code": 200}, "user": {"username": "pat"},
            "objectRef": {"resource": "configmaps", "namespace": "kube-system", "name": "aws-auth"},
        });
        change(&mut record);
        let logs = json!({"messageType": "DATA_MESSAGE", "logGroup": "/aws/eks/prod/cluster", "logEvents": [{"message": record.to_string()}]});
        event_of(json!({"awslogs": {"data": pack(&logs)}})).is_some()
    };
    assert!(counts(|_| {}));
    assert!(!counts(|record| record["verb"] = json!("get")));
    assert!(!counts(
        |record| record["responseStatus"]["code"] = json!(403)
    ));
    assert!(!counts(
        |record| record["requestURI"] = json!("/?dryRun=All")
    ));
    assert!(!counts(
        |record| record["requestObject"] = json!({"dryRun": ["All"]})
    ));
}

#[test]
fn junk_is_refused_with_what_was_expected() {
    for junk in [
        json!([]),
        json!({"key1": 1}),
        json!({"action": "sweep", "cluster": "a"}),
        json!({"action": "work", "version": 2}),
    ] {
        assert!(
            parse(junk)
                .unwrap_err()
                .to_string()
                .contains("expected an EventBridge event")
        );
    }
}
