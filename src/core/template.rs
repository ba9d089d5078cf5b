//! Reads from a CloudFormation template which resources outlive their stack.

use std::collections::BTreeMap;
use std::fmt;

use regex_lite::Regex;
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::options::{DuplicateKeyPolicy, MergeKeyPolicy, NonFiniteFloatPolicy};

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
    let Node::Map(resources) = root.get("Resources")? else {
        return None;
    };
    let mut retained = BTreeMap::new();
    for (logical_id, resource) in resources {
        if let Some(retention) = retention_of(resource) {
            retained.insert(logical_id.clone(), retention);
        }
    }
    Some(retained)
}

/// `None` for a resource that is deleted with its stack.
fn retention_of(resource: &Node) -> Option<Retention> {
    let Node::Text(policy) = resource.get("DeletionPolicy")? else {
        return Some(Retention::Conditional);
    };
    match policy.as_str() {
        "Delete" | "Snapshot" => None,
        "Retain" | "RetainExceptOnCreate" => Some(Retention::Certain),
        // Tags are dropped in parsing, so `!Ref Policy` arrives as the parameter's name.
        _ => Some(Retention::Conditional),
    }
}

fn parse(template: &str) -> Option<Node> {
    if let Ok(root) = serde_json::from_str(template) {
        return Some(root);
    }
    parse_yaml(template).or_else(|| parse_yaml(&as_yaml_1_2(template)?))
}

/// Reads the first document.
fn parse_yaml(template: &str) -> Option<Node> {
    let mut bytes = template.as_bytes();
    let mut documents = serde_saphyr::read_with_options(&mut bytes, yaml_options());
    documents.next()?.ok()
}

/// Rewrites two forms that YAML 1.1 parsers accept and this YAML 1.2 one refuses.
///
/// Templates are YAML 1.1. The rewriting may also change the text of properties, but no logical id
/// or deletion policy has these characters.
fn as_yaml_1_2(template: &str) -> Option<String> {
    // As in `!Join [-, [a, b]]`.
    let lone_dash = Regex::new(r"\B-([,\]}])").ok()?;
    // As in `"text"# comment`.
    let unspaced_comment = Regex::new(r#"(["'\]}]|[|>][-+]?)#"#).ok()?;
    let template = lone_dash.replace_all(template, "_$1");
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
enum Node {
    Text(String),
    List(Vec<Node>),
    Map(BTreeMap<String, Node>),
    /// A number, a boolean or null, whose value never matters here.
    Other,
}

impl Node {
    fn get(&self, key: &str) -> Option<&Node> {
        match self {
            Node::Map(entries) => entries.get(key),
            _ => None,
        }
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
        let mut entries = BTreeMap::new();
        while let Some((key, value)) = map.next_entry::<String, Node>()? {
            if key == "<<" {
                merge_into(&mut entries, value);
            } else {
                entries.insert(key, value);
            }
        }
        Ok(Node::Map(entries))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element()? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Text(text.to_owned()))
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Other)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Node, E> {
        Ok(Node::Other)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Node, E> {
        Ok(Node::Other)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Node, E> {
        Ok(Node::Other)
    }

    fn visit_i128<E>(self, _: i128) -> Result<Node, E> {
        Ok(Node::Other)
    }

    fn visit_u128<E>(self, _: u128) -> Result<Node, E> {
        Ok(Node::Other)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Node, E> {
        Ok(Node::Other)
    }
}

/// Applies the value of a `<<` key: a map, or a list of maps of which the first wins.
fn merge_into(entries: &mut BTreeMap<String, Node>, source: Node) {
    match source {
        Node::Map(merged) => entries.extend(merged),
        Node::List(sources) => {
            for source in sources.into_iter().rev() {
                merge_into(entries, source);
            }
        }
        Node::Text(_) | Node::Other => {}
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
