//! The two places where a cluster maps roles: its access entries and its aws-auth.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::clusters::{AuthMode, Cluster};
use super::endpoint::{Endpoint, GET_AWS_AUTH, Kube};
use super::shorthand::Shorthand;
use super::time::Moment;
use super::{ACCOUNT, World, absent, found, iam};

const LINUX: &str = "EC2_LINUX";
const WINDOWS: &str = "EC2_WINDOWS";
const FARGATE: &str = "FARGATE_LINUX";
const AUTO_MODE: &str = "EC2";

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AccessEntry {
    /// The default is `EC2_LINUX`.
    #[serde(rename = "type")]
    entry_type: Option<String>,
    username: Option<String>,
    /// Its Kubernetes groups.
    groups: Vec<String>,
    /// The names of its access policies, as `NAME/NAMESPACE` for one namespace. The default is what
    /// its type needs.
    policies: Option<Vec<String>>,
    created: Option<Moment>,
}

impl Shorthand for AccessEntry {
    const FIRST_KEY: &str = "type";
}

/// The roles that the cluster maps by default, each with the type of entry that its nodes need.
/// Where two sources share a role, the one that comes later here decides.
fn node_roles<'a>(
    world: &'a World,
    name: &str,
    cluster: &'a Cluster,
) -> BTreeMap<&'a String, &'static str> {
    let mut roles = BTreeMap::new();
    for class in cluster.node_classes.values() {
        let in_profile = class.profile.as_ref().and_then(|name| role_in(world, name));
        if class.is_used()
            && let Some(role) = class.role.as_ref().or(in_profile)
        {
            roles.insert(role, if class.auto_mode { AUTO_MODE } else { LINUX });
        }
    }
    for group in world.asgs.values() {
        if group.cluster.as_deref() == Some(name) {
            for profile in group.profile.iter().chain(&group.overrides) {
                if let Some(role) = role_in(world, profile) {
                    roles.insert(role, ec2_type(group.windows));
                }
            }
        }
    }
    for instance in world.instances.values() {
        if instance.cluster.as_deref() == Some(name)
            && let Some(profile) = &instance.profile
            && let Some(role) = role_in(world, profile)
        {
            let entry_type = if instance.auto_mode {
                AUTO_MODE
            } else {
                ec2_type(instance.windows)
            };
            roles.insert(role, entry_type);
        }
    }
    for group in cluster.nodegroups.values() {
        roles.insert(&group.role, ec2_type(group.runs_windows()));
    }
    for profile in cluster.fargate_profiles.values() {
        roles.insert(&profile.role, FARGATE);
    }
    if let Some(role) = &cluster.auto_role {
        roles.insert(role, AUTO_MODE);
    }
    roles.retain(|role, _| !cluster.unmapped.contains(role));
    roles
}

fn role_in<'a>(world: &'a World, profile: &str) -> Option<&'a String> {
    world.instance_profiles.get(profile)?.role.as_ref()
}

fn ec2_type(is_windows: bool) -> &'static str {
    if is_windows { WINDOWS } else { LINUX }
}

/// The `entries` and the `other_entries` of a cluster in the snapshot.
pub fn collect_entries(world: &World, name: &str, cluster: &Cluster) -> (Value, Value) {
    if cluster.auth_mode == AuthMode::ConfigMap {
        return (found(Map::new()), json!({}));
    }
    if !cluster.is_up() {
        return (absent(), json!({}));
    }
    let mut entries = match &cluster.access_entries {
        Some(entries) => entries.clone(),
        None => default_entries(world, name, cluster),
    };
    if cluster.admin.unwrap_or(true) {
        let entry = AccessEntry {
            entry_type: Some("STANDARD".to_owned()),
            policies: Some(vec!["AmazonEKSClusterAdminPolicy".to_owned()]),
            ..AccessEntry::default()
        };
        entries.insert(format!("arn:aws:iam::{ACCOUNT}:user/admin"), entry);
    }
    let mut of_roles = Map::new();
    let mut of_others = Map::new();
    for (principal, entry) in &entries {
        let about = format!("{name} {principal}");
        let described = describe_entry(world, &about, entry);
        let read = world
            .faults
            .read("eks:DescribeAccessEntry", &about, described);
        let arn = iam::role_arn(world, principal);
        if arn.contains(":role/") && !arn.contains(":role/aws-service-role/") {
            of_roles.insert(arn, read);
        } else {
            of_others.insert(arn, read);
        }
    }
    let listing = world.faults.read("eks:ListAccessEntries", name, of_roles);
    if listing.get("found").is_none() {
        of_others.clear();
    }
    (listing, json!(of_others))
}

fn default_entries(world: &World, name: &str, cluster: &Cluster) -> BTreeMap<String, AccessEntry> {
    let mut entries = BTreeMap::new();
    for (role, entry_type) in node_roles(world, name, cluster) {
        let entry = AccessEntry {
            entry_type: Some(entry_type.to_owned()),
            ..AccessEntry::default()
        };
        entries.insert(role.clone(), entry);
    }
    entries
}

fn describe_entry(world: &World, about: &str, entry: &AccessEntry) -> Value {
    let entry_type = entry.entry_type.as_deref().unwrap_or(LINUX);
    let mut policies: Vec<Value> = Vec::new();
    match &entry.policies {
        Some(names) => policies.extend(names.iter().map(|name| access_policy(name))),
        None if entry_type == AUTO_MODE => policies.push(access_policy("AmazonEKSAutoNodePolicy")),
        None => {}
    }
    // Entries of these types can have no policy, so the collector does not ask.
    let policies = if [LINUX, WINDOWS, FARGATE].contains(&entry_type) {
        found(json!([]))
    } else {
        world
            .faults
            .read("eks:ListAssociatedAccessPolicies", about, policies)
    };
    json!({
        "kind": entry_type,
        "username": entry.username,
        "groups": entry.groups,
        "created": entry.created.unwrap_or(Moment::LATER),
        "policies": policies,
    })
}

fn access_policy(written: &str) -> Value {
    let mut parts = written.split('/');
    let name = parts.next().unwrap();
    let namespaces: Vec<&str> = parts.collect();
    let arn = format!("arn:aws:eks::aws:cluster-access-policy/{name}");
    json!({"arn": arn, "namespaces": namespaces})
}

/// The `aws_auth` of a cluster in the snapshot. In `API` mode the collector does not ask for it.
pub fn collect_aws_auth(world: &World, name: &str, cluster: &Cluster) -> Option<Value> {
    if cluster.auth_mode == AuthMode::Api {
        return None;
    }
    let data = match &cluster.aws_auth {
        Some(data) => json!(data),
        None => json!({"mapRoles": default_rows(world, name, cluster)}),
    };
    let config_map = json!({"data": data, "managers": cluster.managers});
    let config_map = (cluster.kube != Kube::Missing).then_some(config_map);
    Some(Endpoint::of(world, name, cluster)?.look_up(GET_AWS_AUTH, config_map))
}

fn default_rows(world: &World, name: &str, cluster: &Cluster) -> String {
    let mut rows = String::new();
    for (role, entry_type) in node_roles(world, name, cluster) {
        let (node_name, extra_group) = match entry_type {
            // aws-auth cannot map Auto Mode's nodes.
            AUTO_MODE => continue,
            FARGATE => ("{{SessionName}}", ", system:node-proxier"),
            WINDOWS => ("{{EC2PrivateDNSName}}", ", eks:kube-proxy-windows"),
            _ => ("{{EC2PrivateDNSName}}", ""),
        };
        rows += &format!("- rolearn: {}\n", iam::flat_role_arn(role));
        rows += &format!("  username: system:node:{node_name}\n");
        rows += &format!("  groups: [system:bootstrappers, system:nodes{extra_group}]\n");
    }
    rows
}
