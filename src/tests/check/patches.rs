//! Files for `kubectl patch`.

use serde_json::json;

use super::{NODE, indented, node_row, refusal, verdict};

#[test]
fn a_patch_is_judged_in_yaml_and_in_json() {
    let rows = node_row(NODE) + &node_row("");
    let yaml = format!("data:\n  mapRoles: |\n{}", indented(&rows));
    assert_eq!(verdict(&yaml, &[]), "high blank-role-arn 6");
    let json = json!({"data": {"mapRoles": rows}}).to_string();
    assert_eq!(verdict(&json, &[]), "high blank-role-arn 1");
}

#[test]
fn a_patch_may_have_only_users() {
    let patch = "data:\n  mapUsers: |\n    - userarn: ana\n";
    assert_eq!(verdict(patch, &[]), "medium invalid-role-arn 3");
}

#[test]
fn data_alone_or_rows_alone_make_no_patch() {
    assert!(refusal("file", "data: {logLevel: debug}", &[]).contains("has neither `mapRoles`"));
    let other = "metadata: {name: other}\ndata: {mapRoles: ''}";
    assert!(refusal("file", other, &[]).contains("has no kind"));
}
