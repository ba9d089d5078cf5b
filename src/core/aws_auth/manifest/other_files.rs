//! Files that people take for aws-auth manifests, and what to do with each instead.
//!
//! Each piece of advice follows a semicolon in an error.

use regex_lite::Regex;

use crate::core::aws_auth::go_yaml::Node;
use crate::core::aws_auth::{MAP_ROLES, MAP_USERS};
use crate::core::input::TextFile;

pub const PATCH: &str = "it is a patch, not a whole ConfigMap: `eks-role-auditor check` reads it \
    as it is, and `kubectl -n kube-system patch configmap aws-auth --patch-file FILE \
    --dry-run=client -o yaml` prints the ConfigMap that it would make";
const JSON_PATCH: &str = "it looks like a JSON patch, so judge the ConfigMap that it would make: \
    `kubectl -n kube-system patch configmap aws-auth --type json --patch-file FILE \
    --dry-run=client -o yaml | eks-role-auditor check -`";
const OTHER_DATA: &str = "if it is a patch, its `data` has neither `mapRoles` nor `mapUsers`";
const ROWS: &str = "it looks like a bare list of rows: indent it under `mapRoles: |` or \
    `mapUsers: |`, in the ConfigMap's `data`";
const EKSCTL: &str = "it is an eksctl ClusterConfig, from which eksctl writes aws-auth itself, so \
    judge what it wrote: `kubectl -n kube-system get configmap aws-auth -o yaml | \
    eks-role-auditor check -`";
const KUSTOMIZATION: &str = "it looks like a kustomization, so build it first: \
    `kubectl kustomize DIRECTORY | eks-role-auditor check -`";
const HELM_VALUES: &str = "it looks like Helm values, so render the chart first: \
    `helm template CHART --values FILE | eks-role-auditor check -`";
const NODE_CLASS: &str = "it has a node class or a node pool, which only a cluster can judge: \
    `eks-role-auditor what-if manifest CLUSTER FILE`";
const TERRAFORM_SOURCE: &str = "it looks like a Terraform file, so judge its plan: \
    `terraform show -json PLAN | eks-role-auditor what-if terraform-plan -`";
const TERRAFORM_PLAN: &str =
    "it looks like a Terraform plan: `eks-role-auditor what-if terraform-plan FILE` judges that";

/// The keys by which a kustomization is known, since its `kind` is optional.
const KUSTOMIZATION_LISTS: [&str; 5] = [
    "resources",
    "bases",
    "patches",
    "patchesStrategicMerge",
    "configMapGenerator",
];

/// Terraform's language is no YAML, though some of it parses, so it is known by its text.
pub fn advice_for_terraform(file: &TextFile) -> Option<&'static str> {
    let is_named_so = [".tf", ".tf.json", ".tfvars", ".tofu"]
        .iter()
        .any(|ending| file.name.ends_with(ending));
    let block = r#"(?m)^((resource|data|module|variable) +"[^\n]*"|locals|terraform) *\{"#;
    let has_block = Regex::new(block).is_ok_and(|block| block.is_match(&file.text));
    (is_named_so || has_block).then_some(TERRAFORM_SOURCE)
}

/// `objects` are all that the file holds, with the items of its lists.
pub fn advice(file: &TextFile, objects: &[&Node]) -> Option<&'static str> {
    advice_for_terraform(file)
        .or_else(|| objects.iter().find_map(|object| advice_for(file, object)))
}

fn advice_for(file: &TextFile, object: &Node) -> Option<&'static str> {
    match object.get("kind").and_then(Node::as_text) {
        Some("ClusterConfig") => Some(EKSCTL),
        Some("Kustomization" | "Component") => Some(KUSTOMIZATION),
        Some("EC2NodeClass" | "NodeClass" | "NodePool") => Some(NODE_CLASS),
        Some(_) => None,
        None => advice_without_kind(file, object),
    }
}

fn advice_without_kind(file: &TextFile, object: &Node) -> Option<&'static str> {
    if has_key(object, "op") && has_key(object, "path") {
        Some(JSON_PATCH)
    } else if has_key(object, "rolearn") || has_key(object, "userarn") {
        Some(ROWS)
    } else if has_key(object, "format_version") && has_key(object, "terraform_version") {
        Some(TERRAFORM_PLAN)
    } else if is_kustomization(object) {
        Some(KUSTOMIZATION)
    } else if has_key(object, "data") {
        let is_only_key = object.entries().len() == 1;
        (is_only_key && !has_rows_within(object)).then_some(OTHER_DATA)
    } else if has_rows_within(object) || (object.is_map() && is_named_as_values(file)) {
        Some(HELM_VALUES)
    } else {
        None
    }
}

fn has_key(object: &Node, key: &str) -> bool {
    let mut entries = object.entries().iter();
    entries.any(|entry| entry.name().eq_ignore_ascii_case(key))
}

fn is_kustomization(object: &Node) -> bool {
    KUSTOMIZATION_LISTS
        .iter()
        .any(|key| object.get(key).is_some_and(Node::is_list))
}

/// Whether `mapRoles` or `mapUsers` is a key at any depth of the map.
fn has_rows_within(map: &Node) -> bool {
    map.entries().iter().any(|entry| {
        [MAP_ROLES, MAP_USERS].contains(&entry.name()) || has_rows_within(&entry.value)
    })
}

fn is_named_as_values(file: &TextFile) -> bool {
    let base_name = file.name.rsplit(['/', '\\']).next().unwrap_or_default();
    base_name.contains("values")
}
