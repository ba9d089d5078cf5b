//! Reads a plan's clusters.

use serde_json::Value;

use super::Plan;
use super::resource_change::{Action, Planned, ResourceChange};
use super::resource_type::ResourceType;
use crate::core::model::{AuthMode, IpFamily};
use crate::core::what_if::edits::{
    AccountEdit, ClusterEdit, ClusterSearch, ClusterTarget, NewCluster,
};

const MODE: &str = "/access_config/0/authentication_mode";
const AUTO_MODE: &str = "/compute_config/0/enabled";
const AUTO_ROLE: &str = "/compute_config/0/node_role_arn";
const OUTPOST: &str = "/outpost_config/0";
const IP_FAMILY: &str = "/kubernetes_network_config/0/ip_family";

pub fn edits(plan: &Plan) -> Vec<AccountEdit> {
    let mut edits = Vec::new();
    for cluster in plan.of_type(ResourceType::Cluster) {
        if let Some(name) = cluster.old_text("/name") {
            if cluster.does(Action::Delete) {
                edits.push(in_cluster(cluster, Some(name), vec![ClusterEdit::Delete]));
            } else if cluster.does(Action::Update) {
                edits.push(in_cluster(cluster, Some(name), update(cluster)));
            }
        }
        if cluster.does(Action::Create) {
            edits.push(create(cluster));
            if let Some(edit) = set_auto_role(cluster) {
                edits.push(in_cluster(
                    cluster,
                    Some(cluster.name_or_address("/name")),
                    vec![edit],
                ));
            }
        }
    }
    edits
}

fn new_mode(cluster: &ResourceChange) -> Option<AuthMode> {
    AuthMode::parse(cluster.new_text(MODE)?)
}

fn create(cluster: &ResourceChange) -> AccountEdit {
    let settings = NewCluster {
        mode: new_mode(cluster).unwrap_or(AuthMode::ConfigMap),
        role_arn: cluster.new_text("/role_arn").map(str::to_owned),
        ip_family: match cluster.new_text(IP_FAMILY) {
            Some("ipv6") => IpFamily::Ipv6,
            _ => IpFamily::Ipv4,
        },
        is_auto_mode: has_auto_mode(&cluster.after),
        is_on_outpost: cluster.after.pointer(OUTPOST).is_some(),
    };
    AccountEdit::CreateCluster {
        region: cluster.new_text("/region").map(str::to_owned),
        name: cluster.name_or_address("/name").to_owned(),
        settings,
    }
}

fn has_auto_mode(values: &Value) -> bool {
    values.pointer(AUTO_MODE) == Some(&Value::Bool(true))
}

fn update(cluster: &ResourceChange) -> Vec<ClusterEdit> {
    let mut edits = update_mode(cluster);
    let is_auto_mode = has_auto_mode(&cluster.after);
    if is_auto_mode != has_auto_mode(&cluster.before) && !cluster.is_unknown(AUTO_MODE) {
        edits.push(ClusterEdit::SetAutoMode(is_auto_mode));
    }
    edits.extend(set_auto_role(cluster));
    edits
}

/// `None` if the role of Auto Mode's built-in pools stays as it is.
fn set_auto_role(cluster: &ResourceChange) -> Option<ClusterEdit> {
    let was_on = has_auto_mode(&cluster.before) && !cluster.does(Action::Create);
    let old = cluster.old_text(AUTO_ROLE).filter(|_| was_on);
    let new = match cluster.planned(AUTO_ROLE) {
        _ if !has_auto_mode(&cluster.after) => None,
        Planned::Known(arn) => Some(arn),
        Planned::Unset => None,
        Planned::Unknown => return Some(ClusterEdit::Unknown(cluster.unknown(AUTO_ROLE))),
    };
    (new != old).then(|| ClusterEdit::SetAutoRole(new.map(str::to_owned)))
}

fn update_mode(cluster: &ResourceChange) -> Vec<ClusterEdit> {
    match new_mode(cluster) {
        Some(mode) if cluster.old_text(MODE) != Some(mode.name()) => {
            vec![ClusterEdit::SwitchMode(mode)]
        }
        None if cluster.is_unknown(MODE) => {
            vec![ClusterEdit::Unknown(cluster.unknown("/access_config"))]
        }
        _ => Vec::new(),
    }
}

/// A resource's edits to the cluster of this name or, without a name, to the account's only one.
pub fn in_cluster(
    resource: &ResourceChange,
    name: Option<&str>,
    edits: Vec<ClusterEdit>,
) -> AccountEdit {
    AccountEdit::InCluster(ClusterTarget::Search(search_for(resource, name)), edits)
}

/// The resource's ARN or `region` decides between clusters of the same name.
pub fn search_for(resource: &ResourceChange, name: Option<&str>) -> ClusterSearch {
    ClusterSearch {
        name: name.map(str::to_owned),
        region: resource.region(),
        wanted_by: resource.address.clone(),
    }
}
