//! Turns the SDK's stacks and stack resources into the model's.

use aws_sdk_cloudformation::types::{self, StackResourceSummary, StackStatus, StackSummary};

use crate::core::model::{
    Blocker, Read, ResourceKind, Stack, StackResource, StackResources, is_node_group_tag,
    is_opaque_type, tagged_cluster,
};
use crate::io::collect::fields::status_text;

/// A stack as it is listed, without any of the details that take further calls.
pub fn stack(found: &types::Stack) -> Option<Stack> {
    // When an export that is in use cancels a deletion, the stack keeps its old status. Only the
    // reason for that status tells of it.
    let blocker = found
        .stack_status_reason()
        .and_then(|reason| Blocker::parse(reason, None));
    let tags = found
        .tags()
        .iter()
        .filter_map(|tag| tag.key().zip(tag.value()));
    Some(Stack {
        id: found.stack_id.clone()?,
        name: found.stack_name.clone()?,
        status: found.stack_status()?.to_string(),
        parent: found.parent_id.clone(),
        root: found.root_id.clone(),
        tagged_for_nodes: tags.clone().any(|(key, _)| is_node_group_tag(key)),
        cluster: tagged_cluster(tags),
        blockers: blocker.map(|blocker| Read::Found(vec![blocker])),
        ..Stack::default()
    })
}

/// Of the deleted stacks with this name, the one that was deleted last.
pub fn last_deleted(deleted: &[StackSummary], name: &str) -> Option<Stack> {
    let last = deleted
        .iter()
        .filter(|stack| stack.stack_name() == Some(name))
        .max_by_key(|stack| stack.deletion_time)?;
    Some(Stack {
        id: last.stack_id.clone()?,
        name: name.to_owned(),
        status: StackStatus::DeleteComplete.to_string(),
        ..Stack::default()
    })
}

/// Keeps a resource that bears on nodes. Any other is at most counted.
pub fn add_resource(resources: &mut StackResources, found: &StackResourceSummary) {
    let resource_type = found.resource_type().unwrap_or_default();
    if let Some(kind) = ResourceKind::parse(resource_type)
        && let Some(physical_id) = found.physical_resource_id()
    {
        resources.items.push(StackResource {
            kind,
            logical_id: found.logical_resource_id().unwrap_or_default().to_owned(),
            physical_id: physical_id.to_owned(),
            status: status_text(found.resource_status()),
        });
        return;
    }
    if !resource_type.starts_with("AWS::IAM::") && resource_type != "AWS::CDK::Metadata" {
        resources.others += 1;
    }
    // Only the template says which roles an inline policy is on.
    let is_inline_policy = ["AWS::IAM::Policy", "AWS::IAM::RolePolicy"].contains(&resource_type);
    if is_inline_policy || is_opaque_type(resource_type) {
        resources.opaque.extend(found.logical_resource_id.clone());
    }
}
