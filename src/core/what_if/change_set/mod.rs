//! Reads a CloudFormation change set as edits.
//!
//! What CloudFormation and the CDK's custom resources do is known here, and what IAM and EKS do in
//! response is not. A set says which resources change. Their values come from the set where it has
//! them, and otherwise from the templates, through [`functions`] and [`references`].
//!
//! Parameters may be secrets, so no error or finding quotes a value that is not a name.

mod advice;
mod cni;
mod compute;
mod eks;
mod exports;
mod functions;
mod iam;
mod input;
mod kind;
mod kubernetes;
mod parameters;
mod policies;
mod properties;
mod references;
mod resource;
#[cfg(test)]
mod tests;
mod tree;
mod unknown;

use std::collections::BTreeSet;

pub use input::{Action, ChangeSet, ListedChange, Output, Replacement, StackUpdate, Version};
use kind::Kind;
use resource::{Fate, Resource};
use tree::{Scope, Side, Tree};

use super::edits::AccountEdit;
use super::reading::Reading;
use super::stack;
use crate::core::model::{
    Call, Failure, FailureKind, Read, ResourceKind, StackResource, is_opaque_type,
};

impl ChangeSet {
    /// The exports of roles and instance profiles that the set removes or changes.
    pub fn exports_at_stake(&self) -> Vec<String> {
        exports::names_at_stake(&Tree::of(self))
    }

    /// Whether it changes anything in IAM, which nodes in any region may depend on.
    pub fn changes_iam(&self) -> bool {
        let tree = Tree::of(self);
        let mut resources = tree.scopes().flat_map(listed_in);
        resources.any(|resource| resource.resource_type.starts_with("AWS::IAM::"))
    }

    /// CloudFormation creates and updates first, and deletes what is left over at the very end.
    pub(super) fn read(&self) -> Reading {
        let tree = Tree::of(self);
        let mut resources: Vec<Resource> = tree
            .scopes()
            .filter(|&scope| !is_left_behind(scope))
            .flat_map(listed_in)
            .collect();
        resources.sort_by_key(|resource| resource.kind);

        let mut reading = Reading::from(exports::stalls(&tree));
        for resource in &resources {
            write(resource, &mut reading);
        }
        let created = resources.iter().filter(|resource| resource.is_created());
        let created: BTreeSet<(Kind, String)> = created
            .filter_map(|resource| identity(resource, Side::New))
            .collect();
        for resource in resources.iter().rev() {
            // Its name is taken over, which either fails or leaves it there.
            if !identity(resource, Side::Old).is_some_and(|old| created.contains(&old)) {
                clean_up(resource, &mut reading);
            }
        }
        reading
            .edits
            .extend(kubernetes::rivals_for_aws_auth(&reading.edits));
        reading.advice = resources.iter().flat_map(advice::of).collect();
        reading.secrets = parameters::that_could_be_printed(&tree, &reading.edits);
        reading.stand_ins = tree.stand_ins.take();
        reading.not_judged.sort();
        reading.not_judged.dedup();
        reading
    }
}

fn listed_in(scope: Scope<'_>) -> impl Iterator<Item = Resource<'_>> {
    let logical_ids = scope.stack().changes.keys();
    logical_ids.map(move |logical_id| Resource::new(scope, logical_id))
}

/// Whether it is a nested stack that is removed and retained, or is inside one.
fn is_left_behind(scope: Scope) -> bool {
    scope.parent().is_some_and(|(parent, logical_id)| {
        let stack = Resource::new(parent, logical_id);
        (stack.fate() == Fate::Removed && stack.is_retained() == Some(true))
            || is_left_behind(parent)
    })
}

/// What tells the resource apart in AWS, for the types of which two cannot share it.
fn identity(resource: &Resource, side: Side) -> Option<(Kind, String)> {
    let name = match resource.kind {
        Kind::AccessEntry | Kind::Nodegroup | Kind::FargateProfile => {
            eks::identity(resource, side)?
        }
        Kind::Role | Kind::Profile | Kind::ManagedPolicy | Kind::Cluster | Kind::Group => {
            resource.id(side)?
        }
        _ => return None,
    };
    Some((resource.kind, name.to_ascii_lowercase()))
}

fn write(resource: &Resource, reading: &mut Reading) {
    let is_of_unknown_action = resource
        .change
        .is_some_and(|change| change.action == Action::Unknown);
    if resource.kind == Kind::Stack {
        reading.edits.extend(unread_nested_stack(resource));
    } else if resource.kind == Kind::Other || resource.kind == Kind::User {
        list_if_not_judged(resource, reading);
    } else if is_of_unknown_action {
        reading.edits.push(not_known(
            resource.label(),
            "the change set does not say what becomes of it",
        ));
    } else if !matches!(resource.fate(), Fate::Untouched | Fate::Removed) {
        let edits = match resource.kind {
            Kind::Role => iam::write_role(resource),
            Kind::Profile => iam::write_profile(resource),
            Kind::ManagedPolicy | Kind::InlinePolicy => policies::write(resource),
            Kind::Cluster => eks::write_cluster(resource),
            Kind::AccessEntry => eks::write_entry(resource),
            Kind::Nodegroup | Kind::FargateProfile => eks::write_workers(resource),
            Kind::Addon => cni::write_addon(resource),
            Kind::PodIdentityAssociation => cni::write_association(resource),
            Kind::LaunchTemplate => Ok(compute::write_template(resource)),
            Kind::Group => compute::write_group(resource),
            Kind::Manifest => kubernetes::write(resource, reading),
            // A launch configuration matters only through the group that moves to it.
            Kind::LaunchConfiguration | Kind::User | Kind::Stack | Kind::Other => Ok(Vec::new()),
        };
        add(edits, reading);
    }
}

/// Deletes the old resource of one that is removed or replaced.
fn clean_up(resource: &Resource, reading: &mut Reading) {
    let is_modelled =
        resource.kind != Kind::Other || ResourceKind::parse(resource.resource_type).is_some();
    if !is_modelled || !matches!(resource.fate(), Fate::Removed | Fate::Replaced) {
        return;
    }
    let edits = match resource.is_retained() {
        Some(true) => return,
        None => Err(resource.unknown("DeletionPolicy")),
        Some(false) => match resource.kind {
            Kind::InlinePolicy => policies::revoke(resource),
            Kind::ManagedPolicy => policies::revoke(resource).map(|mut edits| {
                edits.extend(delete_by_id(resource));
                edits
            }),
            Kind::AccessEntry | Kind::Nodegroup | Kind::FargateProfile => eks::delete(resource),
            Kind::LaunchTemplate | Kind::LaunchConfiguration => {
                Ok(compute::delete_launch(resource))
            }
            Kind::Manifest => kubernetes::delete(resource, reading),
            _ => Ok(delete_by_id(resource).into_iter().collect()),
        },
    };
    add(edits, reading);
}

fn add(edits: Result<Vec<AccountEdit>, Failure>, reading: &mut Reading) {
    reading
        .edits
        .extend(edits.unwrap_or_else(|failure| vec![AccountEdit::Unknown(failure)]));
}

fn delete_by_id(resource: &Resource) -> Option<AccountEdit> {
    let deployed = StackResource {
        kind: ResourceKind::parse(resource.resource_type)?,
        logical_id: resource.logical_id.to_owned(),
        physical_id: resource.physical_id()?.to_owned(),
        status: String::new(),
    };
    stack::delete_resource(resource.region(), &deployed)
}

fn unread_nested_stack(stack: &Resource) -> Option<AccountEdit> {
    let stays_as_it_is = stack
        .change
        .is_some_and(|change| change.action == Action::Import)
        || (stack.fate() == Fate::Removed && stack.is_retained() == Some(true));
    match stack.scope.stack().nested.get(stack.logical_id) {
        _ if stays_as_it_is => None,
        Some(Read::Found(_)) => None,
        Some(Read::Unreadable(failure)) => Some(AccountEdit::Unknown(failure.clone())),
        Some(Read::Absent) | None => Some(AccountEdit::Unknown(Failure::new(
            Call::Other(format!("nested stack {}", stack.label())),
            FailureKind::NoNestedSet,
            "the change set has no nested set for it",
        ))),
    }
}

fn not_known(what: String, why: &str) -> AccountEdit {
    AccountEdit::Unknown(Failure::new(Call::Other(what), FailureKind::Other, why))
}

fn list_if_not_judged(resource: &Resource, reading: &mut Reading) {
    if resource.is_left_as_it_is() {
        return;
    }
    let is_removed = resource.fate() == Fate::Removed;
    let bears_on_identity = match resource.resource_type {
        "AWS::IAM::User" => is_removed || resource.fate() == Fate::Replaced,
        // Deleting one of these is modelled.
        "AWS::IAM::OIDCProvider" | "Custom::AWSCDKOpenIdConnectProvider" => !is_removed,
        "AWS::EC2::Instance" => !is_removed && resource.differs("IamInstanceProfile"),
        "AWS::EKS::IdentityProviderConfig" | "AWS::Organizations::Policy" => true,
        other if is_opaque_type(other) => return add_opaque(resource, reading),
        other => other.starts_with("AWS::SSO::"),
    };
    if bears_on_identity {
        reading.not_judged.push(resource.label());
    }
}

fn add_opaque(resource: &Resource, reading: &mut Reading) {
    let values =
        [Side::Old, Side::New].map(|side| resource.attribute(side, "Properties").to_string());
    reading.add_opaque(&resource.label(), &values.join(" "));
}
