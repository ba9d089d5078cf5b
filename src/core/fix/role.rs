//! Commands that change a role or an instance profile.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::Aws;
use crate::core::coverage::Source;
use crate::core::model::{DESCRIBE_INSTANCES, PULL_ACTIONS, Service, SourceKind};
use crate::core::text::shell;

pub fn command(command: &str, role: &str) -> Aws {
    Aws::global(&format!("iam {command}")).arg("role-name", role)
}

/// The actions that a source's nodes need from their role.
pub fn needed_actions(source: &Source) -> Vec<&'static str> {
    let describes = source.service() == Service::Ec2 && source.kind != SourceKind::AutoMode;
    PULL_ACTIONS
        .into_iter()
        .chain(describes.then_some(DESCRIBE_INSTANCES))
        .collect()
}

/// Attaches the AWS managed policies that grant these actions.
pub fn attach_for(partition: &str, role: &str, actions: &BTreeSet<&str>) -> Vec<String> {
    let policy = |action: &&str| match *action {
        DESCRIBE_INSTANCES => "AmazonEKSWorkerNodePolicy",
        _ => "AmazonEC2ContainerRegistryPullOnly",
    };
    actions
        .iter()
        .map(policy)
        .collect::<BTreeSet<_>>()
        .into_iter()
        .map(|policy| attach(partition, role, policy))
        .collect()
}

fn attach(partition: &str, role: &str, policy: &str) -> String {
    command("attach-role-policy", role)
        .arg(
            "policy-arn",
            &format!("arn:{partition}:iam::aws:policy/{policy}"),
        )
        .into()
}

fn trust_statement(partition: &str, services: &BTreeSet<Service>) -> Value {
    let principals: Vec<_> = services
        .iter()
        .map(|service| service.principal(partition))
        .collect();
    json!({"Effect": "Allow", "Principal": {"Service": principals}, "Action": "sts:AssumeRole"})
}

/// Makes a role that these sources can run under.
pub fn create(partition: &str, role: &str, path: &str, sources: &[&Source]) -> Vec<String> {
    let trust = trust_statement(
        partition,
        &sources.iter().map(|source| source.service()).collect(),
    );
    let mut create = command("create-role", role);
    if path != "/" {
        create = create.arg("path", path);
    }
    let create = create.arg(
        "assume-role-policy-document",
        &json!({"Version": "2012-10-17", "Statement": [trust]}).to_string(),
    );
    let mut commands = vec![create.into()];
    commands.extend(attach_for(
        partition,
        role,
        &sources
            .iter()
            .flat_map(|source| needed_actions(source))
            .collect(),
    ));
    if sources
        .iter()
        .any(|source| source.kind == SourceKind::AutoMode)
    {
        commands.push(attach(partition, role, "AmazonEKSWorkerNodeMinimalPolicy"));
    }
    commands
}

/// Adds a statement to the trust policy as it is when the command runs. Further conditions are the reader's to add.
pub fn trust(partition: &str, role: &str, services: &BTreeSet<Service>) -> String {
    let current =
        command("get-role", role).raw("--query Role.AssumeRolePolicyDocument --output json");
    let program = format!(
        ".Statement = ([.Statement] | flatten) + [{}]",
        trust_statement(partition, services)
    );
    command("update-assume-role-policy", role)
        .raw(&format!(
            "--policy-document \"$({current} | jq -c {})\"",
            shell(&program)
        ))
        .into()
}

pub fn create_profile(profile: &str) -> String {
    Aws::global("iam create-instance-profile")
        .arg("instance-profile-name", profile)
        .into()
}

pub fn add_to_profile(role: &str, profile: &str) -> String {
    command("add-role-to-instance-profile", role)
        .arg("instance-profile-name", profile)
        .into()
}

pub fn remove_from_profile(role: &str, profile: &str) -> String {
    command("remove-role-from-instance-profile", role)
        .arg("instance-profile-name", profile)
        .into()
}

/// Puts a running instance under an instance profile, in place of the one that it has.
pub fn replace_profile(region: &str, instance: &str, profile: &str) -> String {
    let association = Aws::regional("ec2 describe-iam-instance-profile-associations", region)
        .arg("filters", &format!("Name=instance-id,Values={instance}"))
        .raw("Name=state,Values=associated --query 'IamInstanceProfileAssociations[0].AssociationId' --output text");
    Aws::regional("ec2 replace-iam-instance-profile-association", region)
        .arg(
            "iam-instance-profile",
            &json!({"Name": profile}).to_string(),
        )
        .raw(&format!("--association-id \"$({association})\""))
        .into()
}
