//! Edits to Auto Scaling groups, what they launch with, and instances.

use jiff::Timestamp;

use super::region_mut;
use crate::core::model::{
    Account, Call, Failure, FailureKind, Instance, Launch, Owner, Read, Region, ScalingGroup,
};
use crate::core::what_if::edits::{GroupSettings, LaunchEdit, LaunchTarget};

/// The region that the settings name, or else the one that has the group or its cluster.
pub fn region_for(account: &Account, settings: &GroupSettings) -> Option<String> {
    let regions = || account.regions.iter();
    let with_group = regions().find(|region| {
        region
            .groups()
            .iter()
            .any(|group| group.name == settings.name)
    });
    let with_cluster = regions().find(|region| {
        region
            .clusters()
            .any(|(name, _)| settings.clusters.contains(name))
    });
    let found = with_group.or(with_cluster).or(account.regions.first());
    settings
        .region
        .clone()
        .or(found.map(|region| region.name.clone()))
}

/// Running instances keep the profile that they have, unless the change replaces them.
pub fn put_scaling_group(account: &mut Account, settings: &GroupSettings, now: Timestamp) {
    let Some(region) = region_for(account, settings).and_then(|name| region_mut(account, &name))
    else {
        account.unknowns.push(Failure::new(
            Call::Other(format!("the region of group {}", settings.name)),
            FailureKind::NotFound,
            "it is not among the audited regions",
        ));
        return;
    };
    let Some(groups) = region.groups.found_mut() else {
        return;
    };
    let old: Vec<ScalingGroup> = groups
        .extract_if(.., |group| group.name == settings.name)
        .collect();
    for cluster in &settings.clusters {
        let mut group = old
            .first()
            .cloned()
            .unwrap_or_else(|| new_group(settings, now));
        group.cluster = cluster.clone();
        group.desired = settings
            .desired
            .unwrap_or(group.desired)
            .max(settings.least_size);
        if old.is_empty() || !settings.keeps_launches {
            group.launches = settings.launches.clone();
            group.launched_from.clear();
        }
        groups.push(group);
    }
    if settings.replaces_instances {
        let owner = Owner::Group(settings.name.clone());
        terminate_instances(region, |instance| instance.owner == owner);
    }
}

fn new_group(settings: &GroupSettings, now: Timestamp) -> ScalingGroup {
    ScalingGroup {
        name: settings.name.clone(),
        cluster: String::new(),
        nodegroup: None,
        // A group whose size is not known is taken to run nodes.
        desired: 1,
        deleting: false,
        created: Some(now),
        launches: Vec::new(),
        launched_from: Vec::new(),
        shortfall: None,
    }
}

/// An older snapshot has each group's instance profiles, and not where they come from.
pub fn unknown_launches(account: &Account) -> Option<Failure> {
    let mut groups = account.regions.iter().flat_map(Region::groups);
    let is_older = groups.any(|group| group.launches.len() != group.launched_from.len());
    is_older.then(|| {
        Failure::new(
            Call::Other("the launch template of each group".to_owned()),
            FailureKind::NotFound,
            "the snapshot was taken without them",
        )
    })
}

/// Reaches the groups that follow the template's latest or default version, and after a deletion
/// all that use it.
pub fn edit_launch(region: &mut Region, target: &LaunchTarget, edit: &LaunchEdit) {
    for group in region.groups.found_mut().into_iter().flatten() {
        for (source, launch) in group.launched_from.iter().zip(&mut group.launches) {
            if !is_target(source, target) {
                continue;
            }
            match edit {
                LaunchEdit::Delete => *launch = Read::Absent,
                LaunchEdit::Repoint { alias, profile } if follows(source, alias) => {
                    *launch = profile.clone()
                }
                LaunchEdit::Repoint { .. } => {}
            }
        }
    }
}

pub fn uses(group: &ScalingGroup, target: &LaunchTarget) -> bool {
    group
        .launched_from
        .iter()
        .any(|source| is_target(source, target))
}

fn is_target(source: &Launch, target: &LaunchTarget) -> bool {
    match (source, target) {
        (Launch::Template(used), LaunchTarget::Template { id, name }) => {
            (id.is_some() && used.id == *id) || (name.is_some() && used.name == *name)
        }
        (Launch::Configuration(used), LaunchTarget::Configuration(name)) => used == name,
        _ => false,
    }
}

fn follows(source: &Launch, version: &str) -> bool {
    matches!(source, Launch::Template(used) if used.version == version)
}

/// A group takes its instances with it.
pub fn delete_scaling_groups(region: &mut Region, is_doomed: impl Fn(&ScalingGroup) -> bool) {
    let Some(groups) = region.groups.found_mut() else {
        return;
    };
    let deleted: Vec<Owner> = groups
        .extract_if(.., |group| is_doomed(group))
        .map(|group| Owner::Group(group.name))
        .collect();
    terminate_instances(region, |instance| deleted.contains(&instance.owner));
}

pub fn terminate_instances(region: &mut Region, is_doomed: impl Fn(&Instance) -> bool) {
    if let Some(instances) = region.instances.found_mut() {
        instances.retain(|instance| !is_doomed(instance));
    }
}
