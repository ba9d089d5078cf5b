//! Parses the JSON of a plan, and keeps only the resources that could bear on nodes.

use std::rc::Rc;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::configuration::Configuration;
use super::resource_change::{Action, ResourceChange};
use super::resource_type::ResourceType;
use super::{HOW, Plan};
use crate::core::input::{InputError, TextFile};
use crate::core::lines::Lines;
use crate::core::text::code;

/// The values of `mode` for what Terraform only reads. Anything else is judged as a resource.
const READ_ONLY_MODES: [&str; 2] = ["data", "ephemeral"];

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
    configuration: Option<Configuration>,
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
    #[serde(default)]
    name: String,
    index: Option<Value>,
    /// It is parsed only if the resource's type matters, since a plan can be very large.
    #[serde(borrow)]
    change: &'a RawValue,
}

/// The `change` of a [`ListedResource`].
#[derive(Default, Deserialize)]
#[serde(default)]
struct ListedChange {
    actions: Option<Vec<String>>,
    before: Value,
    after: Value,
    after_unknown: Value,
}

pub fn read(input: &TextFile) -> Result<Plan, InputError> {
    let document: Document = parse(input, &input.text)?;
    require_finished_plan(input, &document)?;

    let mut plan = Plan {
        has_deferred_changes: !document.deferred_changes.is_empty(),
        configuration: Rc::new(document.configuration.unwrap_or_default()),
        ..Plan::default()
    };
    for listed in document.resource_changes.unwrap_or_default() {
        plan.modules.insert(listed.module_address.clone());
        if READ_ONLY_MODES.contains(&listed.mode.as_str()) {
            let block = format!("{}.{}", listed.mode, listed.block());
            plan.deferred_data
                .insert((listed.module_address.clone(), block));
            if listed.type_name == "aws_iam_policy_document"
                && let Ok(document) = read_resource(input, listed, ResourceType::Other)
            {
                plan.policy_documents
                    .insert(document.address.clone(), document);
            }
        } else if let Some(kind) = ResourceType::parse(&listed.type_name) {
            plan.resources.push(read_resource(input, listed, kind)?);
        }
    }
    Ok(plan)
}

impl ListedResource<'_> {
    fn block(&self) -> String {
        format!("{}.{}", self.type_name, self.name)
    }
}

fn read_resource(
    input: &TextFile,
    listed: ListedResource,
    kind: ResourceType,
) -> Result<ResourceChange, InputError> {
    let change: ListedChange = parse(input, listed.change.get())?;
    let actions = change.checked_actions().map_err(|problem| {
        let line = first_line_of(listed.change.get(), input);
        let address = code(&listed.address);
        input.error(format!(
            "line {line}: the change to {address} {problem}; {HOW}"
        ))
    })?;
    Ok(ResourceChange {
        block: listed.block(),
        key: listed.index.as_ref().map(Value::to_string),
        address: listed.address,
        module: listed.module_address,
        kind,
        actions,
        before: change.before,
        after: change.after,
        after_unknown: change.after_unknown,
    })
}

impl ListedChange {
    /// Fails if the change does not say what it does, since it would then pass for harmless.
    fn checked_actions(&self) -> Result<Vec<Action>, &'static str> {
        let names = self.actions.iter().flatten();
        let actions: Option<Vec<Action>> = names.map(|name| Action::parse(name)).collect();
        let actions = actions.ok_or("has an action that this release does not know")?;
        if actions.is_empty() {
            return Err("has no `actions`");
        }
        if actions.contains(&Action::Delete) && !self.before.is_object() {
            return Err("has no values in `before`");
        }
        let is_written = actions.contains(&Action::Create) || actions.contains(&Action::Update);
        if is_written && !self.after.is_object() && self.after_unknown.is_null() {
            return Err("has no values in `after`");
        }
        Ok(actions)
    }
}

/// Parses the input's text, or a part of it.
///
/// The error gives only the line, because serde's own messages can quote a value.
fn parse<'a, T: Deserialize<'a>>(input: &TextFile, part: &'a str) -> Result<T, InputError> {
    serde_json::from_str(part).map_err(|error| {
        let line = first_line_of(part, input) + error.line().saturating_sub(1);
        input.error(format!(
            "it is not a Terraform plan in JSON (line {line}); {HOW}"
        ))
    })
}

/// The line on which `part` starts. It must be a slice of the input's text.
fn first_line_of(part: &str, input: &TextFile) -> usize {
    let offset = part.as_ptr().addr() - input.text.as_ptr().addr();
    Lines::new(&input.text).number(offset)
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
