//! Turns the SDK's changes, parameters and outputs into what a what-if reads.

use std::collections::BTreeMap;

use aws_sdk_cloudformation::types::{
    self, ChangeAction, Parameter, RequiresRecreation, ResourceChange, Stack, StackStatus,
};
use serde_json::Value;

use crate::core::template;
use crate::core::what_if::change_set::{Action, ListedChange, Output, Replacement};

pub fn change(found: &ResourceChange) -> ListedChange {
    let targets = found.details().iter().filter_map(|detail| detail.target());
    let forcing =
        targets.filter(|target| target.requires_recreation == Some(RequiresRecreation::Always));
    ListedChange {
        action: match found.action() {
            Some(ChangeAction::Add) => Action::Add,
            Some(ChangeAction::Modify) => Action::Modify,
            Some(ChangeAction::Remove) => Action::Remove,
            // The last only makes the stack's record agree with a resource that has drifted.
            Some(ChangeAction::Import | ChangeAction::SyncWithActual) => Action::Import,
            _ => Action::Unknown,
        },
        resource_type: found.resource_type.clone().unwrap_or_default(),
        physical_id: found.physical_resource_id.clone(),
        replacement: match found.replacement() {
            None | Some(types::Replacement::False) => Replacement::False,
            Some(types::Replacement::True) => Replacement::True,
            Some(_) => Replacement::Conditional,
        },
        forcing_properties: forcing.filter_map(|target| target.name.clone()).collect(),
        is_retained: found
            .policy_action()
            .map(|action| action.as_str().ends_with("Retain")),
        before: properties_in(found.before_context()),
        after: properties_in(found.after_context()),
    }
}

fn properties_in(context: Option<&str>) -> Value {
    let context = context.and_then(template::parse).unwrap_or_default();
    context["Properties"].clone()
}

/// A parameter from Systems Manager has its key as its value, and what that stands for beside it.
pub fn parameters(found: &[Parameter]) -> BTreeMap<String, String> {
    let pairs = found.iter().filter_map(|parameter| {
        let value = parameter.resolved_value().or(parameter.parameter_value())?;
        Some((parameter.parameter_key.clone()?, value.to_owned()))
    });
    pairs.collect()
}

pub fn outputs(stack: &Stack) -> Vec<Output> {
    let outputs = stack.outputs().iter().filter_map(|output| {
        Some(Output {
            key: output.output_key.clone()?,
            value: output.output_value.clone()?,
            export_name: output.export_name.clone(),
        })
    });
    outputs.collect()
}

/// The first change set of a stack makes an empty one, which has no template yet.
pub fn has_been_created(stack: &Stack) -> bool {
    stack.stack_status != Some(StackStatus::ReviewInProgress)
}
