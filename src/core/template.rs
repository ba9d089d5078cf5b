//! Parses a CloudFormation template, and reads from it which resources outlive their stack.

use std::collections::BTreeMap;
use std::fmt;

use regex_lite::Regex;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};
use serde_saphyr::options::{DuplicateKeyPolicy, MergeKeyPolicy, NonFiniteFloatPolicy};

/// A character for private use, which holds the place of a dash that the parser would refuse.
const HIDDEN_DASH: &str = "\u{e02d}";

/// Whether a resource is kept when its stack is deleted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Retention {
    /// Its `DeletionPolicy` is `Retain` or `RetainExceptOnCreate`.
    Certain,
    /// Its `DeletionPolicy` is an expression, such as `!If`, which the template does not settle.
    Conditional,
}

/// The resources that may be retained, by logical id. `None` if the text is not a template.
pub fn retained_in(template: &str) -> Option<BTreeMap<String, Retention>> {
    let root = parse(template)?;
    let resources = root["Resources"].as_object()?;
    let mut retained = BTreeMap::new();
    for (logical_id, resource) in resources {
        if let Some(retention) = retention_of(resource) {
            retained.insert(logical_id.clone(), retention);
        }
    }
    Some(retained)
}

/// `None` for a resource that is deleted with its stack.
fn retention_of(resource: &Value) -> Option<Retention> {
    match resource.get("DeletionPolicy")?.as_str() {
        Some("Delete" | "Snapshot") => None,
        Some("Retain" | "RetainExceptOnCreate") => Some(Retention::Certain),
        _ => Some(Retention::Conditional),
    }
}

/// A template in JSON or YAML, or `None` if the text is neither.
///
/// Numbers and booleans become text, as they do in CloudFormation. A tag becomes a map of one key
/// without `Fn::`, so `!GetAtt a.b` is `{"GetAtt": "a.b"}`.
pub fn parse(template: &str) -> Option<Value> {
    let root = match serde_json::from_str(template) {
        Ok(root) => root,
        Err(_) => parse_yaml(template).or_else(|| parse_yaml(&as_yaml_1_2(template)?))?,
    };
    let Node(root) = root;
    Some(root)
}

/// Reads the first document.
fn parse_yaml(template: &str) -> Option<Node> {
    let mut bytes = template.as_bytes();
    let mut documents = serde_saphyr::read_with_options(&mut bytes, yaml_options());
    documents.next()?.ok()
}

/// Rewrites two forms that YAML 1.1 parsers accept and this YAML 1.2 one refuses.
///
/// Templates are YAML 1.1. The rewriting may also put a space before a `#` in a text, but no name
/// or ARN has one.
fn as_yaml_1_2(template: &str) -> Option<String> {
    // As in `!Join [-, [a, b]]`.
    let lone_dash = Regex::new(r"\B-([,\]}])").ok()?;
    // As in `"text"# comment`.
    let unspaced_comment = Regex::new(r#"(["'\]}]|[|>][-+]?)#"#).ok()?;
    let template = lone_dash.replace_all(template, format!("{HIDDEN_DASH}$1"));
    Some(unspaced_comment.replace_all(&template, "$1 #").into_owned())
}

/// CloudFormation has already accepted the template, so these are as lenient as is safe.
fn yaml_options() -> serde_saphyr::Options {
    // The library's default limits are too low for a template of CloudFormation's largest, 1 MB.
    const MOST_NODES: usize = 2_000_000;
    serde_saphyr::options! {
        // `NodeVisitor` resolves repeated keys and merges, in the order in which they are written.
        duplicate_keys: DuplicateKeyPolicy::PassThrough,
        merge_keys: MergeKeyPolicy::AsOrdinary,
        // `Null` is a valid key, for example as an operator in an IAM condition.
        null_as_string: true,
        non_finite_float_policy: NonFiniteFloatPolicy::PassThrough,
        ignore_binary_tag_for_string: true,
        local_tags_as_maps: true,
        // An account id may begin with a zero.
        leading_zero_numbers_as_strings: true,
        budget: serde_saphyr::budget! {
            max_depth: 100,
            max_nodes: MOST_NODES,
            max_events: 2 * MOST_NODES,
            max_aliases: MOST_NODES,
            max_anchors: MOST_NODES,
            enforce_alias_anchor_ratio: false,
        },
    }
}

/// A value in a template, whether that was written in JSON or in YAML.
struct Node(Value);

impl Node {
    fn text(value: impl ToString) -> Self {
        Self(Value::String(value.to_string()))
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

/// Builds a [`Node`]. In a map the later value of a key wins, even if it comes from a `<<` merge.
struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut entries = Map::new();
        while let Some((key, Node(value))) = map.next_entry::<String, Node>()? {
            if key == "<<" {
                merge_into(&mut entries, value);
            } else {
                entries.insert(key, value);
            }
        }
        Ok(Node(Value::Object(entries)))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(Node(item)) = list.next_element()? {
            items.push(item);
        }
        Ok(Node(Value::Array(items)))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::text(text.replace(HIDDEN_DASH, "-")))
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node(Value::Null))
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        Ok(Node::text(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        Ok(Node::text(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        Ok(Node::text(value))
    }

    fn visit_i128<E>(self, value: i128) -> Result<Node, E> {
        Ok(Node::text(value))
    }

    fn visit_u128<E>(self, value: u128) -> Result<Node, E> {
        Ok(Node::text(value))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        Ok(Node::text(value))
    }
}

/// Applies the value of a `<<` key: a map, or a list of maps of which the first wins.
fn merge_into(entries: &mut Map<String, Value>, source: Value) {
    match source {
        Value::Object(merged) => entries.extend(merged),
        Value::Array(sources) => {
            for source in sources.into_iter().rev() {
                merge_into(entries, source);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::Retention::{Certain, Conditional};
    use super::*;

    #[track_caller]
    fn assert_retains(template: &str, expected: &[(&str, Retention)]) {
        let mut by_id = BTreeMap::new();
        for &(logical_id, retention) in expected {
            by_id.insert(logical_id.to_owned(), retention);
        }
        assert_eq!(retained_in(template), Some(by_id));
    }

    #[test]
    fn json_is_read() {
        let template = r#"{"Resources": {
            "Kept": {"DeletionPolicy": "RetainExceptOnCreate", "Description": "\ud83d\ude00"},
            "Maybe": {"DeletionPolicy": {"Fn::If": ["A", "Retain", "Delete"]}},
            "Gone": {"DeletionPolicy": "Snapshot"},
            "Plain": {}
        }}"#;
        assert_retains(template, &[("Kept", Certain), ("Maybe", Conditional)]);
    }

    #[test]
    fn short_tags_are_read() {
        let template = "
Resources:
  Kept: {Type: X, DeletionPolicy: Retain}
  ByCondition:
    DeletionPolicy: !If [A, Retain, Delete]
  ByParameter:
    DeletionPolicy: !Ref Policy
  Gone:
    DeletionPolicy: Delete
    Properties:
      Tags: {Name: !Ref N}
      Role: !GetAtt Role.Arn
      Zone: !Select [0, !GetAZs '']
      UserData: !Base64
        Fn::Join: ['', [a, b]]
      Script: !Sub |
        echo ${AWS::Region}
  Plain: {Type: X}";
        let expected = [
            ("Kept", Certain),
            ("ByCondition", Conditional),
            ("ByParameter", Conditional),
        ];
        assert_retains(template, &expected);
    }

    #[test]
    fn aliases_and_merges_apply_in_the_order_written() {
        let template = "
Metadata:
  - &keep {DeletionPolicy: &retain Retain}
  - &drop {DeletionPolicy: Delete}
Resources:
  Aliased: *keep
  AliasedPolicy: {DeletionPolicy: *retain}
  Merged: {<<: *keep, Type: X}
  KeyAfterMerge: {<<: *keep, DeletionPolicy: Delete}
  MergeAfterKey: {DeletionPolicy: Delete, <<: *keep}
  FirstOfList: {<<: [*keep, *drop]}";
        let expected = [
            ("Aliased", Certain),
            ("AliasedPolicy", Certain),
            ("Merged", Certain),
            ("MergeAfterKey", Certain),
            ("FirstOfList", Certain),
        ];
        assert_retains(template, &expected);
    }

    #[test]
    fn the_last_of_two_equal_keys_wins() {
        let template = "
Resources:
  Kept: {DeletionPolicy: Delete, DeletionPolicy: Retain}
  Gone: {DeletionPolicy: Retain}
  Gone: {Type: X}";
        assert_retains(template, &[("Kept", Certain)]);
    }

    #[test]
    fn forms_that_only_yaml_1_1_allows_are_read() {
        let template = "
Resources:
  Kept:
    DeletionPolicy: 'Retain'# comment
    Properties:
      Name: !Join [-, [a, -]]
      Tags: {Separator: -, Colour: '#fff'}# comment
      Script: |-# comment
        text";
        assert_retains(template, &[("Kept", Certain)]);
    }

    #[test]
    fn tags_dashes_and_account_ids_are_kept() {
        let parsed = parse("{a: !Join [-, [!Ref B, 012345678901, true]]}").unwrap();
        let expected = serde_json::json!({"Join": ["-", [{"Ref": "B"}, "012345678901", "true"]]});
        assert_eq!(parsed["a"], expected);
    }

    #[test]
    fn a_loop_is_passed_over() {
        let template = "
Resources:
  Fn::ForEach::Roles:
    - Name
    - [A, B]
    - Role${Name}: {DeletionPolicy: Retain}
  Kept: {DeletionPolicy: Retain}";
        assert_retains(template, &[("Kept", Certain)]);
    }

    #[test]
    fn keys_and_values_that_look_like_other_types_are_accepted() {
        let template = "
Metadata: [2010-09-09, 012345678901, 123456789012345678901234567890, 1e999, .inf, ~]
Resources:
  Null: {DeletionPolicy: Retain}
  Yes: {DeletionPolicy: Retain}
  007: {DeletionPolicy: Retain}";
        let expected = [("Null", Certain), ("Yes", Certain), ("007", Certain)];
        assert_retains(template, &expected);
    }

    #[test]
    fn a_byte_order_mark_and_later_documents_are_ignored() {
        let template = "\u{feff}Resources: {Kept: {DeletionPolicy: Retain}}\n---\nResources: {}";
        assert_retains(template, &[("Kept", Certain)]);
    }

    #[test]
    fn a_megabyte_of_small_nodes_and_multi_byte_text_is_read() {
        let numbers = "1,".repeat(300_000);
        let words = "é日本😀 ".repeat(30_000);
        let template = format!(
            "Metadata: [{numbers}]\nDescription: {words}\n\
            Resources: {{Kept: {{DeletionPolicy: Retain}}}}"
        );
        assert_retains(&template, &[("Kept", Certain)]);
    }

    #[test]
    fn other_text_is_not_a_template() {
        for text in ["", "[unclosed", "Outputs: {}", "{}", &"[".repeat(100_000)] {
            assert_eq!(retained_in(text), None);
        }
    }
}
