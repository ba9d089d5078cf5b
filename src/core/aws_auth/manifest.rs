//! Finds aws-auth in the manifests that people keep, and maps its lines back to their file.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use libyaml_safer::ScalarStyle;
use regex_lite::Regex;

use super::{AwsAuth, MAX_BYTES, is_mapping_key};
use crate::core::input::{InputError, TextFile};
use crate::core::lines::Lines;
use crate::core::model::{ConfigMap, Location};
use crate::core::text::{code, shorten};
use super::go_yaml::{self, Node, Value};

pub const MAX_FILE_BYTES: u64 = 8 << 20;

/// One aws-auth ConfigMap in a file.
pub struct Manifest<'a> {
    pub map: ConfigMap,
    input: &'a TextFile,
    lines: Lines,
    /// Where each value is written, and whether it is a literal block, whose lines are the file's.
    values: BTreeMap<String, (Range<usize>, bool)>,
}

/// Every aws-auth ConfigMap in the file; an error if there is none.
pub fn find(input: &TextFile) -> Result<Vec<Manifest<'_>>, InputError> {
    let lines = Lines::new(&input.text);
    let at = |offset: usize, problem: &str| input.error(format!("line {}: {problem}", lines.number(offset)));
    let (documents, _) = go_yaml::parse(&without_surrogates(&input.text), usize::MAX).map_err(|error| {
        let templated = !error.limit && input.text.contains("{{ ") | input.text.contains("{{- ");
        at(error.offset, &(error.problem + if templated { "; if this is a template, render it first" } else { "" }))
    })?;
    let mut objects: Vec<&Node> = documents.iter().rev().map(|node| &**node).collect();
    let (mut found, mut near_miss) = (Vec::new(), None);
    while let Some(object) = objects.pop() {
        objects.extend(object.get("items").unwrap_or(object).items().iter().rev().map(|node| &**node));
        if let Some(difference) = difference(object) {
            if near_miss.is_none() && object.get("data").and_then(|data| data.get("mapRoles")).is_some() {
                near_miss = Some(format!("; the object at line {} {difference}", lines.number(object.span.start)));
            }
            continue;
        }
        let mut manifest = Manifest { map: ConfigMap::default(), input, lines: lines.clone(), values: BTreeMap::new() };
        let data = object.get("data").filter(|data| !data.is_null());
        if let Some(data) = data.filter(|data| !matches!(data.value, Value::Map { .. })) {
            return Err(at(data.span.start, &format!("`data` is {}, not a map", data.type_name())));
        }
        for (key, value) in data.map(Node::entries).unwrap_or_default() {
            let Some(name) = key.written().filter(|name| is_mapping_key(name)) else { continue };
            let Some(text) = value.text().or(value.is_null().then_some("")) else {
                let problem =
                    format!("{name} is {}, and Kubernetes takes only text: write `{name}: |`", value.type_name());
                return Err(at(key.span.start, &problem));
            };
            if text.len() > MAX_BYTES {
                return Err(at(key.span.start, &format!("{name} is larger than the 1 MiB that a ConfigMap can hold")));
            }
            let literal = matches!(value.value, Value::Scalar { style: ScalarStyle::Literal, .. });
            manifest.values.insert(name.to_owned(), (value.span.clone(), literal));
            manifest.map.data.insert(name.to_owned(), text.to_owned());
        }
        found.push(manifest);
    }
    if found.is_empty() {
        let hint = near_miss.unwrap_or_default();
        return Err(input.error(format!("it holds no ConfigMap named aws-auth in kube-system{hint}")));
    }
    Ok(found)
}

/// JSON writes an emoji as two escapes that YAML refuses. No ARN has one, and the stand-ins keep every offset.
fn without_surrogates(text: &str) -> Cow<'_, str> {
    match Regex::new(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}") {
        Ok(surrogate) if text.contains(r"\ud") || text.contains(r"\uD") => surrogate.replace_all(text, r"\ufffd"),
        _ => Cow::Borrowed(text),
    }
}

/// What keeps an object from being aws-auth, if anything does.
fn difference(object: &Node) -> Option<String> {
    let metadata = |field: &str| object.get("metadata")?.get(field)?.text();
    let fields = [
        ("kind", object.get("kind").and_then(Node::text), "ConfigMap"),
        ("name", metadata("name"), "aws-auth"),
        // Kustomize and `kubectl -n` supply the namespace later.
        ("namespace", metadata("namespace").or(Some("kube-system")), "kube-system"),
    ];
    let (field, value, _) = fields.into_iter().find(|(_, value, wanted)| *value != Some(wanted))?;
    Some(match value.filter(|value| !value.is_empty()) {
        Some(value) => format!("has the {field} {}", code(&shorten(value, 80))),
        None => format!("has no {field}"),
    })
}

impl Manifest<'_> {
    /// The mappings, unless a value is past the reader's limits.
    pub fn read(&self) -> Result<AwsAuth, InputError> {
        let aws_auth = AwsAuth::parse(&self.map);
        let past_limit =
            aws_auth.sections.values().find_map(|s| Some((&s.key, s.broken.as_ref().filter(|e| e.limit)?)));
        match past_limit {
            Some((key, error)) => Err(self.input.error(format!("in {key}, {}", error.problem))),
            None => Ok(aws_auth),
        }
    }

    /// Points the location at its line in the file.
    pub fn relocate(&self, location: &mut Location) {
        let Some((span, literal)) = self.values.get(&location.key) else { return };
        let first = self.lines.number(span.start);
        location.line = if *literal { first + location.line } else { self.search(span, location).unwrap_or(first) };
        location.file = Some(self.input.name.clone());
        location.text = shorten(&location.text, 200);
    }

    /// In a quoted or folded value, finds the same occurrence of the line's text.
    fn search(&self, span: &Range<usize>, location: &Location) -> Option<usize> {
        let needle = location.text.trim().trim_end_matches('…');
        let value = self.map.data.get(&location.key)?;
        let earlier: usize = value.lines().take(location.line - 1).map(|line| line.matches(needle).count()).sum();
        let (offset, _) = self.input.text.get(span.clone())?.match_indices(needle).nth(earlier)?;
        Some(self.lines.number(span.start + offset))
    }
}
