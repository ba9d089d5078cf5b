//! Reads a change set's Auto Scaling groups, launch templates and launch configurations.

use serde_json::Value;

use super::kind::Kind;
use super::resource::{Fate, Resource};
use super::tree::Side;
use super::unknown::{is_known, is_known_text, known_text};
use crate::core::model::{
    Call, Failure, FailureKind, LATEST_VERSION, ProfileName, Read, tagged_clusters,
};
use crate::core::what_if::edits::{
    AccountEdit, GroupSettings, LaunchEdit, LaunchProfile, LaunchTarget,
};

const PROFILE_OF_TEMPLATE: &str = "LaunchTemplateData/IamInstanceProfile";
const CONFIGURATION: &str = "LaunchConfigurationName";
const MIXED_TEMPLATE: &str = "MixedInstancesPolicy/LaunchTemplate";
const SPECIFICATION: &str = "LaunchTemplateSpecification";

fn target_of(launch: &Resource) -> Option<LaunchTarget> {
    let id = launch.physical_id()?.to_owned();
    if launch.kind == Kind::LaunchConfiguration {
        return Some(LaunchTarget::Configuration(id));
    }
    let name = launch.property(Side::Old, "LaunchTemplateName");
    Some(LaunchTarget::Template {
        id: Some(id),
        name: known_text(&name).map(str::to_owned),
    })
}

fn edit_launch(launch: &Resource, edit: LaunchEdit) -> Vec<AccountEdit> {
    let edit = target_of(launch).map(|target| AccountEdit::Launch {
        region: Some(launch.region().to_owned()),
        target,
        edit,
    });
    edit.into_iter().collect()
}

/// CloudFormation never makes a new version the default one.
pub fn write_template(template: &Resource) -> Vec<AccountEdit> {
    if template.fate() != Fate::Modified || !template.differs(PROFILE_OF_TEMPLATE) {
        return Vec::new();
    }
    let edit = LaunchEdit::Repoint {
        alias: LATEST_VERSION,
        profile: profile_of(template, Side::New),
    };
    edit_launch(template, edit)
}

pub fn delete_launch(launch: &Resource) -> Vec<AccountEdit> {
    edit_launch(launch, LaunchEdit::Delete)
}

fn profile_of(launch: &Resource, side: Side) -> LaunchProfile {
    let profile = match launch.kind {
        Kind::LaunchTemplate => launch.property(side, PROFILE_OF_TEMPLATE),
        _ => launch.property(side, "IamInstanceProfile"),
    };
    if !is_known(&profile) {
        return Read::Unreadable(launch.unknown("IamInstanceProfile"));
    }
    let named = [&profile["Arn"], &profile["Name"], &profile]
        .into_iter()
        .find_map(Value::as_str);
    Read::Found(named.map(ProfileName::in_arn))
}

/// A launch template or configuration, as a group names it.
#[derive(PartialEq)]
struct Launch {
    /// Its id or name.
    key: Value,
    version: Value,
    /// `None` if none of the set's stacks holds it, or holds that version.
    profile: Option<LaunchProfile>,
}

pub fn write_group(group: &Resource) -> Result<Vec<AccountEdit>, Failure> {
    let clusters = clusters_of(group, Side::New)?;
    if clusters.is_empty() && (group.is_created() || clusters_of(group, Side::Old)?.is_empty()) {
        return Ok(Vec::new());
    }
    let launches = launches_of(group, Side::New);
    let keeps_launches = !group.is_created() && launches == launches_of(group, Side::Old);
    let size = |name| group.property(Side::New, name).as_str()?.parse().ok();
    let is_resized = group.is_created() || group.differs("DesiredCapacity");
    let update_policy = group.attribute(Side::New, "UpdatePolicy");
    let rolls = update_policy.get("AutoScalingRollingUpdate").is_some()
        || update_policy["AutoScalingReplacingUpdate"]["WillReplace"] == "true";
    Ok(vec![AccountEdit::PutScalingGroup(GroupSettings {
        region: Some(group.region().to_owned()),
        name: group
            .id(Side::New)
            .ok_or_else(|| group.unknown("AutoScalingGroupName"))?,
        clusters,
        desired: if is_resized {
            size("DesiredCapacity").or(size("MinSize"))
        } else {
            None
        },
        least_size: size("MinSize").unwrap_or(0),
        launches: launches
            .into_iter()
            .map(|launch| launch.profile.unwrap_or_else(|| held_elsewhere(group)))
            .collect(),
        keeps_launches,
        replaces_instances: rolls && !keeps_launches,
    })])
}

fn clusters_of(group: &Resource, side: Side) -> Result<Vec<String>, Failure> {
    let tags = group.property(side, "Tags");
    let pairs = tags.as_array().into_iter().flatten();
    let pairs = pairs.filter_map(|tag| {
        Some((
            tag["Key"].as_str()?,
            tag["Value"].as_str().unwrap_or_default(),
        ))
    });
    let clusters = tagged_clusters(pairs);
    let has_unknown_tag = tags.is_string()
        || tags
            .as_array()
            .is_some_and(|tags| tags.iter().any(Value::is_string));
    let may_hide_one = clusters.is_empty() && has_unknown_tag;
    if may_hide_one || !clusters.iter().all(|name| is_known_text(name)) {
        return Err(group.unknown("Tags"));
    }
    Ok(clusters)
}

fn launches_of(group: &Resource, side: Side) -> Vec<Launch> {
    // Only the template shows whether a version is a fixed one, or the latest.
    let mixed = group.in_template(side, MIXED_TEMPLATE);
    let overrides = mixed["Overrides"].as_array().into_iter().flatten();
    let mut specifications = vec![
        group.in_template(side, "LaunchTemplate"),
        mixed[SPECIFICATION].clone(),
    ];
    specifications.extend(overrides.map(|entry| entry[SPECIFICATION].clone()));

    let mut launches = Vec::new();
    for specification in specifications.into_iter().filter(|each| !each.is_null()) {
        let key = specification
            .get("LaunchTemplateId")
            .unwrap_or(&specification["LaunchTemplateName"]);
        let template = find(group, Kind::LaunchTemplate, side, key);
        let version = &specification["Version"];
        let profile = template.and_then(|template| profile_of_version(&template, side, version));
        launches.push(Launch {
            key: key.clone(),
            // With the profile known, the version's number adds nothing.
            version: if profile.is_some() {
                Value::Null
            } else {
                version.clone()
            },
            profile,
        });
    }
    let name = group.property(side, CONFIGURATION);
    if !name.is_null() || launches.is_empty() {
        let configuration = find(group, Kind::LaunchConfiguration, side, &name);
        launches.push(Launch {
            key: name,
            version: Value::Null,
            profile: configuration.map(|configuration| profile_of(&configuration, side)),
        });
    }
    launches
}

/// A stack's template describes only the latest version of a launch template.
fn profile_of_version(template: &Resource, side: Side, version: &Value) -> Option<LaunchProfile> {
    let latest = template
        .scope
        .at(side)
        .attribute(template.logical_id, "LatestVersionNumber");
    let has_one_version = side == Side::New && template.is_created();
    (has_one_version || *version == latest || version == LATEST_VERSION)
        .then(|| profile_of(template, side))
}

/// The resource of this type, in any of the set's stacks, that has this id or name.
fn find<'t>(group: &Resource<'t>, kind: Kind, side: Side, key: &Value) -> Option<Resource<'t>> {
    let key = known_text(key)?;
    let mut resources = group.scope.tree.scopes().flat_map(|scope| {
        let scope = scope.at(side);
        let declared = scope.template()["Resources"]
            .as_object()
            .into_iter()
            .flatten();
        declared.map(move |(logical_id, _)| Resource::new(scope, logical_id))
    });
    resources.find(|resource| {
        resource.kind == kind
            && (resource.id(side).as_deref() == Some(key)
                || resource.property(side, "LaunchTemplateName") == key)
    })
}

fn held_elsewhere(group: &Resource) -> LaunchProfile {
    Read::Unreadable(Failure::new(
        Call::Other(format!("the instance profile of {}", group.label())),
        FailureKind::Other,
        "the stack does not hold the launch template, or the version of it, that the group moves to",
    ))
}
