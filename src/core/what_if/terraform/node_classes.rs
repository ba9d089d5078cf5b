//! Reads the node classes and node pools in a plan's Kubernetes manifests.

use serde_json::Value;

use super::modules::Modules;
use super::resource_change::{Action, ResourceChange, text_at};
use super::resource_type::ResourceType;
use super::{Plan, clusters};
use crate::core::what_if::edits::{AccountEdit, ClusterEdit};
use crate::core::what_if::objects::Object;

const YAML: &str = "/yaml_body";

/// Deletions come first, so that an object that moves to another address stays.
pub fn edits(plan: &Plan, chosen_cluster: Option<&str>) -> Vec<AccountEdit> {
    let modules = Modules::of(plan);
    let in_cluster = |resource, edit: ClusterEdit| {
        let cluster = modules.cluster_of_object(resource, chosen_cluster);
        clusters::in_cluster(resource, cluster, vec![edit])
    };
    let mut deletions = Vec::new();
    let mut writes = Vec::new();
    for resource in &plan.resources {
        let is_changed = resource.is_written() || resource.does(Action::Delete);
        if !is_changed || is_unreadable(resource) {
            continue;
        }
        let new = object_in(resource.kind, &resource.after).filter(|_| resource.is_written());
        if let Some(old) = object_in(resource.kind, &resource.before)
            && !new.as_ref().is_some_and(|new| new.is_same_as(&old))
        {
            deletions.push(in_cluster(resource, old.deletion()));
        }
        let edit = new.as_ref().and_then(Object::application);
        writes.extend(edit.map(|edit| in_cluster(resource, edit)));
    }
    deletions.extend(writes);
    deletions
}

/// Whether the resource writes a manifest, and the plan does not show what matters of it.
pub fn is_unreadable(resource: &ResourceChange) -> bool {
    let is_hidden = match resource.kind {
        ResourceType::KubectlManifest => resource
            .new_text(YAML)
            .is_none_or(|text| Object::all_in_text(text).is_err()),
        ResourceType::KubernetesManifest => {
            resource.is_unknown("/manifest/kind") || resource.is_unknown("/manifest/metadata/name")
        }
        _ => return false,
    };
    let is_partial = || {
        object_in(resource.kind, &resource.after)
            .is_some_and(|object| object.application().is_none())
    };
    resource.is_written() && (is_hidden || is_partial())
}

/// The class or pool among a resource's values. The provider applies only a text's first document.
fn object_in(kind: ResourceType, values: &Value) -> Option<Object> {
    let object = match kind {
        ResourceType::KubectlManifest => Object::all_in_text(text_at(values, YAML)?)
            .ok()?
            .into_iter()
            .next(),
        ResourceType::KubernetesManifest => Object::from_json(&values["manifest"]),
        _ => None,
    };
    object.filter(|object| !object.is_aws_auth())
}
