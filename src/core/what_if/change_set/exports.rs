//! Finds the exports of roles and instance profiles that a change set removes or changes.
//!
//! A set lists no outputs, so the new template's are compared with those that the stack has.

use serde_json::Value;

use super::input::Output;
use super::kind::Kind;
use super::resource::Resource;
use super::tree::{Scope, Side, Tree};
use super::unknown::{is_known, known_text};
use crate::core::model::{
    Arn, ImportedExport, Read, RoleName, Stall, StallCause, bare_name, is_iam_name,
};
use crate::core::what_if::edits::AccountEdit;

#[derive(PartialEq)]
enum Outlook {
    Stays,
    Changes,
    Goes,
    Unknown,
}

/// An export that does not surely stay as it is.
struct AtStake<'t> {
    scope: Scope<'t>,
    name: &'t str,
    output: &'t Output,
    outlook: Outlook,
}

pub fn names_at_stake<'t>(tree: &'t Tree<'t>) -> Vec<String> {
    at_stake(tree)
        .iter()
        .map(|export| export.name.to_owned())
        .collect()
}

pub fn stalls<'t>(tree: &'t Tree<'t>) -> Vec<AccountEdit> {
    let stalls = at_stake(tree).into_iter().filter_map(|export| {
        let edit = stall(&export)?;
        Some(if is_surely_of_identity(export.scope, export.output) {
            edit
        } else {
            AccountEdit::IfRoleExists(RoleName::new(&export.output.value), Box::new(edit))
        })
    });
    stalls.collect()
}

fn at_stake<'t>(tree: &'t Tree<'t>) -> Vec<AtStake<'t>> {
    let mut found = Vec::new();
    for scope in tree.scopes().filter(|&scope| !super::is_left_behind(scope)) {
        for output in tree.outputs_of(&scope.stack().id) {
            if let Some(name) = &output.export_name
                && (is_surely_of_identity(scope, output) || is_iam_name(&output.value))
            {
                let outlook = outlook(scope, name, output);
                found.push(AtStake {
                    scope,
                    name,
                    output,
                    outlook,
                });
            }
        }
    }
    found.retain(|export| export.outlook != Outlook::Stays);
    found
}

/// Any other value may still be the name of a role, such as one of a nested stack.
fn is_surely_of_identity(scope: Scope, output: &Output) -> bool {
    let arn = Arn::parse(&output.value);
    arn.is_some_and(|arn| arn.is_iam("role") || arn.is_iam("instance-profile"))
        || owner_of(scope, output).is_some()
}

/// The stack's own role or instance profile that the output names.
fn owner_of<'t>(scope: Scope<'t>, output: &Output) -> Option<Resource<'t>> {
    let deployed = scope.stack().physical_ids.iter();
    let named = deployed.filter(|(_, id)| *id == bare_name(&output.value));
    let resources = named.map(|(logical_id, _)| Resource::new(scope.at(Side::Old), logical_id));
    resources
        .filter(|resource| matches!(resource.kind, Kind::Role | Kind::Profile))
        .min_by_key(|resource| resource.kind)
}

fn outlook(scope: Scope, name: &str, deployed: &Output) -> Outlook {
    let old_scope = scope.at(Side::Old);
    let old = &old_scope.template()["Outputs"][&deployed.key];
    let mut is_in_doubt = false;
    for (key, output) in scope.template()["Outputs"]
        .as_object()
        .into_iter()
        .flatten()
    {
        let new_name = scope.evaluate(&output["Export"]["Name"]);
        let is_named_as_before =
            *key == deployed.key && new_name == old_scope.evaluate(&old["Export"]["Name"]);
        let exists = output["Condition"]
            .as_str()
            .map_or(Some(true), |condition| scope.condition(condition));
        if exists == Some(false) {
            continue;
        }
        if exists.is_some() && (new_name == name || is_named_as_before) {
            return compare(
                &scope.evaluate(&output["Value"]),
                &old_scope.evaluate(&old["Value"]),
                deployed,
            );
        }
        is_in_doubt |= new_name == name || !is_known(&new_name);
    }
    if is_in_doubt {
        Outlook::Unknown
    } else {
        Outlook::Goes
    }
}

fn compare(new: &Value, old: &Value, deployed: &Output) -> Outlook {
    match known_text(new) {
        _ if new == old => Outlook::Stays,
        Some(value) if value == deployed.value => Outlook::Stays,
        Some(_) => Outlook::Changes,
        None => Outlook::Unknown,
    }
}

fn stall(export: &AtStake) -> Option<AccountEdit> {
    let AtStake {
        scope,
        name,
        output,
        ..
    } = *export;
    let mut importers = match scope.tree.set.importers.get(name) {
        Some(Read::Found(importers)) => importers.clone(),
        Some(Read::Absent) => Vec::new(),
        Some(Read::Unreadable(failure)) => return Some(AccountEdit::Unknown(failure.clone())),
        None => {
            return Some(super::not_known(
                format!("who imports {name}"),
                "it was not read",
            ));
        }
    };
    // A nested stack is deleted last, when the set's other stacks have let go of its exports.
    if scope.template().is_null() {
        importers.retain(|importer| {
            scope
                .tree
                .scopes()
                .all(|other| other.stack().name != *importer)
        });
    }
    if importers.is_empty() {
        return None;
    }
    if export.outlook == Outlook::Unknown {
        let why =
            "it depends on a value that the change set does not show, and another stack imports it";
        return Some(super::not_known(format!("export {name}"), why));
    }
    let owner = owner_of(scope, output);
    let is_role = match owner {
        Some(owner) => owner.kind == Kind::Role,
        None => Arn::parse(&output.value).is_none_or(|arn| arn.is_iam("role")),
    };
    let cause = StallCause::ExportInUse(ImportedExport {
        region: scope.tree.set.region.clone(),
        stack: scope.stack().name.clone(),
        logical_id: owner.map(|owner| owner.logical_id.to_owned()),
        role: is_role.then(|| RoleName::in_arn(&output.value)),
        is_removed: export.outlook == Outlook::Goes,
        importers,
    });
    Some(AccountEdit::Stall(Stall::new(name, cause)))
}
