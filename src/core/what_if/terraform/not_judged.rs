//! Lists the resources of a plan that could bear on identity, and that no edit stands for.

use serde_json::Value;

use super::resource_change::{Action, ResourceChange};
use super::resource_type::ResourceType;
use super::{Plan, aws_auth, compute, node_classes};
use crate::core::model::tagged_cluster;
use crate::core::what_if::reading::Reading;

pub fn add_to(reading: &mut Reading, plan: &Plan) {
    for resource in &plan.resources {
        if !resource.is_written() && !resource.does(Action::Delete) {
            continue;
        }
        if let Some(values) = opaque_values(plan, resource) {
            reading.add_opaque(&resource.address, &values);
        } else if is_out_of_model(resource) {
            reading.not_judged.push(resource.address.clone());
        }
    }
}

/// All that is known of a resource whose effect cannot be read. `None` for any other.
fn opaque_values(plan: &Plan, resource: &ResourceChange) -> Option<String> {
    let values = || format!("{} {}", resource.before, resource.after);
    match resource.kind {
        ResourceType::Opaque | ResourceType::HelmRelease => Some(values()),
        ResourceType::KubectlManifest | ResourceType::KubernetesManifest => {
            let is_opaque =
                node_classes::is_unreadable(resource) && !aws_auth::is_written_by(resource);
            is_opaque.then(values)
        }
        // It does something only through its provisioners.
        ResourceType::NullResource if !aws_auth::is_written_by(resource) => {
            match plan.configuration.block(&resource.module, &resource.block) {
                Some(block) if block.provisioners.is_empty() => None,
                Some(block) => Some(format!(
                    "{} {}",
                    values(),
                    Value::from(block.provisioners.clone())
                )),
                // A provisioner does not run once its block is gone.
                None => resource.is_written().then(values),
            }
        }
        _ => None,
    }
}

fn is_out_of_model(resource: &ResourceChange) -> bool {
    match resource.kind {
        ResourceType::OutOfModel => true,
        ResourceType::User => resource.does(Action::Delete),
        ResourceType::ScalingGroup => compute::may_hide_its_cluster(resource),
        ResourceType::GroupTag => {
            let tag = resource
                .new_text("/tag/0/key")
                .zip(resource.new_text("/tag/0/value"));
            tagged_cluster(tag).is_some()
        }
        ResourceType::Instance => {
            let tags = resource.after["tags"].as_object().into_iter().flatten();
            let tags = tags.map(|(key, value)| (key.as_str(), value.as_str().unwrap_or_default()));
            resource.changes("/iam_instance_profile") && tagged_cluster(tags).is_some()
        }
        _ => false,
    }
}
