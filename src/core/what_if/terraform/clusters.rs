//! A plan's clusters, node groups, Fargate profiles and access entries.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::{Plan, Planned, Resource, strings};
use crate::core::aws_auth::AwsAuth;
use crate::core::coverage::NodeKind;
use crate::core::model::{
    ANY_PRINCIPAL, AccessEntry, AccessPolicy, Account, Arn, AuthMode, Cluster, ConfigMap,
    EntryType, Read, Workers,
};
use crate::core::text::code;
use crate::core::what_if::edits::{self, cluster_mut};

const MODE: &str = "/access_config/0/authentication_mode";
const PARTS: [&str; 4] = [
    "aws_eks_node_group",
    "aws_eks_fargate_profile",
    "aws_eks_access_entry",
    "aws_eks_access_policy_association",
];

/// The index of the region that has this cluster. The resource's ARN or `region` decides between namesakes.
pub(super) fn region_of(
    account: &Account,
    resource: &Resource,
    cluster: &str,
) -> Result<Option<usize>, String> {
    let hint = resource
        .old("/arn")
        .and_then(Arn::parse)
        .map(|arn| arn.region)
        .or(resource.new_value("/region"))
        .or(resource.old("/region"));
    let has_it = |region: &crate::core::model::Region| {
        hint.is_none_or(|hint| hint == region.name)
            && region.clusters().any(|(name, _)| name == cluster)
    };
    let mut regions = account
        .regions
        .iter()
        .enumerate()
        .filter(|(_, region)| has_it(region))
        .map(|(at, _)| at);
    match (regions.next(), regions.next()) {
        (_, Some(_)) => Err(format!(
            "several regions have a cluster {}; choose with --region",
            code(cluster)
        )),
        (first, None) => Ok(first),
    }
}

impl Plan {
    /// The cluster that the plan declares nearest to the resource in the tree of modules, if one is nearest.
    pub(super) fn nearest_cluster(&self, resource: &Resource) -> Option<&str> {
        let shared = |cluster: &Resource| {
            cluster
                .module
                .split("module.")
                .zip(resource.module.split("module."))
                .take_while(|(a, b)| a.trim_end_matches('.') == b.trim_end_matches('.'))
                .count()
        };
        let mut clusters: Vec<_> = self
            .of(&["aws_eks_cluster"])
            .map(|c| {
                (
                    shared(c),
                    c.old("/name")
                        .filter(|_| !c.is_written())
                        .unwrap_or(c.name_or_address("/name")),
                )
            })
            .collect();
        clusters.sort_unstable();
        match clusters.as_slice() {
            [.., (second, _), (first, _)] if second == first => None,
            all => all.last().map(|&(_, name)| name),
        }
    }

    pub(super) fn apply_clusters(
        &self,
        account: &mut Account,
        chosen: Option<&str>,
        now: Timestamp,
    ) -> Result<(), String> {
        for resource in self
            .of(&["aws_autoscaling_group"])
            .filter(|resource| resource.does("delete") && !resource.does("create"))
        {
            account.regions.iter_mut().for_each(|region| {
                edits::delete_groups(region, |group| {
                    Some(group.name.as_str()) == resource.old("/name")
                })
            });
        }
        for resource in self.of(&["aws_eks_cluster"]) {
            change_cluster(account, resource, now)?;
        }
        for resource in self.of(&PARTS).filter(|resource| resource.does("delete")) {
            let cluster = resource.old("/cluster_name").unwrap_or_default();
            match region_of(account, resource, cluster)? {
                Some(region) => delete_part(account, region, cluster, resource),
                None => account.unknowns.push(resource.unseen("cluster")),
            }
        }
        for resource in PARTS
            .iter()
            .flat_map(|kind| self.of(std::slice::from_ref(kind)))
            .filter(|resource| resource.is_written())
        {
            let Some(name) = resource
                .new_value("/cluster_name")
                .or(self.nearest_cluster(resource))
                .or(chosen)
            else {
                account.unknowns.push(resource.unknown("cluster_name"));
                continue;
            };
            match region_of(account, resource, name)?
                .and_then(|region| cluster_mut(account, region, name))
            {
                Some(cluster) => write_part(cluster, resource, now),
                None => account.unknowns.push(resource.unseen("cluster")),
            }
        }
        Ok(())
    }
}

fn change_cluster(
    account: &mut Account,
    resource: &Resource,
    now: Timestamp,
) -> Result<(), String> {
    let mode = resource.new_value(MODE).and_then(AuthMode::parse);
    if let Some(name) = resource
        .old("/name")
        .filter(|_| resource.does("delete") || resource.does("update"))
    {
        match (region_of(account, resource, name)?, mode) {
            (None, _) => account.unknowns.push(resource.unseen("cluster")),
            (Some(region), _) if resource.does("delete") => cluster_mut(account, region, name)
                .into_iter()
                .for_each(|c| c.status = "DELETING".into()),
            (Some(region), Some(mode)) if resource.old(MODE) != Some(mode.name()) => {
                edits::switch_mode(account, region, name, mode, now)?
            }
            (Some(_), None) if resource.is_unknown(MODE) => {
                account.unknowns.push(resource.unknown("access_config"))
            }
            _ => {}
        }
    }
    if resource.does("create") {
        let name = resource.name_or_address("/name");
        let (status, mode) = ("ACTIVE".to_owned(), mode.unwrap_or(AuthMode::ConfigMap));
        let (nodegroups, fargate_profiles, entries) = (
            Read::Found(BTreeMap::new()),
            Read::Found(BTreeMap::new()),
            Read::Found(BTreeMap::new()),
        );
        let aws_auth = Some(Read::Absent);
        let new = Cluster {
            status,
            mode,
            auto_role: None,
            created: Some(now),
            nodegroups,
            fargate_profiles,
            entries,
            aws_auth,
        };
        let region = account.regions.iter_mut().find(|region| {
            resource
                .new_value("/region")
                .is_none_or(|hint| hint == region.name)
        });
        region.and_then(|region| {
            region
                .clusters
                .found_mut()?
                .insert(name.to_owned(), Read::Found(new))
        });
    }
    Ok(())
}

fn delete_part(account: &mut Account, region: usize, cluster: &str, resource: &Resource) {
    let old = |pointer| resource.old(pointer).unwrap_or_default();
    match resource.kind.as_str() {
        "aws_eks_node_group" => {
            let before =
                cluster_mut(account, region, cluster).and_then(|cluster| cluster.aws_auth.clone());
            edits::delete_nodegroup(account, region, cluster, old("/node_group_name"));
            // Made before it is destroyed, the role is never without a managed group, so its row stays.
            let overlaps = resource
                .actions
                .first()
                .is_some_and(|first| first == "create")
                && resource.new_value("/node_role_arn") == resource.old("/node_role_arn");
            before
                .filter(|_| overlaps)
                .into_iter()
                .for_each(|map| edits::write_aws_auth(account, region, cluster, map));
        }
        "aws_eks_fargate_profile" => {
            edits::delete_fargate_profile(account, region, cluster, old("/fargate_profile_name"))
        }
        kind => {
            let Some(entries) = cluster_mut(account, region, cluster)
                .and_then(|cluster| cluster.entries.found_mut())
            else {
                return;
            };
            if kind == "aws_eks_access_entry" {
                entries.remove(old("/principal_arn"));
            } else if let Some(policies) = entries
                .get_mut(old("/principal_arn"))
                .and_then(|entry| entry.found_mut()?.policies.found_mut())
            {
                policies.retain(|policy| policy.arn != old("/policy_arn"));
            }
        }
    }
}

fn write_part(cluster: &mut Cluster, resource: &Resource, now: Timestamp) {
    match resource.kind.as_str() {
        "aws_eks_node_group" => {
            write_workers(cluster, resource, "node_group_name", "node_role_arn", now)
        }
        "aws_eks_fargate_profile" => write_workers(
            cluster,
            resource,
            "fargate_profile_name",
            "pod_execution_role_arn",
            now,
        ),
        _ => write_entry(cluster, resource, now),
    }
}

/// EKS maps the role of a group or profile that it creates.
fn write_workers(
    cluster: &mut Cluster,
    resource: &Resource,
    name: &str,
    role: &str,
    now: Timestamp,
) {
    let is_fargate = resource.kind == "aws_eks_fargate_profile";
    let Some(all) = if is_fargate {
        &mut cluster.fargate_profiles
    } else {
        &mut cluster.nodegroups
    }
    .found_mut() else {
        return;
    };
    let name = resource.name_or_address(&format!("/{name}")).to_owned();
    let desired = resource.after["scaling_config"][0]["desired_size"]
        .as_u64()
        .and_then(|size| u32::try_from(size).ok());
    if !resource.does("create") {
        return all
            .get_mut(&name)
            .and_then(Read::found_mut)
            .into_iter()
            .for_each(|workers| workers.desired = desired.or(workers.desired));
    }
    let Some(role_arn) = resource.new_value(&format!("/{role}")) else {
        all.insert(name, Read::Unreadable(resource.unknown(role)));
        return;
    };
    let windows = resource
        .new_value("/ami_type")
        .is_some_and(|ami| ami.starts_with("WINDOWS"));
    all.insert(
        name,
        Read::Found(Workers {
            role_arn: role_arn.to_owned(),
            desired,
            windows,
            created: Some(now),
            ..Workers::default()
        }),
    );
    let need = if is_fargate {
        NodeKind::Fargate
    } else if windows {
        NodeKind::Windows
    } else {
        NodeKind::Linux
    };
    if cluster.mode.reads_entries() {
        let new = || Read::Found(AccessEntry::of_kind(need.entry_type(), now));
        if let Some(entries) = cluster.entries.found_mut() {
            entries.entry(role_arn.to_owned()).or_insert_with(new);
        }
    } else if let Some(read) = cluster
        .aws_auth
        .as_mut()
        .filter(|read| read.failure().is_none())
    {
        let mut map = read.found().cloned().unwrap_or_else(ConfigMap::default);
        let (aws_auth, row) = (AwsAuth::parse(&map), need.row_for(role_arn));
        map.data.extend(
            aws_auth
                .add_row(&row)
                .filter(|_| aws_auth.winner(&row.arn).is_none())
                .map(|edit| (edit.key, edit.result)),
        );
        *read = Read::Found(map);
    }
}

fn write_entry(cluster: &mut Cluster, resource: &Resource, now: Timestamp) {
    let Some(entries) = cluster.entries.found_mut() else {
        return;
    };
    let Some(principal) = resource.new_value("/principal_arn") else {
        // It may be for the same name as before, so that role's identity is unknown too.
        let is_for_nodes = resource.kind == "aws_eks_access_entry"
            && resource.new_value("/type").map(EntryType::from) != Some(EntryType::Standard);
        let key = resource
            .old("/principal_arn")
            .unwrap_or(if is_for_nodes {
                ANY_PRINCIPAL
            } else {
                &resource.address
            })
            .to_owned();
        if entries
            .get(&key)
            .is_none_or(|entry| entry.failure().is_none())
        {
            entries.insert(key, Read::Unreadable(resource.unknown("principal_arn")));
        }
        return;
    };
    if resource.kind == "aws_eks_access_entry" && resource.does("create") {
        let entry = match resource.planned("/type") {
            Planned::Unknown => Read::Unreadable(resource.unknown("type")),
            _ => Read::Found(AccessEntry::of_kind(
                resource
                    .new_value("/type")
                    .map_or(EntryType::Standard, EntryType::from),
                now,
            )),
        };
        entries.insert(principal.to_owned(), entry);
    }
    let Some(entry) = entries.get_mut(principal).and_then(Read::found_mut) else {
        return;
    };
    match resource.new_value("/policy_arn") {
        _ if resource.kind == "aws_eks_access_entry" => {
            entry.groups = strings(&resource.after["kubernetes_groups"])
                .map(str::to_owned)
                .collect()
        }
        Some(arn) => {
            let namespaces = strings(&resource.after["access_scope"][0]["namespaces"])
                .map(str::to_owned)
                .collect();
            if let Some(policies) = entry.policies.found_mut() {
                policies.push(AccessPolicy {
                    arn: arn.to_owned(),
                    namespaces,
                });
            }
        }
        None => entry.policies = Read::Unreadable(resource.unknown("policy_arn")),
    }
}
