//! The list of rules, `explain`, and the one rule that no world can reach.
//!
//! Nothing here records the whole list, so that a new rule changes no snapshot.

use serde_json::{Value, json};

use super::{product, readable, snap};

/// The ids of the first release. Suppressions and SNS filter policies depend on them.
pub const RELEASED_RULES: [&str; 23] = [
    "audit-incomplete",
    "blank-role-arn",
    "conflicting-mappings",
    "dangling-mapping",
    "duplicate-generated-role",
    "invalid-role-arn",
    "malformed-aws-auth",
    "malformed-role-name",
    "missing-node-permissions",
    "missing-node-role",
    "node-role-in-shared-stack",
    "privileged-node-role",
    "role-creation-failed",
    "role-name-convention",
    "shared-node-role",
    "stack-blocked-by-role",
    "stack-deletes-live-role",
    "stale-access-entry",
    "unexpected-instance-role",
    "unhealthy-node-group",
    "unmapped-node-role",
    "wrong-node-identity",
    "wrong-trust-policy",
];

#[test]
fn every_released_rule_still_exists() {
    let ids = product::rule_ids();
    for id in RELEASED_RULES {
        assert!(ids.contains(&id), "`{id}` is gone");
    }
}

#[test]
fn explain_describes_one_rule() {
    for format in ["text", "json", "markdown"] {
        let text = product::explain("blank-role-arn", format);
        snap::assert_matches(&format!("explain-{format}"), &text);
    }
}

#[test]
fn explain_lists_every_rule() {
    let ids = product::rule_ids();
    let page = product::explain_all("markdown");
    let list: Vec<Value> = serde_json::from_str(&product::explain_all("json")).unwrap();
    for id in &ids {
        assert!(page.contains(&product::explain(id, "markdown")), "{id}");
        assert!(
            list.contains(&serde_json::from_str(&product::explain(id, "json")).unwrap()),
            "{id}"
        );
    }

    let table = product::explain_all("text");
    let (rows, closing) = table.split_once("\n\n").unwrap();
    assert_eq!(rows.lines().count(), ids.len());
    let row = rows
        .lines()
        .find(|row| row.starts_with("blank-role-arn "))
        .unwrap();
    snap::assert_matches("explain-list", &format!("{row}\n[…]\n\n{closing}"));
}

#[test]
fn a_refused_role_is_a_finding_if_it_is_a_node_role_with_a_bad_name() {
    let too_long = "nodes-".repeat(11);
    let findings = [
        refused_role(&too_long, "ec2.amazonaws.com"),
        refused_role("", "ec2.amazonaws.com"),
        refused_role("prod/Pods", "eks-fargate-pods.amazonaws.com"),
    ];
    snap::assert_matches("role-creation-failed", &readable::yaml(&json!(findings)));

    assert_eq!(refused_role("prod-node", "ec2.amazonaws.com"), None);
    assert_eq!(refused_role(&too_long, "lambda.amazonaws.com"), None);
}

fn refused_role(name: &str, trusted_service: &str) -> Option<Value> {
    let trust = json!({"Statement": {
        "Effect": "Allow",
        "Principal": {"Service": trusted_service},
        "Action": "sts:AssumeRole",
    }});
    product::judge_refused_role("111122223333", name, &trust)
}
