//! The `roles`, `instance_profiles` and `policies` of a world.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::shorthand::Shorthand;
use super::tags::{self, Tags};
use super::time::Moment;
use super::{ACCOUNT, World, absent, found, unreadable};
use crate::tests::product;

const PULL_IMAGES: &[&str] = &[
    "ecr:GetAuthorizationToken",
    "ecr:BatchGetImage",
    "ecr:GetDownloadUrlForLayer",
];

/// The policies of AWS that every world has, with the actions of each that matter to nodes.
const AWS_POLICIES: [(&str, &[&str]); 7] = [
    (
        "AmazonEKSWorkerNodePolicy",
        &["ec2:DescribeInstances", "eks:DescribeCluster"],
    ),
    (
        "AmazonEKSWorkerNodeMinimalPolicy",
        &["eks-auth:AssumeRoleForPodIdentity"],
    ),
    ("AmazonEC2ContainerRegistryReadOnly", PULL_IMAGES),
    ("AmazonEC2ContainerRegistryPullOnly", PULL_IMAGES),
    ("AmazonEC2ContainerRegistryPowerUser", PULL_IMAGES),
    ("AmazonEKSFargatePodExecutionRolePolicy", PULL_IMAGES),
    (
        "AmazonSSMManagedInstanceCore",
        &["ssm:UpdateInstanceInformation"],
    ),
];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Role {
    /// Who may assume it: `ec2` (the default), `fargate`, `lambda`, `none` or a whole document.
    trust: Trust,
    /// The default is `/`.
    path: Option<String>,
    /// The names of its attached policies. The default is what its kind of node needs.
    pub policies: Option<Vec<String>>,
    /// The documents of its inline policies, by name.
    inline: BTreeMap<String, Value>,
    /// The name of the policy that is its permissions boundary.
    pub boundary: Option<String>,
    tags: Tags,
    created: Option<Moment>,
}

impl Shorthand for Role {
    const FIRST_KEY: &str = "trust";
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Trust {
    #[default]
    Ec2,
    Fargate,
    Lambda,
    /// No service, only the account's own principals.
    None,
    #[serde(untagged)]
    Document(Map<String, Value>),
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct InstanceProfile {
    /// Without one, the profile is empty.
    pub role: Option<String>,
    /// The default is `/`.
    pub path: Option<String>,
}

impl Shorthand for InstanceProfile {
    const FIRST_KEY: &str = "role";
}

impl Role {
    fn trust_document(&self) -> Value {
        let principal = match &self.trust {
            Trust::Ec2 => json!({"Service": "ec2.amazonaws.com"}),
            Trust::Fargate => json!({"Service": "eks-fargate-pods.amazonaws.com"}),
            Trust::Lambda => json!({"Service": "lambda.amazonaws.com"}),
            Trust::None => json!({"AWS": ACCOUNT}),
            Trust::Document(document) => return json!(document),
        };
        json!({"Statement": [{
            "Effect": "Allow",
            "Principal": principal,
            "Action": "sts:AssumeRole",
        }]})
    }

    fn attached_policies(&self) -> Vec<&str> {
        if let Some(names) = &self.policies {
            return names.iter().map(String::as_str).collect();
        }
        match self.trust {
            Trust::Fargate => vec!["AmazonEKSFargatePodExecutionRolePolicy"],
            Trust::Lambda => Vec::new(),
            _ => vec![
                "AmazonEKSWorkerNodePolicy",
                "AmazonEC2ContainerRegistryReadOnly",
            ],
        }
    }
}

pub fn role_arn(world: &World, name: &str) -> String {
    if name.starts_with("arn:") {
        return name.to_owned();
    }
    let path = world.roles.get(name).and_then(|role| role.path.as_deref());
    format!("arn:aws:iam::{ACCOUNT}:role{}{name}", path.unwrap_or("/"))
}

pub fn flat_role_arn(name: &str) -> String {
    format!("arn:aws:iam::{ACCOUNT}:role/{name}")
}

pub fn profile_arn(world: &World, name: &str) -> String {
    let profile = world.instance_profiles.get(name);
    let path = profile.and_then(|profile| profile.path.as_deref());
    format!(
        "arn:aws:iam::{ACCOUNT}:instance-profile{}{name}",
        path.unwrap_or("/")
    )
}

fn policy_arn(name: &str) -> String {
    let is_of_aws = AWS_POLICIES.iter().any(|(policy, _)| *policy == name);
    let owner = if is_of_aws { "aws" } else { ACCOUNT };
    format!("arn:aws:iam::{owner}:policy/{name}")
}

pub fn policy_document(world: &World, name: &str) -> Option<Value> {
    if let Some(document) = world.policies.get(name) {
        return Some(document.clone());
    }
    let (_, actions) = AWS_POLICIES.iter().find(|(policy, _)| *policy == name)?;
    Some(json!({"Statement": {"Effect": "Allow", "Action": actions, "Resource": "*"}}))
}

/// The `iam` of the snapshot.
pub fn collect(world: &World) -> Value {
    let listing_failure = world
        .faults
        .denial("iam:GetAccountAuthorizationDetails", "");
    let is_listed = listing_failure.is_none();
    json!({
        "complete": is_listed,
        "listing_failure": listing_failure,
        "karpenter_failure": world.faults.denial("iam:ListInstanceProfiles", ""),
        "roles": collect_roles(world, is_listed),
        "profiles": collect_profiles(world, is_listed),
        "policies": collect_policies(world),
    })
}

/// A role that the listing does not give is asked for by name, which may be denied too.
fn collect_roles(world: &World, is_listed: bool) -> Map<String, Value> {
    let mut reads = Map::new();
    for (name, role) in &world.roles {
        let role = describe_role(world, name, role);
        let read = if is_listed {
            found(role)
        } else {
            world.faults.read("iam:GetRole", name, role)
        };
        reads.insert(name.to_lowercase(), read);
    }
    for name in &world.deleted_roles {
        let denial = world.faults.denial("iam:GetRole", name);
        reads.insert(name.to_lowercase(), denial.map_or_else(absent, unreadable));
    }
    reads
}

fn describe_role(world: &World, name: &str, role: &Role) -> Value {
    let attached: Vec<String> = role
        .attached_policies()
        .into_iter()
        .map(policy_arn)
        .collect();
    let mut inline = Map::new();
    for (name, document) in &role.inline {
        inline.insert(name.clone(), product::parse_policy(document));
    }
    json!({
        "name": name,
        "arn": role_arn(world, name),
        "created": role.created.unwrap_or(Moment::LONG_AGO),
        "trust": product::parse_policy(&role.trust_document()),
        "cluster": tags::first_cluster(&role.tags),
        "boundary": role.boundary.as_deref().map(policy_arn),
        "grants": found(json!({"attached": attached, "inline": inline})),
    })
}

/// The listing gives only the profiles that hold a role. The others are asked for by name.
fn collect_profiles(world: &World, is_listed: bool) -> Map<String, Value> {
    const CALL: &str = "iam:GetInstanceProfile";
    let mut reads = Map::new();
    for (name, profile) in &world.instance_profiles {
        // Deleting a role empties the profiles that held it.
        let role = profile
            .role
            .as_ref()
            .filter(|role| world.roles.contains_key(*role));
        let described = json!({
            "name": name,
            "path": profile.path.as_deref().unwrap_or("/"),
            "role_arn": role.map(|role| role_arn(world, role)),
        });
        let read = if is_listed && role.is_some() {
            found(described)
        } else {
            world.faults.read(CALL, name, described)
        };
        reads.insert(name.to_lowercase(), read);
    }
    for name in &world.deleted_profiles {
        let denial = world.faults.denial(CALL, name);
        reads.insert(name.to_lowercase(), denial.map_or_else(absent, unreadable));
    }
    reads
}

/// The account's own policies, and those of AWS that a role uses.
fn collect_policies(world: &World) -> Map<String, Value> {
    let mut names: Vec<&str> = world.policies.keys().map(String::as_str).collect();
    for role in world.roles.values() {
        names.extend(role.attached_policies());
        names.extend(role.boundary.as_deref());
    }
    let mut reads = Map::new();
    for name in names {
        let document = policy_document(world, name).expect("the names were checked");
        reads.insert(policy_arn(name), found(product::parse_policy(&document)));
    }
    reads
}
