//! Finds the aws-auth ConfigMaps among the Kubernetes objects in a YAML or JSON file.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::rc::Rc;

use regex_lite::Regex;

use super::{Manifest, Markup, Placement, other_files};
use crate::core::aws_auth::go_yaml::{self, Entry, Node};
use crate::core::aws_auth::{
    MAP_ROLES, MAP_USERS, MAX_BYTES, Placeholders, SyntaxError, is_mapping_key,
};
use crate::core::input::{InputError, TextFile};
use crate::core::lines::Lines;
use crate::core::model::ConfigMap;
use crate::core::text::{code, shorten};

/// How much of a wrong kind, name or namespace an error quotes.
const LONGEST_QUOTED_VALUE: usize = 80;

/// Every aws-auth ConfigMap in the file; an error if there is none.
pub fn find(file: &TextFile) -> Result<Vec<Manifest<'_>>, InputError> {
    find_where(file, is_aws_auth)
}

/// Like [`find`], with each `kubectl patch` of the rows. A patch says nothing of the keys that it
/// lacks, so it must never be taken for all that a cluster will have.
pub fn find_with_patches(file: &TextFile) -> Result<Vec<Manifest<'_>>, InputError> {
    find_where(file, |object| is_aws_auth(object) || is_patch(object))
}

fn find_where(
    file: &TextFile,
    is_wanted: fn(&Node) -> bool,
) -> Result<Vec<Manifest<'_>>, InputError> {
    let lines = Rc::new(Lines::new(&file.text));
    let roots = parse(&file.text).map_err(|error| does_not_parse(file, &lines, error))?;
    let objects = objects_in(&roots);

    let mut manifests = Vec::new();
    for object in &objects {
        if is_wanted(object) {
            let manifest = read_manifest(object, file, &lines);
            manifests.push(manifest.map_err(|error| error_in_file(file, &lines, &error))?);
        }
    }
    if manifests.is_empty() {
        return Err(holds_no_aws_auth(file, &lines, &objects));
    }
    Ok(manifests)
}

fn error_in_file(file: &TextFile, lines: &Lines, error: &SyntaxError) -> InputError {
    let line = lines.number(error.offset);
    file.error(format!("line {line}: {}", error.problem))
}

fn does_not_parse(file: &TextFile, lines: &Lines, mut error: SyntaxError) -> InputError {
    if error.exceeds_limit {
        return error_in_file(file, lines, &error);
    }
    if let Some(advice) = other_files::advice_for_terraform(file) {
        error.problem += &format!("; {advice}");
    } else if let Some(markup) = Markup::that_breaks(&file.text, |text| parse(text).is_ok()) {
        let line = lines.number(markup.offset);
        error.problem += &format!("; on line {line}, {}", markup.advice());
    }
    error_in_file(file, lines, &error)
}

fn holds_no_aws_auth(file: &TextFile, lines: &Lines, objects: &[&Node]) -> InputError {
    let hint = if objects.iter().any(|object| is_patch(object)) {
        Some(other_files::PATCH.to_owned())
    } else {
        near_miss_hint(objects, lines)
            .or_else(|| other_files::advice(file, objects).map(str::to_owned))
    };
    let problem = "it holds no ConfigMap named aws-auth in kube-system";
    match hint {
        Some(hint) => file.error(format!("{problem}; {hint}")),
        None => file.error(problem),
    }
}

/// The root of each document.
fn parse(text: &str) -> Result<Vec<Rc<Node>>, SyntaxError> {
    Ok(go_yaml::parse_all(&without_surrogates(text))?.roots)
}

/// JSON writes an emoji as two escapes that YAML refuses, so they are replaced.
///
/// No ARN has an emoji, and the replacement has the same length, which keeps every offset.
fn without_surrogates(text: &str) -> Cow<'_, str> {
    if !text.contains(r"\ud") && !text.contains(r"\uD") {
        return Cow::Borrowed(text);
    }
    match Regex::new(r"\\u[dD][89a-fA-F][0-9a-fA-F]{2}") {
        Ok(surrogate) => surrogate.replace_all(text, r"\ufffd"),
        Err(_) => Cow::Borrowed(text),
    }
}

/// Everything that may be an object, in the order of the file.
///
/// That is each of the nodes and, if one is a `kind: List` or a bare list, whatever is in it.
fn objects_in(nodes: &[Rc<Node>]) -> Vec<&Node> {
    let mut objects = Vec::new();
    for node in nodes {
        objects.push(node.as_ref());
        let list = node.get("items").unwrap_or(node);
        objects.extend(objects_in(list.items()));
    }
    objects
}

fn is_aws_auth(object: &Node) -> bool {
    first_mismatch(object).is_none()
}

/// A patch names no object, so only its keys show that it is meant for aws-auth.
fn is_patch(object: &Node) -> bool {
    object.entries().len() == 1 && (has_data(object, MAP_ROLES) || has_data(object, MAP_USERS))
}

/// What keeps an object from being aws-auth, if anything does. It completes "the object …".
fn first_mismatch(object: &Node) -> Option<String> {
    let kind = object.get("kind").and_then(Node::as_text);
    let name = metadata(object, "name");
    // Kustomize and `kubectl -n` supply the namespace later.
    let namespace = metadata(object, "namespace").unwrap_or("kube-system");
    if kind != Some("ConfigMap") {
        Some(describe_field("kind", kind))
    } else if name != Some("aws-auth") {
        Some(describe_field("name", name))
    } else if namespace != "kube-system" {
        Some(describe_field("namespace", Some(namespace)))
    } else {
        None
    }
}

fn metadata<'a>(object: &'a Node, field: &str) -> Option<&'a str> {
    object.get("metadata")?.get(field)?.as_text()
}

fn describe_field(field: &str, value: Option<&str>) -> String {
    match value {
        None | Some("") => format!("has no {field}"),
        Some(value) => {
            let value = code(&shorten(value, LONGEST_QUOTED_VALUE));
            format!("has the {field} {value}")
        }
    }
}

/// Says why the first object that has `mapRoles` is not aws-auth.
fn near_miss_hint(objects: &[&Node], lines: &Lines) -> Option<String> {
    let object = objects.iter().find(|object| has_data(object, MAP_ROLES))?;
    let line = lines.number(object.span.start);
    let mismatch = first_mismatch(object)?;
    let mut hint = format!("the object at line {line} {mismatch}");
    let markup = ["name", "namespace"]
        .into_iter()
        .find_map(|field| Markup::first_in(metadata(object, field)?));
    if let Some(markup) = markup {
        hint += &format!("; {}", markup.advice());
    }
    Some(hint)
}

fn has_data(object: &Node, key: &str) -> bool {
    object
        .get("data")
        .is_some_and(|data| data.get(key).is_some())
}

fn read_manifest<'a>(
    object: &Node,
    file: &'a TextFile,
    lines: &Rc<Lines>,
) -> Result<Manifest<'a>, SyntaxError> {
    let mut map = ConfigMap::default();
    let mut placements = BTreeMap::new();
    for entry in data_entries(object)? {
        let key = entry.name();
        if !is_mapping_key(key) {
            continue;
        }
        map.data
            .insert(key.to_owned(), data_text(entry)?.to_owned());
        placements.insert(key.to_owned(), Placement::of(&entry.value));
    }
    Ok(Manifest {
        map,
        placeholders: Placeholders::Literal,
        is_patch: is_patch(object),
        file,
        lines: Rc::clone(lines),
        placements,
    })
}

/// The entries of a ConfigMap's `data`, which may be missing or empty.
fn data_entries(object: &Node) -> Result<&[Entry], SyntaxError> {
    let Some(data) = object.get("data") else {
        return Ok(&[]);
    };
    if !data.is_map() && !data.is_null() {
        let mut problem = format!("`data` is {}, not a map", data.type_name());
        if let Some(markup) = data.as_text().and_then(Markup::first_in) {
            problem += &format!("; {}", markup.advice());
        }
        return Err(SyntaxError::new(data.span.start, problem));
    }
    Ok(data.entries())
}

/// The value of an entry of `data`, or why Kubernetes would refuse it.
fn data_text(entry: &Entry) -> Result<&str, SyntaxError> {
    let key = entry.name();
    if entry.value.is_null() {
        return Ok("");
    }
    let Some(text) = entry.value.as_text() else {
        let found = entry.value.type_name();
        let problem = format!("{key} is {found}, and Kubernetes takes only text: write `{key}: |`");
        return Err(SyntaxError::new(entry.offset(), problem));
    };
    if text.len() > MAX_BYTES {
        let problem = format!("{key} is larger than the 1 MiB that a ConfigMap can hold");
        return Err(SyntaxError::limit_exceeded(entry.offset(), problem));
    }
    Ok(text)
}

/// What `read` makes of each Kubernetes object in a YAML or JSON text.
pub fn read_objects<T>(
    text: &str,
    read: impl Fn(&Node) -> Option<T>,
) -> Result<Vec<T>, SyntaxError> {
    Ok(objects_in(&parse(text)?)
        .into_iter()
        .filter_map(read)
        .collect())
}
