//! Reads the CDK's `Custom::AWSCDK-EKS-KubernetesResource`, which runs `kubectl` on a manifest.

use std::collections::BTreeMap;

use serde_json::Value;

use super::eks::in_cluster;
use super::resource::{Fate, Resource};
use super::tree::Side;
use super::unknown::is_known_text;
use crate::core::model::Failure;
use crate::core::what_if::edits::{AccountEdit, AwsAuthEdit, ClusterEdit, ClusterTarget};
use crate::core::what_if::objects::Object;
use crate::core::what_if::reading::Reading;

const MANIFEST: &str = "Manifest";

/// Every update applies the whole manifest again, whichever property it is for. So aws-auth loses
/// the rows that others have added.
pub fn write(resource: &Resource, reading: &mut Reading) -> Result<Vec<AccountEdit>, Failure> {
    let is_update = resource.fate() == Fate::Modified;
    if resource.is_left_as_it_is() {
        return Ok(Vec::new());
    }
    let new = objects(resource, Side::New, reading);
    let mut edits = Vec::new();
    if is_update
        && !resource.property(Side::New, "PruneLabel").is_null()
        && let Some(new) = &new
    {
        let old = objects(resource, Side::Old, reading).unwrap_or_default();
        let pruned = old
            .iter()
            .filter(|old| !new.iter().any(|new| new.is_same_as(old)));
        edits.extend(pruned.map(Object::deletion));
    }
    for object in new.iter().flatten() {
        edits.push(match object.application() {
            Some(edit) if is_known(object) => edit,
            _ if object.is_aws_auth() => {
                ClusterEdit::AwsAuth(AwsAuthEdit::Unknown(resource.unknown(MANIFEST)))
            }
            _ => ClusterEdit::Unknown(resource.unknown(MANIFEST)),
        });
    }
    in_cluster(resource, Side::New, edits)
}

/// It deletes its objects, even if another resource has just applied them.
pub fn delete(resource: &Resource, reading: &mut Reading) -> Result<Vec<AccountEdit>, Failure> {
    let old = objects(resource, Side::Old, reading).unwrap_or_default();
    in_cluster(
        resource,
        Side::Old,
        old.iter().map(Object::deletion).collect(),
    )
}

/// `None`, with the resource listed as not judged, if the manifest cannot be read.
fn objects(resource: &Resource, side: Side, reading: &mut Reading) -> Option<Vec<Object>> {
    let objects = objects_in(resource, side);
    if objects.is_none() {
        super::add_opaque(resource, reading);
    }
    objects
}

pub fn objects_in(resource: &Resource, side: Side) -> Option<Vec<Object>> {
    let manifest = resource.property(side, MANIFEST);
    let objects: Vec<Value> = serde_json::from_str(manifest.as_str()?).ok()?;
    Some(objects.iter().filter_map(Object::from_json).collect())
}

fn is_known(object: &Object) -> bool {
    match object {
        Object::AwsAuth(data) => data.values().all(|text| is_known_text(text)),
        Object::Class { id, role, profile } => role
            .iter()
            .chain(profile)
            .chain([&id.name])
            .all(|text| is_known_text(text)),
        Object::Pool { class, .. } => class.iter().all(|class| is_known_text(&class.name)),
    }
}

/// Of two resources that write one aws-auth, either may be the last, and so decide its rows.
pub fn rivals_for_aws_auth(edits: &[AccountEdit]) -> Vec<AccountEdit> {
    let mut first_writes = BTreeMap::new();
    let mut rivals = Vec::new();
    for edit in edits {
        let AccountEdit::InCluster(ClusterTarget::Search(search), edits) = edit else {
            continue;
        };
        for edit in edits {
            if let ClusterEdit::AwsAuth(AwsAuthEdit::Put(map)) = edit
                && let (first, first_map) = *first_writes
                    .entry(&search.name)
                    .or_insert((&search.wanted_by, map))
                && first_map != map
            {
                let what = format!(
                    "which of {first} and {} writes aws-auth last",
                    search.wanted_by
                );
                rivals.push(super::not_known(what, "each overwrites the other's rows"));
            }
        }
    }
    rivals
}
