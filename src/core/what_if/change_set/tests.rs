//! Templates in, edits out. `tests/test_change_sets.py` goes from CloudFormation's answers to findings.

use serde_json::{Value, json};

use super::tree::Tree;
use super::unknown::{is_known, is_secret};
use super::{ChangeSet, Resource};
use crate::core::model::{RoleName, stand_in_for};
use crate::core::template;
use crate::core::what_if::edits::{AccountEdit, RoleEdit};

fn set(root: Value) -> ChangeSet {
    let set = json!({
        "name": "release", "partition": "aws", "account": "111122223333", "region": "eu-west-1",
        "root": root,
    });
    serde_json::from_value(set).unwrap()
}

fn version(yaml: &str) -> Value {
    json!({"template": template::parse(yaml).unwrap(), "parameters": {"Env": "prod", "Token": "****"}})
}

fn evaluate(expression: &str) -> Value {
    let template = "
Parameters:
  Env: {Type: String}
  Zones: {Type: CommaDelimitedList, Default: 'a, b'}
  Token: {Type: String, NoEcho: true, Default: hidden}
Mappings: {Sizes: {prod: {Most: 9}}}
Conditions:
  IsProd: !Equals [!Ref Env, prod]
  HasToken: !Not [!Equals [!Ref Token, '']]
  Either: !Or [!Condition HasToken, !Condition IsProd]
  Loop: !Not [!Condition Loop]
Resources:
  Role: {Type: AWS::IAM::Role, Properties: {Path: /nodes/}}";
    let set =
        set(json!({"name": "iam", "new": version(template), "physical_ids": {"Role": "node"}}));
    let tree = Tree::of(&set);
    let scope = tree.scopes().next().unwrap();
    scope.evaluate(&template::parse(expression).unwrap())
}

#[test]
fn functions_are_evaluated_in_both_spellings() {
    for (expression, expected) in [
        (
            "!Sub ${AWS::StackName}-${Env}-${!Kept}",
            json!("iam-prod-${Kept}"),
        ),
        ("!Sub ['${A}/${Role}', {A: !Ref Env}]", json!("prod/node")),
        (
            "!GetAtt Role.Arn",
            json!("arn:aws:iam::111122223333:role/nodes/node"),
        ),
        (r#"{"Fn::Join": ["-", {"Ref": "Zones"}]}"#, json!("a-b")),
        ("!FindInMap [Sizes, !Ref Env, Most]", json!("9")),
        ("!Select [1, !Split [/, a/b]]", json!("b")),
        ("[a, !If [IsProd, !Ref 'AWS::NoValue', b]]", json!(["a"])),
        ("!If [Either, a, b]", json!("a")),
    ] {
        assert_eq!(evaluate(expression), expected, "{expression}");
    }
}

#[test]
fn what_cannot_be_worked_out_is_unknown_and_no_guess() {
    for expression in [
        "!If [HasToken, a, b]",
        "!If [Loop, a, b]",
        "!ImportValue absent",
        "!GetAtt Role.RoleId",
        "!Join 7",
    ] {
        assert!(!is_known(&evaluate(expression)), "{expression}");
    }
}

#[test]
fn a_text_that_would_be_huge_is_not_built() {
    let separator = "a".repeat(50_000);
    let commas = ",".repeat(50_000);
    assert!(!is_known(&evaluate(&format!(
        "!Join [{separator}, !Split [',', '{commas}']]"
    ))));
}

#[test]
fn the_default_of_a_hidden_parameter_is_not_taken_for_its_value() {
    let value = evaluate("!Sub role-${Token}");
    assert!(is_secret(value.as_str().unwrap()));
}

fn role_edits(old: &str, new: &str, replacement: &str) -> Vec<AccountEdit> {
    let template = |properties| {
        version(&format!(
            "Resources: {{Role: {{Type: AWS::IAM::Role, {properties}}}}}"
        ))
    };
    let change = json!({
        "action": "Modify", "resource_type": "AWS::IAM::Role",
        "replacement": replacement, "forcing_properties": ["Path"],
    });
    let root = json!({
        "old": template(old), "new": template(new),
        "physical_ids": {"Role": "node"}, "changes": {"Role": change},
    });
    set(root).read().edits
}

#[test]
fn a_replacement_needs_a_value_that_differs() {
    for replacement in ["True", "Conditional"] {
        let same = role_edits(
            "Properties: {Path: /a/}",
            "Properties: {Path: !Join ['', [/a, /]]}",
            replacement,
        );
        assert_eq!(same, []);
    }
}

#[test]
fn a_replaced_role_is_deleted_last_unless_it_is_retained() {
    let deletion = AccountEdit::Role(RoleName::new("node"), RoleEdit::Delete);
    let creation = AccountEdit::Role(
        RoleName::new(stand_in_for("Role")),
        RoleEdit::Create {
            arn: format!("arn:aws:iam::111122223333:role/b/{}", stand_in_for("Role")),
            by: "Role".to_owned(),
        },
    );
    let edits = role_edits("Properties: {}", "Properties: {Path: /b/}", "True");
    assert_eq!(edits.first(), Some(&creation));
    assert_eq!(edits.last(), Some(&deletion));

    let retaining = "UpdateReplacePolicy: Retain, Properties: {Path: /b/}";
    assert!(!role_edits("Properties: {}", retaining, "True").contains(&deletion));
}

#[test]
fn roles_that_are_named_after_each_other_do_not_loop() {
    let template = "Resources:
  A: {Type: AWS::IAM::Role, Properties: {RoleName: !Sub '${B}${B}'}}
  B: {Type: AWS::IAM::Role, Properties: {RoleName: !Sub '${A}${A}'}}";
    let added = json!({"action": "Add", "resource_type": "AWS::IAM::Role"});
    let set = set(json!({"new": version(template), "changes": {"A": added, "B": added}}));
    let tree = Tree::of(&set);
    let role = Resource::new(tree.scopes().next().unwrap(), "A");
    assert!(role.new_name().is_some());
}
