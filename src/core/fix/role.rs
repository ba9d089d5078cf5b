//! Fixes that create a node role, or give it the permissions that nodes need.

use std::collections::BTreeSet;

use crate::core::commands::{Command, Commands, Trusted};
use crate::core::coverage::{ClusterView, NodeSource};
use crate::core::finding::{Fix, SourceKind};
use crate::core::model::{DESCRIBE_INSTANCES, PULL_ACTIONS, RoleName, Service};

/// AWS's policy for EC2 nodes. It lets them look themselves up, and fetch the credentials of pods.
pub const WORKER_POLICY: &str = "AmazonEKSWorkerNodePolicy";

/// Whom a hybrid role must trust. An access entry is the same for both ways, and trusting the
/// wrong service would open the role to it for nothing, so no command chooses.
pub const TRUST_FOR_HYBRID_NODES: &str = "For hybrid nodes, trust the service that their `nodeadm` \
    configuration uses: `ssm.amazonaws.com` for Systems Manager, or `rolesanywhere.amazonaws.com`, \
    limited to your trust anchor, for IAM Roles Anywhere.";

/// What a new hybrid role must be allowed.
pub const PERMISSIONS_FOR_HYBRID_NODES: &str = "Allow it `eks:DescribeCluster`, and attach \
    `AmazonEC2ContainerRegistryPullOnly` and, for Systems Manager, `AmazonSSMManagedInstanceCore`.";

/// The actions that a source's nodes need their role to allow.
pub fn needed_actions(source: &NodeSource) -> Vec<&'static str> {
    let mut actions = PULL_ACTIONS.to_vec();
    if source.is_ordinary_ec2() {
        actions.push(DESCRIBE_INSTANCES);
    }
    actions
}

/// Attaches the AWS managed policies that allow these of the [`needed_actions`].
pub fn allow_actions(
    commands: Commands,
    role: &RoleName,
    actions: &BTreeSet<&str>,
) -> Vec<Command> {
    let policies: BTreeSet<&str> = actions
        .iter()
        .map(|action| managed_policy_for(action))
        .collect();
    policies
        .into_iter()
        .map(|policy| commands.attach_policy(role, policy))
        .collect()
}

/// Creates a role that these sources can run under. None of them may be hybrid: see
/// [`TRUST_FOR_HYBRID_NODES`].
pub fn create(
    commands: Commands,
    role: &RoleName,
    path: &str,
    sources: &[&NodeSource],
) -> Vec<Command> {
    let services = sources.iter().map(|source| source.service()).collect();
    let actions = sources
        .iter()
        .flat_map(|source| needed_actions(source))
        .collect();

    let mut steps = vec![commands.create_role(role, path, Trusted::Services(&services))];
    steps.extend(allow_actions(commands, role, &actions));
    if sources
        .iter()
        .any(|source| source.kind == SourceKind::AutoMode)
    {
        steps.push(commands.attach_policy(role, "AmazonEKSWorkerNodeMinimalPolicy"));
    }
    steps
}

/// Makes a deleted role again, if the monitor remembers what it was.
pub fn recreate_as_it_was(cluster: &ClusterView, role: &RoleName) -> Option<Fix> {
    let definition = cluster.past().lost_role(role)?;
    Some(Fix::new(
        "Create the role again as it last worked, with its path, trust, policies and boundary.",
        Commands::new(cluster.account()).create_role_as_defined(definition),
    ))
}

/// Lets these services assume an existing role.
pub fn add_trust(commands: Commands, role: &RoleName, services: &BTreeSet<Service>) -> Fix {
    let mut certain = services.clone();
    let has_hybrid_nodes = certain.remove(&Service::Hybrid);
    let mut parts = Vec::new();
    if !certain.is_empty() {
        parts.push(Fix::new(
            "Add the service to the trust policy; its other statements stay.",
            [commands.add_trust(role, Trusted::Services(&certain))],
        ));
    }
    if has_hybrid_nodes {
        parts.push(Fix::by_hand(TRUST_FOR_HYBRID_NODES));
        parts.push(Fix::by_hand(
            "The role should also allow `eks:DescribeCluster`.",
        ));
    }
    Fix::in_order(parts)
}

fn managed_policy_for(action: &str) -> &'static str {
    if action == DESCRIBE_INSTANCES {
        WORKER_POLICY
    } else {
        "AmazonEC2ContainerRegistryPullOnly"
    }
}
