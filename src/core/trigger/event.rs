//! EventBridge events. `detail` is read leniently: real records lack fields that their schemas promise.

use aws_lambda_events::eventbridge::EventBridgeEvent;
use jiff::Timestamp;
use serde_json::Value;

use super::{Event, IamChange, Target, Task};
use crate::core::finding::Cause;
use crate::core::model::{PolicyDocument, ProfileName, ResourceKind, RoleName, tagged_cluster};
use crate::core::rules::RefusedRole;

/// The API calls that can change a verdict, by source. A test holds the templates' event patterns against this.
pub(super) const CALLS: [(&str, &[&str]); 4] = [
    (
        "aws.iam",
        &[
            "AcquireRole",
            "AddRoleToInstanceProfile",
            "AttachRolePolicy",
            "CreateInstanceProfile",
            "CreatePolicyVersion",
            "CreateRole",
            "DeleteInstanceProfile",
            "DeleteRole",
            "DeleteRolePermissionsBoundary",
            "DeleteRolePolicy",
            "DetachRolePolicy",
            "PutRolePermissionsBoundary",
            "PutRolePolicy",
            "RemoveRoleFromInstanceProfile",
            "SetDefaultPolicyVersion",
            "TagRole",
            "UntagRole",
            "UpdateAssumeRolePolicy",
        ],
    ),
    (
        "aws.eks",
        &[
            "AssociateAccessPolicy",
            "CreateAccessEntry",
            "CreateCluster",
            "CreateFargateProfile",
            "CreateNodegroup",
            "DeleteAccessEntry",
            "DeleteCluster",
            "DeleteFargateProfile",
            "DeleteNodegroup",
            "DisassociateAccessPolicy",
            "UpdateAccessEntry",
            "UpdateClusterConfig",
            "UpdateNodegroupConfig",
            "UpdateNodegroupVersion",
        ],
    ),
    (
        "aws.autoscaling",
        &[
            "CreateAutoScalingGroup",
            "CreateOrUpdateTags",
            "DeleteAutoScalingGroup",
            "DeleteTags",
            "SetDesiredCapacity",
            "UpdateAutoScalingGroup",
        ],
    ),
    (
        "aws.cloudformation",
        &["DeleteStack", "ExecuteChangeSet", "UpdateStack"],
    ),
];

pub(super) fn task(event: &EventBridgeEvent<Value>) -> Task {
    let (detail, source) = (&event.detail, event.source.as_str());
    let time = event
        .time
        .and_then(|time| Timestamp::from_second(time.timestamp()).ok());
    let status = || Cause {
        event: format!(
            "Stack {}",
            text(&detail["status-details"]["status"]).unwrap_or_default()
        ),
        time,
        ..Cause::default()
    };
    let (target, cause) = match (source, event.detail_type.as_str()) {
        (_, "Scheduled Event") => return Task::Sweep,
        (_, "AWS API Call via CloudTrail") => (call(source, detail), cause(detail, time)),
        ("aws.cloudformation", "CloudFormation Stack Status Change") => {
            (text(&detail["stack-id"]).map(Target::Stack), status())
        }
        ("aws.cloudformation", "CloudFormation Resource Status Change") => {
            let name = text(&detail["physical-resource-id"]);
            let change = match detail["resource-type"]
                .as_str()
                .and_then(ResourceKind::parse)
            {
                Some(ResourceKind::Role) => name.map(|role| IamChange {
                    role: Some(RoleName::new(role)),
                    naming: true,
                    ..IamChange::default()
                }),
                Some(ResourceKind::Profile) => name.map(|profile| IamChange {
                    profile: Some(ProfileName::new(profile)),
                    ..IamChange::default()
                }),
                _ => None,
            };
            let stack =
                crate::core::model::stack_name(detail["stack-id"].as_str().unwrap_or_default());
            let event = format!(
                "{} in stack {stack}",
                text(&detail["status-details"]["status"]).unwrap_or_default()
            );
            (
                change.map(|change| {
                    Target::Iam(IamChange {
                        by_stack: true,
                        ..change
                    })
                }),
                Cause { event, ..status() },
            )
        }
        _ => return Task::Nothing,
    };
    let (account, region) = (event.account.clone(), event.region.clone());
    target.map_or(Task::Nothing, |target| {
        Task::Event(Box::new(Event {
            account,
            region,
            target,
            cause,
        }))
    })
}

fn text(value: &Value) -> Option<String> {
    value
        .as_str()
        .filter(|text| !text.is_empty())
        .map(|text| crate::core::text::shorten(text, 2048))
}

fn cause(detail: &Value, sent: Option<Timestamp>) -> Cause {
    let identity = &detail["userIdentity"];
    Cause {
        event: text(&detail["eventName"]).unwrap_or_default(),
        actor: ["arn", "invokedBy", "principalId"]
            .into_iter()
            .find_map(|field| text(&identity[field])),
        time: detail["eventTime"]
            .as_str()
            .and_then(|time| time.parse().ok())
            .or(sent),
        error: text(&detail["errorCode"]),
    }
}

/// A failed call still says where to look: a refused `DeleteRole` comes after the detaching that does the damage.
fn call(source: &str, detail: &Value) -> Option<Target> {
    let name = detail["eventName"].as_str()?;
    CALLS
        .iter()
        .find(|(have, names)| *have == source && names.contains(&name))?;
    let (request, response) = (&detail["requestParameters"], &detail["responseElements"]);
    let tags = request["tags"].as_array().map_or(&[][..], Vec::as_slice);
    let cluster = tagged_cluster(tags.iter().filter_map(|tag| {
        Some((
            tag["key"].as_str()?,
            tag["value"].as_str().unwrap_or_default(),
        ))
    }));
    match source {
        "aws.eks" => text(&request["name"])
            .or_else(|| text(&request["clusterName"]))
            .map(Target::Cluster),
        // A change set's ARN does not name its stack; the stack's own status event follows.
        "aws.cloudformation" => text(&response["stackId"])
            .or_else(|| text(&request["stackName"]))
            .map(Target::Stack),
        "aws.autoscaling" if name.ends_with("Tags") => Some(Target::Group {
            name: text(&tags.first()?["resourceId"])?,
            cluster: Some(cluster?),
            resized_only: false,
        }),
        "aws.autoscaling" if name == "CreateAutoScalingGroup" && cluster.is_none() => None,
        "aws.autoscaling" => Some(Target::Group {
            name: text(&request["autoScalingGroupName"])?,
            cluster,
            resized_only: name == "SetDesiredCapacity",
        }),
        _ if name == "CreateRole" && !detail["errorCode"].is_null() => {
            detail["errorCode"].as_str().filter(|code| {
                code.starts_with("Validation") || code.starts_with("InvalidInput")
            })?;
            let trust = PolicyDocument::parse(request["assumeRolePolicyDocument"].as_str()?);
            Some(Target::Refusal(RefusedRole {
                name: RoleName::new(request["roleName"].as_str()?),
                trust,
            }))
        }
        _ => {
            let role = text(&request["roleName"])
                .or_else(|| text(&response["role"]["roleName"]))
                .map(RoleName::new);
            let profile = text(&request["instanceProfileName"]).map(ProfileName::new);
            let policy = text(&request["policyArn"]).filter(|_| role.is_none());
            let created = matches!(name, "CreateRole" | "AcquireRole");
            let naming = created || matches!(name, "DeleteRole" | "TagRole" | "UntagRole");
            let names_something = role.is_some() || profile.is_some() || policy.is_some();
            names_something.then_some(Target::Iam(IamChange {
                role,
                profile,
                policy,
                naming,
                created,
                by_stack: false,
                cluster,
            }))
        }
    }
}
