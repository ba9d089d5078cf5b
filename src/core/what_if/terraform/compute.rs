//! Reads a plan's Auto Scaling groups, launch templates and launch configurations.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde_json::Value;

use super::Plan;
use super::links::expand;
use super::resource_change::{Action, ResourceChange, text_at};
use super::resource_type::ResourceType;
use crate::core::model::{
    Call, DEFAULT_VERSION, Failure, FailureKind, LATEST_VERSION, ProfileName, Read,
    sounds_like_nodes, tagged_clusters,
};
use crate::core::what_if::edits::{
    AccountEdit, GroupSettings, LaunchEdit, LaunchProfile, LaunchTarget,
};

const CONFIGURATION: &str = "/launch_configuration";
/// Where a template or a configuration names its instance profile.
const PROFILE: [&str; 3] = [
    "/iam_instance_profile/0/arn",
    "/iam_instance_profile/0/name",
    "/iam_instance_profile",
];
/// The blocks in which a group names a template, each with how its `id` and `name` begin.
const TEMPLATE_BLOCKS: [(&str, &str); 3] = [
    ("/launch_template/*", ""),
    (
        "/mixed_instances_policy/*/launch_template/*/launch_template_specification/*",
        "launch_template_",
    ),
    (
        "/mixed_instances_policy/*/launch_template/*/override/*/launch_template_specification/*",
        "launch_template_",
    ),
];

/// The templates and configurations that are there after the apply, by type and by id or name.
type Launches<'a> = BTreeMap<(ResourceType, &'a str), &'a ResourceChange>;

pub fn edits(plan: &Plan) -> Vec<AccountEdit> {
    let mut edits = Vec::new();
    let mut launches = Launches::new();
    for resource in &plan.resources {
        if !matches!(
            resource.kind,
            ResourceType::LaunchTemplate | ResourceType::LaunchConfiguration
        ) {
            continue;
        }
        edits.extend(edit_launch(resource));
        for key in ["/id", "/name"]
            .into_iter()
            .filter_map(|pointer| resource.new_text(pointer))
        {
            launches.insert((resource.kind, key), resource);
        }
    }
    for group in plan.of_type(ResourceType::ScalingGroup) {
        if group.does(Action::Delete)
            && let Some(name) = group.old_text("/name")
        {
            edits.push(AccountEdit::DeleteScalingGroup {
                region: group.region(),
                name: name.to_owned(),
            });
        }
    }
    let creates_a_cluster = plan
        .of_type(ResourceType::Cluster)
        .any(|cluster| cluster.does(Action::Create));
    for group in plan.written_of_type(ResourceType::ScalingGroup) {
        // A tag is most often unknown because it holds the name of a cluster that is new.
        if may_hide_its_cluster(group)
            && (creates_a_cluster || sounds_like_nodes(&group.address) || was_for_nodes(group))
        {
            edits.push(AccountEdit::Unknown(group.unknown("/tag")));
        }
        edits.extend(write_group(group, &launches));
    }
    edits
}

/// Whether the group is written with a tag that is not known, and with none that names a cluster.
pub fn may_hide_its_cluster(group: &ResourceChange) -> bool {
    let mut keys = expand(group, "/tag/*/key")
        .into_iter()
        .chain(["/tag".to_owned()]);
    group.is_written()
        && clusters_in(&group.after).is_empty()
        && keys.any(|key| group.is_unknown(&key))
}

fn edit_launch(launch: &ResourceChange) -> Vec<AccountEdit> {
    let mut edits = Vec::new();
    if launch.does(Action::Delete) {
        edits.push(LaunchEdit::Delete);
    } else if launch.does(Action::Update) {
        let has_new_profile = new_profile(launch) != old_profile(launch);
        let default_was_latest =
            launch.before["default_version"] == launch.before["latest_version"];
        if has_new_profile {
            edits.push(LaunchEdit::Repoint {
                alias: LATEST_VERSION,
                profile: new_profile(launch),
            });
        }
        let default = if launch.after["update_default_version"] == true {
            (has_new_profile || !default_was_latest).then(|| new_profile(launch))
        } else if let Some(number) = launch.after["default_version"].as_u64()
            && launch.changes("/default_version")
        {
            Some(profile_of_number(launch, number).unwrap_or_else(|| held_elsewhere(launch)))
        } else {
            None
        };
        edits.extend(default.map(|profile| LaunchEdit::Repoint {
            alias: DEFAULT_VERSION,
            profile,
        }));
    }
    let edits = edits.into_iter().map(|edit| AccountEdit::Launch {
        region: launch.region(),
        target: target_of(launch),
        edit,
    });
    edits.collect()
}

fn target_of(launch: &ResourceChange) -> LaunchTarget {
    let name = launch.old_text("/name").map(str::to_owned);
    match launch.kind {
        ResourceType::LaunchTemplate => LaunchTarget::Template {
            id: launch.old_text("/id").map(str::to_owned),
            name,
        },
        _ => LaunchTarget::Configuration(name.unwrap_or_default()),
    }
}

fn old_profile(launch: &ResourceChange) -> LaunchProfile {
    let named = PROFILE.iter().find_map(|pointer| launch.old_text(pointer));
    Read::Found(named.map(ProfileName::in_arn))
}

fn new_profile(launch: &ResourceChange) -> LaunchProfile {
    let named = PROFILE.iter().find_map(|pointer| launch.new_text(pointer));
    match PROFILE.iter().find(|pointer| launch.is_unknown(pointer)) {
        Some(_) if named.is_none() => Read::Unreadable(launch.unknown("/iam_instance_profile")),
        _ => Read::Found(named.map(ProfileName::in_arn)),
    }
}

fn clusters_in(group: &Value) -> Vec<String> {
    // Before version 5, the provider also had a list named `tags`.
    let tags = ["tag", "tags"]
        .into_iter()
        .filter_map(|list| group[list].as_array())
        .flatten();
    tagged_clusters(tags.filter_map(|tag| {
        Some((
            tag["key"].as_str()?,
            tag["value"].as_str().unwrap_or_default(),
        ))
    }))
}

fn was_for_nodes(group: &ResourceChange) -> bool {
    !clusters_in(&group.before).is_empty()
}

fn write_group(group: &ResourceChange, launches: &Launches) -> Option<AccountEdit> {
    let clusters = clusters_in(&group.after);
    if may_hide_its_cluster(group) || (clusters.is_empty() && !was_for_nodes(group)) {
        return None;
    }
    let mut profiles = Vec::new();
    let mut keeps_launches = !group.does(Action::Create) && !text_changes(group, CONFIGURATION);
    if let Some(name) = group.new_text(CONFIGURATION) {
        profiles.push(
            match launches.get(&(ResourceType::LaunchConfiguration, name)) {
                Some(configuration) => new_profile(configuration),
                None => held_elsewhere(group),
            },
        );
    }
    for (pattern, prefix) in TEMPLATE_BLOCKS {
        for block in expand(group, pattern) {
            let id = format!("{block}/{prefix}id");
            let name = format!("{block}/{prefix}name");
            let version = format!("{block}/version");
            let mut keys = [&id, &name]
                .into_iter()
                .filter_map(|pointer| group.new_text(pointer));
            let template = keys.find_map(|key| launches.get(&(ResourceType::LaunchTemplate, key)));
            let stays = |pointer| !text_changes(group, pointer);
            // A new version that has the same profile is no change, wherever the group was.
            let has_same_profile = template
                .is_some_and(|template| follows_a_harmless_update(group, &version, template));
            keeps_launches &= stays(&id) && stays(&name) && (stays(&version) || has_same_profile);
            profiles.push(match template {
                Some(template) => profile_of_version(group, &version, template),
                None if group.is_unknown(&id) && group.new_text(&name).is_none() => {
                    Read::Unreadable(group.unknown(&block))
                }
                None => held_elsewhere(group),
            });
        }
    }
    if profiles.is_empty() {
        profiles.push(Read::Unreadable(group.unknown("/launch_template")));
    }
    let size = |name| {
        group.after[name]
            .as_u64()
            .and_then(|size| u32::try_from(size).ok())
    };
    let size_if_new = if group.does(Action::Create) {
        size("min_size")
    } else {
        None
    };
    Some(AccountEdit::PutScalingGroup(GroupSettings {
        region: group.region(),
        name: group.name_or_address("/name").to_owned(),
        clusters,
        desired: size("desired_capacity").or(size_if_new),
        least_size: size("min_size").unwrap_or(0),
        launches: profiles,
        keeps_launches,
        replaces_instances: !keeps_launches && group.after.pointer("/instance_refresh/0").is_some(),
    }))
}

fn text_changes(group: &ResourceChange, pointer: &str) -> bool {
    group.is_unknown(pointer) || group.new_text(pointer) != group.old_text(pointer)
}

/// Whether the group moves from the template's latest version to a next one with the same profile.
fn follows_a_harmless_update(
    group: &ResourceChange,
    version: &str,
    template: &ResourceChange,
) -> bool {
    let latest = template.before["latest_version"].to_string();
    group.is_unknown(version)
        && text_at(&group.before, version) == Some(&latest)
        && new_profile(template) == old_profile(template)
}

/// The plan shows only the template's latest version, before the apply and after it.
fn profile_of_version(
    group: &ResourceChange,
    version: &str,
    template: &ResourceChange,
) -> LaunchProfile {
    // A version that is not known yet can only be the one that this plan adds.
    if group.is_unknown(version) || template.does(Action::Create) {
        return new_profile(template);
    }
    let number = match group.new_text(version).unwrap_or(DEFAULT_VERSION) {
        LATEST_VERSION => return new_profile(template),
        DEFAULT_VERSION if template.is_unknown("/default_version") => return new_profile(template),
        DEFAULT_VERSION => template.after["default_version"].as_u64(),
        number => number.parse().ok(),
    };
    let profile = number.and_then(|number| profile_of_number(template, number));
    profile.unwrap_or_else(|| held_elsewhere(group))
}

fn profile_of_number(template: &ResourceChange, number: u64) -> Option<LaunchProfile> {
    match number.cmp(&template.before["latest_version"].as_u64()?) {
        Ordering::Less => None,
        Ordering::Equal => Some(old_profile(template)),
        Ordering::Greater => Some(new_profile(template)),
    }
}

fn held_elsewhere(resource: &ResourceChange) -> LaunchProfile {
    Read::Unreadable(Failure::new(
        Call::Other(format!("the instance profile of {}", resource.address)),
        FailureKind::Other,
        "the plan does not hold the launch template, or the version of it, that this moves to",
    ))
}
