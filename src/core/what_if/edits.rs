//! What AWS does when things are deleted or switched, as edits to a snapshot.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde_json::json;

use crate::core::aws_auth::{AwsAuth, MAP_ROLES, RowRef};
use crate::core::coverage::{Coverage, Memory, NodeKind};
use crate::core::finding::SourceKind;
use crate::core::model::{
    ANY_PRINCIPAL, AccessEntry, Account, Arn, AuthMode, Call, Cluster, ClusterId, ConfigMap,
    Failure, FailureKind, Owner, ProfileName, Read, Region, ResourceKind, RoleName, StackResource,
    bare_name,
};
use crate::core::text::code;

pub(super) fn cluster_mut<'a>(
    account: &'a mut Account,
    region: usize,
    name: &str,
) -> Option<&'a mut Cluster> {
    account
        .regions
        .get_mut(region)?
        .clusters
        .found_mut()?
        .get_mut(name)?
        .found_mut()
}

pub(super) fn write_aws_auth(
    account: &mut Account,
    region: usize,
    cluster: &str,
    map: Read<ConfigMap>,
) {
    if let Some(cluster) = cluster_mut(account, region, cluster) {
        cluster.aws_auth = Some(map);
    }
}

/// EKS removes the group's instance profile and, with a role's last managed group, its row. Entries stay.
pub(super) fn delete_nodegroup(account: &mut Account, region: usize, cluster: &str, name: &str) {
    for profile in own_profiles(account, region, cluster, name) {
        account.iam.set_profile(&profile, Read::Absent);
    }
    if let Some(region) = account.regions.get_mut(region) {
        delete_groups(region, |group| {
            group.cluster == cluster && group.nodegroup.as_deref() == Some(name)
        });
    }
    let Some(eks) = cluster_mut(account, region, cluster) else {
        return;
    };
    let Some(groups) = eks.nodegroups.found_mut() else {
        return;
    };
    let Some(Read::Found(deleted)) = groups.remove(name) else {
        return;
    };
    let role = bare_name(&deleted.role_arn);
    // A group that could not be read may share the role; its own finding says that this is unknown.
    let is_shared = groups.values().any(|group| {
        group.found().is_none_or(|group| {
            group.status != "DELETING" && bare_name(&group.role_arn).eq_ignore_ascii_case(role)
        })
    });
    if let Some(map) = eks
        .aws_auth
        .as_mut()
        .and_then(Read::found_mut)
        .filter(|_| !is_shared)
    {
        remove_rows(map, &deleted.role_arn);
    }
}

/// The profile that EKS made for the group.
fn own_profiles(
    account: &Account,
    region: usize,
    cluster: &str,
    name: &str,
) -> BTreeSet<ProfileName> {
    let coverage = Coverage::new(account, Memory::NONE);
    let view = account.regions.get(region).and_then(|region| {
        coverage.cluster(ClusterId {
            region: &region.name,
            name: cluster,
        })
    });
    let group = view.and_then(|view| {
        view.sources().iter().find(|s| {
            s.kind == SourceKind::ManagedNodeGroup && s.workers.is_some() && s.name == name
        })
    });
    let Some((group, role)) = group.and_then(|group| Some((group, group.binding.role()?))) else {
        return BTreeSet::new();
    };
    let is_own =
        |profile: &&ProfileName| profile.starts_with("eks-") && group.uses_profile(profile);
    let profiles = account
        .iam
        .profiles_holding(&role)
        .into_iter()
        .map(|profile| &profile.name);
    profiles.filter(is_own).cloned().collect()
}

fn remove_rows(map: &mut ConfigMap, role_arn: &str) {
    let (aws_auth, flat) = (AwsAuth::parse(map), |arn: &str| {
        Arn::role(arn).map(|arn| arn.without_path().to_ascii_lowercase())
    });
    let (rows, others): (Vec<RowRef>, Vec<RowRef>) = aws_auth
        .rows(MAP_ROLES)
        .partition(|found| flat(&found.row.mapping.arn) == flat(role_arn));
    let rewritten = || {
        let live = others
            .iter()
            .filter(|found| found.row.live)
            .map(|found| &found.row.mapping);
        json!(
            live.map(
                |row| json!({"rolearn": row.arn, "username": row.username, "groups": row.groups})
            )
            .collect::<Vec<_>>()
        )
        .to_string()
    };
    if !rows.is_empty() {
        map.data.insert(
            MAP_ROLES.to_owned(),
            aws_auth
                .replace_rows(&rows, None)
                .map_or_else(rewritten, |edit| edit.result),
        );
    }
}

pub(super) fn delete_groups(
    region: &mut Region,
    doomed: impl Fn(&crate::core::model::ScalingGroup) -> bool,
) {
    let Some(groups) = region.groups.found_mut() else {
        return;
    };
    let owners: Vec<Owner> = groups
        .extract_if(.., |group| doomed(group))
        .map(|group| Owner::Group(group.name))
        .collect();
    region
        .instances
        .found_mut()
        .into_iter()
        .for_each(|all| all.retain(|instance| !owners.contains(&instance.owner)));
}

pub(super) fn delete_fargate_profile(
    account: &mut Account,
    region: usize,
    cluster: &str,
    name: &str,
) {
    cluster_mut(account, region, cluster)
        .and_then(|cluster| cluster.fargate_profiles.found_mut()?.remove(name));
}

pub(super) fn delete_stack(account: &mut Account, region: usize, target: &str) {
    let Some(stacks) = account.regions.get(region).map(Region::stacks) else {
        return;
    };
    let Some(stack) = stacks
        .iter()
        .find(|stack| stack.name == target || stack.id == target)
    else {
        return;
    };
    let Some(doomed) = stack.doomed(stacks) else {
        let unknown = Failure::new(
            Call::Other("what the stack holds".to_owned()),
            FailureKind::NotFound,
            "its resources or its template were not read",
        );
        return account.unknowns.push(unknown);
    };
    let tree = stack.tree(stacks);
    let conditional = tree.iter().flat_map(|stack| {
        stack
            .resources()
            .iter()
            .filter(|resource| stack.conditional.contains(&resource.logical_id))
    });
    let doubt = |resource: &StackResource| {
        Failure::new(
            Call::Other(format!("the DeletionPolicy of {}", resource.logical_id)),
            FailureKind::Other,
            "it depends on a condition or parameter",
        )
    };
    let doubts: Vec<Failure> = conditional.map(doubt).collect();
    let ids: BTreeSet<String> = doomed
        .iter()
        .map(|(stack, _)| stack.id.clone())
        .chain([stack.id.clone()])
        .collect();
    let resources: Vec<StackResource> = doomed
        .into_iter()
        .map(|(_, resource)| resource.clone())
        .collect();
    account.unknowns.extend(doubts);
    for resource in &resources {
        delete_resource(account, region, resource);
    }
    let stacks = account
        .regions
        .get_mut(region)
        .and_then(|region| region.stacks.found_mut());
    stacks
        .into_iter()
        .for_each(|stacks| stacks.retain(|stack| !ids.contains(&stack.id)));
}

fn delete_resource(account: &mut Account, at: usize, resource: &StackResource) {
    let id = resource.physical_id.as_str();
    let Some(region) = account.regions.get_mut(at) else {
        return;
    };
    match (resource.kind, id.split_once(['/', '|'])) {
        (ResourceKind::Role, _) => account.iam.set_role(&RoleName::new(id), Read::Absent),
        (ResourceKind::Profile, _) => account.iam.set_profile(&ProfileName::new(id), Read::Absent),
        (ResourceKind::Policy, _) => drop(
            account
                .iam
                .policies
                .insert(id.to_owned(), Read::Found(Default::default())),
        ),
        (ResourceKind::Group, _) => delete_groups(region, |group| group.name == id),
        (ResourceKind::Instance, _) => region
            .instances
            .found_mut()
            .into_iter()
            .for_each(|all| all.retain(|instance| instance.id != id)),
        (ResourceKind::Cluster, _) => cluster_mut(account, at, id)
            .into_iter()
            .for_each(|cluster| cluster.status = "DELETING".into()),
        (ResourceKind::Nodegroup, Some((cluster, name))) => {
            delete_nodegroup(account, at, cluster, name)
        }
        (ResourceKind::FargateProfile, Some((cluster, name))) => {
            delete_fargate_profile(account, at, cluster, name)
        }
        // Its id is the principal's ARN and the cluster, with a bar between.
        (ResourceKind::AccessEntry, _) if id.contains('|') => {
            let (principal, cluster) = id.rsplit_once('|').unwrap_or_default();
            cluster_mut(account, at, cluster)
                .and_then(|cluster| cluster.entries.found_mut()?.remove(principal));
        }
        (ResourceKind::AccessEntry, _) => {
            account.unknowns.push(Failure::new(
                Call::Other("an access entry of the stack".to_owned()),
                FailureKind::NotFound,
                format!("{id} names no principal"),
            ));
        }
        _ => {}
    }
}

/// On leaving `CONFIG_MAP`, EKS makes entries for managed groups and Fargate profiles, and for nothing else.
pub(super) fn switch_mode(
    account: &mut Account,
    region: usize,
    name: &str,
    mode: AuthMode,
    now: Timestamp,
) -> Result<(), String> {
    let needs: Vec<(String, NodeKind)> = {
        let coverage = Coverage::new(account, Memory::NONE);
        let view = account.regions.get(region).and_then(|region| {
            coverage.cluster(ClusterId {
                region: &region.name,
                name,
            })
        });
        let need = |role: crate::core::coverage::NodeRole| {
            let own: Vec<_> = role
                .sources
                .iter()
                .copied()
                .filter(|source| source.workers.is_some())
                .collect();
            (!own.is_empty()).then(|| (role.arn.to_owned(), NodeKind::of_all(&own)))
        };
        view.map(|view| view.node_roles().into_iter().filter_map(need).collect())
            .unwrap_or_default()
    };
    let Some(cluster) = cluster_mut(account, region, name) else {
        return Ok(());
    };
    if mode < cluster.mode {
        return Err(format!(
            "cluster {} is in `{}` mode, and EKS cannot go back to `{}`",
            code(name),
            cluster.mode.name(),
            mode.name()
        ));
    }
    if !cluster.mode.reads_entries() && mode.reads_entries() {
        let entries = needs.into_iter().map(|(arn, need)| {
            (
                arn,
                Read::Found(AccessEntry::of_kind(need.entry_type(), now)),
            )
        });
        let unread = cluster
            .nodegroups
            .failures()
            .chain(cluster.fargate_profiles.failures())
            .next();
        let for_unread =
            unread.map(|failure| (ANY_PRINCIPAL.to_owned(), Read::Unreadable(failure.clone())));
        cluster.entries = Read::Found(entries.chain(for_unread).collect());
    }
    cluster.mode = mode;
    Ok(())
}
