//! Reads a change set's clusters, node groups, Fargate profiles and access entries.

use serde_json::Value;

use super::iam::collision;
use super::kind::Kind;
use super::policies::known_texts;
use super::resource::Resource;
use super::tree::Side;
use super::unknown::{is_known, known_text};
use crate::core::model::{ANY_PRINCIPAL, AuthMode, EntryType, Failure, IpFamily};
use crate::core::what_if::edits::{
    AccountEdit, ClusterEdit, ClusterSearch, ClusterTarget, EntryEdit, NewCluster, NewWorkers,
    WorkersEdit, WorkersKind,
};

const CLUSTER: &str = "ClusterName";
const PRINCIPAL: &str = "PrincipalArn";
const POLICIES: &str = "AccessPolicies";
const MODE: &str = "AccessConfig/AuthenticationMode";
const AUTO_MODE: &str = "ComputeConfig/Enabled";
const AUTO_ROLE: &str = "ComputeConfig/NodeRoleArn";
const SIZE: &str = "ScalingConfig/DesiredSize";
/// What EKS gives a managed group that has no `ScalingConfig`.
const DEFAULT_SIZE: u32 = 2;

/// `Ok(None)` if the property is not set.
pub fn optional(resource: &Resource, side: Side, path: &str) -> Result<Option<String>, Failure> {
    let value = resource.property(side, path);
    if is_known(&value) {
        Ok(value.as_str().map(str::to_owned))
    } else {
        Err(resource.unknown(&path.replace('/', ".")))
    }
}

fn required(resource: &Resource, side: Side, path: &str) -> Result<String, Failure> {
    optional(resource, side, path)?.ok_or_else(|| resource.unknown(path))
}

fn in_named_cluster(resource: &Resource, name: String, edits: Vec<ClusterEdit>) -> AccountEdit {
    let search = ClusterSearch {
        name: Some(name),
        region: Some(resource.region().to_owned()),
        wanted_by: resource.label(),
    };
    AccountEdit::InCluster(ClusterTarget::Search(search), edits)
}

/// A resource's edits to the cluster that its `ClusterName` gives.
pub fn in_cluster(
    resource: &Resource,
    side: Side,
    edits: Vec<ClusterEdit>,
) -> Result<Vec<AccountEdit>, Failure> {
    if edits.is_empty() {
        return Ok(Vec::new());
    }
    Ok(vec![in_named_cluster(
        resource,
        required(resource, side, CLUSTER)?,
        edits,
    )])
}

pub fn write_cluster(cluster: &Resource) -> Result<Vec<AccountEdit>, Failure> {
    let name = cluster
        .id(Side::New)
        .ok_or_else(|| cluster.unknown("Name"))?;
    let new = |path| optional(cluster, Side::New, path);
    let mode = || Ok::<_, Failure>(new(MODE)?.as_deref().and_then(AuthMode::parse));
    let is_auto_mode = || {
        cluster
            .is_on(AUTO_MODE)
            .ok_or_else(|| cluster.unknown("ComputeConfig"))
    };
    let mut edits = collision(cluster, &name);
    let mut in_it = Vec::new();
    if cluster.is_created() {
        let has_ipv6 = cluster.property(Side::New, "KubernetesNetworkConfig/IpFamily") == "ipv6";
        let settings = NewCluster {
            mode: mode()?.unwrap_or(AuthMode::ConfigMap),
            role_arn: new("RoleArn").ok().flatten(),
            ip_family: if has_ipv6 {
                IpFamily::Ipv6
            } else {
                IpFamily::Ipv4
            },
            is_auto_mode: is_auto_mode()?,
            is_on_outpost: !cluster.property(Side::New, "OutpostConfig").is_null(),
        };
        edits.push(AccountEdit::CreateCluster {
            region: Some(cluster.region().to_owned()),
            name: name.clone(),
            settings,
        });
    } else {
        if cluster.differs(MODE) {
            in_it.extend(mode()?.map(ClusterEdit::SwitchMode));
        }
        if cluster.differs(AUTO_MODE) {
            in_it.push(ClusterEdit::SetAutoMode(is_auto_mode()?));
        }
    }
    if cluster.is_created() || cluster.differs(AUTO_MODE) || cluster.differs(AUTO_ROLE) {
        in_it.push(ClusterEdit::SetAutoRole(if is_auto_mode()? {
            new(AUTO_ROLE)?
        } else {
            None
        }));
    }
    if !in_it.is_empty() {
        edits.push(in_named_cluster(cluster, name, in_it));
    }
    Ok(edits)
}

fn workers_kind(resource: &Resource) -> WorkersKind {
    match resource.kind {
        Kind::Nodegroup => WorkersKind::Nodegroup,
        _ => WorkersKind::FargateProfile,
    }
}

/// A physical id has the cluster before the name, except in the CDK's custom resource.
fn workers_name(workers: &Resource, side: Side) -> Result<String, Failure> {
    let id = workers.id(side).ok_or_else(|| workers.unknown("Name"))?;
    Ok(id.rsplit(['/', '|']).next().unwrap_or_default().to_owned())
}

pub fn write_workers(workers: &Resource) -> Result<Vec<AccountEdit>, Failure> {
    let kind = workers_kind(workers);
    let size = workers.property(Side::New, SIZE);
    let size = known_text(&size).and_then(|size| size.parse().ok());
    let edit = match (kind, size) {
        (WorkersKind::Nodegroup, _) if workers.is_created() => {
            let ami = workers.property(Side::New, "AmiType");
            WorkersEdit::Create(NewWorkers {
                role_arn: required(workers, Side::New, "NodeRole")?,
                desired: size.or(Some(DEFAULT_SIZE)),
                windows: ami.as_str().is_some_and(|ami| ami.starts_with("WINDOWS")),
            })
        }
        (WorkersKind::FargateProfile, _) if workers.is_created() => {
            WorkersEdit::Create(NewWorkers {
                role_arn: required(workers, Side::New, "PodExecutionRoleArn")?,
                desired: None,
                windows: false,
            })
        }
        (_, Some(desired)) if workers.differs(SIZE) => WorkersEdit::Resize { desired },
        _ => return Ok(Vec::new()),
    };
    let edit = ClusterEdit::workers(kind, &workers_name(workers, Side::New)?, edit);
    in_cluster(workers, Side::New, vec![edit])
}

pub fn write_entry(entry: &Resource) -> Result<Vec<AccountEdit>, Failure> {
    let is_set = |property| entry.is_created() || entry.differs(property);
    let mut edits = Vec::new();
    if entry.is_created() {
        let kind = optional(entry, Side::New, "Type")?;
        edits.push(EntryEdit::Create(
            kind.map_or(EntryType::Standard, EntryType::from),
        ));
    } else if is_set(POLICIES) {
        for (policy_arn, _) in access_policies(entry, Side::Old)? {
            edits.push(EntryEdit::Disassociate { policy_arn });
        }
    }
    if is_set("KubernetesGroups") {
        let groups = known_texts(&entry.property(Side::New, "KubernetesGroups"));
        let groups = groups.ok_or_else(|| entry.unknown("KubernetesGroups"))?;
        edits.push(EntryEdit::SetGroups(groups.into_iter().collect()));
    }
    if is_set("Username") {
        edits.extend(optional(entry, Side::New, "Username")?.map(EntryEdit::SetUsername));
    }
    if is_set(POLICIES) {
        for (policy_arn, namespaces) in access_policies(entry, Side::New)? {
            edits.push(EntryEdit::Associate {
                policy_arn,
                namespaces,
            });
        }
    }
    if edits.is_empty() {
        return Ok(Vec::new());
    }
    let is_for_nodes = entry
        .property(Side::New, "Type")
        .as_str()
        .is_some_and(|kind| kind != "STANDARD");
    let principal = match required(entry, Side::New, PRINCIPAL) {
        // It could be for any node role, so none is called unmapped.
        Err(failure) if is_for_nodes => {
            edits = vec![EntryEdit::UnknownPrincipal(failure)];
            ANY_PRINCIPAL.to_owned()
        }
        principal => principal?,
    };
    let edits = edits
        .into_iter()
        .map(|edit| ClusterEdit::entry(&principal, edit));
    in_cluster(entry, Side::New, edits.collect())
}

/// The ARN of each, with its namespaces.
fn access_policies(entry: &Resource, side: Side) -> Result<Vec<(String, Vec<String>)>, Failure> {
    let listed = entry.property(side, POLICIES);
    if !is_known(&listed) {
        return Err(entry.unknown(POLICIES));
    }
    let with_namespaces = |policy: &Value| {
        let namespaces = known_texts(&policy["AccessScope"]["Namespaces"])?;
        Some((
            policy["PolicyArn"].as_str()?.to_owned(),
            namespaces.into_iter().collect(),
        ))
    };
    Ok(listed
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(with_namespaces)
        .collect())
}

/// The cluster, and the principal of an entry or the name of a group or a profile.
fn address(resource: &Resource, side: Side) -> Result<(String, String), Failure> {
    // The physical id has them even if a parameter hides them.
    let id = resource
        .physical_id()
        .filter(|_| side == Side::Old)
        .unwrap_or_default();
    let in_id = match resource.kind {
        Kind::AccessEntry => id
            .rsplit_once('|')
            .map(|(principal, cluster)| (cluster, principal)),
        _ => id.split_once(['/', '|']),
    };
    if let Some((cluster, name)) = in_id {
        return Ok((cluster.to_owned(), name.to_owned()));
    }
    let name = match resource.kind {
        Kind::AccessEntry => required(resource, side, PRINCIPAL)?,
        _ => workers_name(resource, side)?,
    };
    Ok((required(resource, side, CLUSTER)?, name))
}

/// A text that is the same for two resources only if they are the same thing to EKS.
pub fn identity(resource: &Resource, side: Side) -> Option<String> {
    let (cluster, name) = address(resource, side).ok()?;
    Some(format!("{cluster}/{name}"))
}

pub fn delete(resource: &Resource) -> Result<Vec<AccountEdit>, Failure> {
    let (cluster, name) = address(resource, Side::Old)?;
    let edit = match resource.kind {
        Kind::AccessEntry => ClusterEdit::entry(&name, EntryEdit::Delete),
        _ => ClusterEdit::workers(workers_kind(resource), &name, WorkersEdit::Delete),
    };
    Ok(vec![AccountEdit::in_cluster(
        resource.region(),
        &cluster,
        edit,
    )])
}
