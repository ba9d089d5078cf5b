//! Parses the JSON of a plan, and keeps only the resources that could bear on nodes.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::resource_change::{Action, ResourceChange};
use super::resource_type::ResourceType;
use super::{HOW, Plan};
use crate::core::input::{InputError, TextFile};

/// The `mode` of a resource, as opposed to a data source.
const MANAGED: &str = "managed";

#[derive(Deserialize)]
struct Document<'a> {
    format_version: String,
    planned_values: Option<IgnoredAny>,
    #[serde(borrow)]
    resource_changes: Option<Vec<ListedResource<'a>>>,
    #[serde(default)]
    errored: bool,
    #[serde(default)]
    deferred_changes: Vec<IgnoredAny>,
}

/// An item of `resource_changes`.
#[derive(Deserialize)]
struct ListedResource<'a> {
    address: String,
    #[serde(default)]
    module_address: String,
    mode: String,
    #[serde(rename = "type")]
    type_name: String,
    /// It is parsed only if the resource's type matters, since a plan can be very large.
    #[serde(borrow)]
    change: &'a RawValue,
}

/// The `change` of a [`ListedResource`].
#[derive(Default, Deserialize)]
#[serde(default)]
struct ListedChange {
    actions: Vec<String>,
    before: Value,
    after: Value,
    after_unknown: Value,
}

pub fn read(input: &TextFile) -> Result<Plan, InputError> {
    let document: Document = parse(input, &input.text)?;
    require_finished_plan(input, &document)?;

    let mut resources = Vec::new();
    for listed in document.resource_changes.unwrap_or_default() {
        if listed.mode == MANAGED
            && let Some(kind) = ResourceType::parse(&listed.type_name)
        {
            let change: ListedChange = parse(input, listed.change.get())?;
            resources.push(ResourceChange {
                address: listed.address,
                module: listed.module_address,
                kind,
                actions: change
                    .actions
                    .iter()
                    .map(|name| Action::parse(name))
                    .collect(),
                before: change.before,
                after: change.after,
                after_unknown: change.after_unknown,
            });
        }
    }
    Ok(Plan {
        resources,
        has_deferred_changes: !document.deferred_changes.is_empty(),
    })
}

/// The error gives only the line, because serde's own messages can quote a value.
fn parse<'a, T: Deserialize<'a>>(input: &TextFile, json: &'a str) -> Result<T, InputError> {
    serde_json::from_str(json).map_err(|error| {
        input.error(format!(
            "it is not a Terraform plan in JSON (line {}); {HOW}",
            error.line()
        ))
    })
}

fn require_finished_plan(input: &TextFile, document: &Document) -> Result<(), InputError> {
    let version = &document.format_version;
    if !version.starts_with("1.") && !version.starts_with("0.") {
        return Err(input.error("its format_version is newer than this release reads"));
    }
    if document.errored {
        return Err(input.error("Terraform could not finish this plan"));
    }
    if document.resource_changes.is_none() && document.planned_values.is_none() {
        return Err(input.error(format!("it is Terraform's state, not a plan; {HOW}")));
    }
    Ok(())
}
