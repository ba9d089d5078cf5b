//! What `create_before_destroy` does to a resource whose replacement is the same thing to AWS.

use super::Plan;
use super::resource_change::{Action, ResourceChange};
use super::resource_type::ResourceType;
use crate::core::model::{Stall, StallCause};
use crate::core::what_if::edits::AccountEdit;

/// Rewrites the actions of such resources to what they come to, and returns the steps that fail.
pub fn untangle(plan: &mut Plan) -> Vec<AccountEdit> {
    let mut stalls = Vec::new();
    for resource in &mut plan.resources {
        if let Some(cause) = collision(resource) {
            stalls.push(AccountEdit::Stall(Stall::new(&resource.address, cause)));
            // What the replacement is meant to do is still judged.
            resource.actions = vec![Action::Update];
        } else if is_granted_and_then_revoked(resource) {
            resource.actions = vec![Action::Delete];
        }
    }
    stalls
}

fn collision(resource: &ResourceChange) -> Option<StallCause> {
    match resource.kind {
        ResourceType::Role | ResourceType::InstanceProfile
            if resource.first_creates_its_twin(&["/name"]) =>
        {
            Some(StallCause::ReplacedUnderOwnName(
                resource.old_text("/name")?.to_owned(),
            ))
        }
        ResourceType::AccessEntry
            if resource.first_creates_its_twin(&["/cluster_name", "/principal_arn"]) =>
        {
            Some(StallCause::EntryExists {
                principal: resource.old_text("/principal_arn")?.to_owned(),
                made_by: None,
            })
        }
        _ => None,
    }
}

/// Granting what is granted already succeeds, and destroying the old resource then takes it away.
fn is_granted_and_then_revoked(resource: &ResourceChange) -> bool {
    match resource.kind {
        ResourceType::PolicyAttachment => {
            resource.first_creates_its_twin(&["/role", "/roles", "/policy_arn"])
        }
        ResourceType::InlinePolicy => resource.first_creates_its_twin(&["/role", "/name"]),
        ResourceType::AccessPolicyAssociation => {
            resource.first_creates_its_twin(&["/cluster_name", "/principal_arn", "/policy_arn"])
        }
        _ => false,
    }
}
