//! Reads a plan's writes to aws-auth, in each resource that terraform-aws-eks and its examples have
//! used for them.

use std::collections::BTreeSet;

use serde_json::Value;

use super::modules::Modules;
use super::resource_change::{Action, ResourceChange};
use super::resource_type::ResourceType;
use super::{Plan, clusters};
use crate::core::aws_auth::{MAP_ACCOUNTS, MAP_ROLES, MAP_USERS, is_mapping_key, manifest};
use crate::core::input::TextFile;
use crate::core::model::{ConfigMap, Failure};
use crate::core::what_if::edits::{AccountEdit, AwsAuthEdit, ClusterEdit, ConfigMapData};

/// What one resource does to aws-auth.
struct Write<'a> {
    resource: &'a ResourceChange,
    owns: Ownership,
    /// The keys that it sets, or why they are not known.
    data: Result<ConfigMapData, Failure>,
}

/// How much of the ConfigMap a resource controls.
enum Ownership {
    Whole,
    /// Only the keys that it sets. Those that it set before are removed.
    Keys {
        previous: BTreeSet<String>,
    },
}

pub fn edits(plan: &Plan, chosen_cluster: Option<&str>) -> Vec<AccountEdit> {
    let mut writes: Vec<Write> = plan
        .resources
        .iter()
        .filter(|resource| resource.is_written() || resource.does(Action::Delete))
        .filter_map(write_of)
        .collect();
    // Deletions come before writes, and within each the whole ConfigMap comes before its keys.
    writes.sort_by_key(|write| {
        let is_patch = matches!(write.owns, Ownership::Keys { .. });
        (write.resource.is_written(), is_patch)
    });

    let modules = Modules::of(plan);
    let mut edits = Vec::new();
    for write in writes {
        let resource = write.resource;
        let cluster = modules.cluster_of_object(resource, chosen_cluster);
        let edit = ClusterEdit::AwsAuth(write.into_edit());
        edits.push(clusters::in_cluster(resource, cluster, vec![edit]));
    }
    edits
}

/// Whether the resource is read here, if only to find that its data is unknown.
pub fn is_written_by(resource: &ResourceChange) -> bool {
    write_of(resource).is_some()
}

impl Write<'_> {
    fn into_edit(self) -> AwsAuthEdit {
        match (self.owns, self.data) {
            (Ownership::Whole, _) if !self.resource.is_written() => AwsAuthEdit::Delete,
            (_, Err(unknown)) => AwsAuthEdit::Unknown(unknown),
            (Ownership::Whole, Ok(data)) => AwsAuthEdit::Put(ConfigMap {
                data,
                managers: Vec::new(),
            }),
            (Ownership::Keys { previous }, Ok(data)) => AwsAuthEdit::Patch {
                remove: previous,
                set: data,
            },
        }
    }
}

/// `None` if the resource is not about aws-auth.
fn write_of(resource: &ResourceChange) -> Option<Write<'_>> {
    let (owns, data) = match resource.kind {
        ResourceType::ConfigMap if is_aws_auth(resource, "/metadata/0") => {
            (Ownership::Whole, planned_data(resource, "/data"))
        }
        ResourceType::ConfigMapData if is_aws_auth(resource, "/metadata/0") => {
            let previous = mappings_at(&resource.before, "/data").into_keys().collect();
            (
                Ownership::Keys { previous },
                planned_data(resource, "/data"),
            )
        }
        ResourceType::KubernetesManifest if is_aws_auth(resource, "/manifest/metadata") => {
            (Ownership::Whole, planned_data(resource, "/manifest/data"))
        }
        ResourceType::KubectlManifest => {
            let data = planned_data_in_text(resource, "/yaml_body", data_in_manifest)?;
            (Ownership::Whole, data)
        }
        // Version 18 of the module had no resource, and its example patches the module's output in
        // with kubectl.
        ResourceType::NullResource => {
            let data =
                planned_data_in_text(resource, "/triggers/cmd_patch", data_in_patch_command)?;
            // Destroying a null_resource runs nothing, so what it once set stays.
            let previous = BTreeSet::new();
            (Ownership::Keys { previous }, data)
        }
        _ => return None,
    };
    Some(Write {
        resource,
        owns,
        data,
    })
}

/// `metadata` points at the object's Kubernetes metadata.
fn is_aws_auth(resource: &ResourceChange, metadata: &str) -> bool {
    let name = new_or_old_text(resource, &format!("{metadata}/name"));
    let namespace = new_or_old_text(resource, &format!("{metadata}/namespace"));
    name == Some("aws-auth") && namespace.is_none_or(|namespace| namespace == "kube-system")
}

fn new_or_old_text<'a>(resource: &'a ResourceChange, pointer: &str) -> Option<&'a str> {
    resource.new_text(pointer).or(resource.old_text(pointer))
}

/// The data of a resource that holds it as structured values.
fn planned_data(resource: &ResourceChange, pointer: &str) -> Result<ConfigMapData, Failure> {
    for key in [MAP_ROLES, MAP_USERS, MAP_ACCOUNTS] {
        if resource.is_unknown(&format!("{pointer}/{key}")) {
            return Err(resource.unknown("/data"));
        }
    }
    Ok(mappings_at(&resource.after, pointer))
}

/// Only the keys that hold mappings, since any other could hold a secret.
fn mappings_at(values: &Value, pointer: &str) -> ConfigMapData {
    let mut data = ConfigMapData::new();
    let Some(Value::Object(object)) = values.pointer(pointer) else {
        return data;
    };
    for (key, value) in object {
        if is_mapping_key(key)
            && let Some(text) = value.as_str()
        {
            data.insert(key.clone(), text.to_owned());
        }
    }
    data
}

/// The data of a resource that holds it in a text, from which `extract` reads it. `None` if the
/// text is not aws-auth, neither before the apply nor after.
fn planned_data_in_text(
    resource: &ResourceChange,
    pointer: &str,
    extract: fn(&str) -> Option<ConfigMapData>,
) -> Option<Result<ConfigMapData, Failure>> {
    if let Some(data) = resource.new_text(pointer).and_then(extract) {
        return Some(Ok(data));
    }
    let was_aws_auth = resource.old_text(pointer).and_then(extract).is_some();
    let is_named_so = resource.address.replace('-', "_").contains("aws_auth");
    if resource.is_unknown(pointer) && (was_aws_auth || is_named_so) {
        Some(Err(resource.unknown(pointer)))
    } else if was_aws_auth {
        Some(Ok(ConfigMapData::new()))
    } else {
        None
    }
}

fn data_in_manifest(text: &str) -> Option<ConfigMapData> {
    let input = TextFile {
        name: String::new(),
        text: text.to_owned(),
    };
    let last = manifest::find(&input).ok()?.pop()?;
    Some(last.map.data)
}

/// The command has the form `kubectl patch configmap/aws-auth --patch "MANIFEST" -n kube-system`.
fn data_in_patch_command(command: &str) -> Option<ConfigMapData> {
    let (_, rest) = command.split_once("--patch \"")?;
    let (manifest, _) = rest.split_once("\" -n ")?;
    data_in_manifest(manifest)
}
