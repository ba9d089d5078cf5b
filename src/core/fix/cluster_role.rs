//! The fix of the role that EKS runs as. A cluster cannot be given another, so it is mended in place.

use std::collections::BTreeSet;

use crate::core::commands::{Commands, Trusted};
use crate::core::coverage::{ClusterRole, ClusterRoleFlaw, ClusterView};
use crate::core::finding::Fix;
use crate::core::fix::linked_role;
use crate::core::model::{DESCRIBE_INSTANCES, Permissions, Service, is_service_linked};
use crate::core::text::{code, codes};

const CLUSTER_POLICY: &str = "AmazonEKSClusterPolicy";
/// Only the first lets Auto Mode launch nodes. Without the others, their pods get no addresses,
/// volumes or load balancers.
const AUTO_MODE_POLICIES: [&str; 4] = [
    "AmazonEKSComputePolicy",
    "AmazonEKSNetworkingPolicy",
    "AmazonEKSBlockStoragePolicy",
    "AmazonEKSLoadBalancingPolicy",
];
/// With it, EKS gives addresses to the pods of Windows nodes.
const WINDOWS_POLICY: &str = "AmazonEKSVPCResourceController";

/// Mends each flaw of the role.
pub fn mend(cluster: &ClusterView, verdict: &ClusterRole) -> Fix {
    let role = &verdict.role;
    if is_service_linked(role.arn) {
        return Fix::by_hand(
            "The cluster runs as a service-linked role, which only AWS can change. Ask AWS Support.",
        );
    }
    if verdict.is_on_outpost {
        return Fix::by_hand(
            "This is a local cluster on an Outpost. Its role must exist under the same ARN, trust \
             `ec2.amazonaws.com` and have `AmazonEKSLocalOutpostClusterPolicy`.",
        );
    }
    let commands = Commands::new(cluster.account());
    let eks = BTreeSet::from([Service::Eks]);
    let trusted = if verdict.is_auto_mode {
        Trusted::TaggingService(Service::Eks)
    } else {
        Trusted::Services(&eks)
    };
    let mut parts = Vec::new();
    for flaw in &verdict.flaws {
        match flaw {
            ClusterRoleFlaw::Missing => parts.push(recreate(cluster, verdict, trusted)),
            ClusterRoleFlaw::Untrusting(refused) => parts.push(linked_role::trust_service(
                commands,
                role,
                Service::Eks,
                refused,
                trusted,
            )),
            ClusterRoleFlaw::Lacks(refused) => {
                let permissions = role.permissions.iter();
                parts.extend(permissions.map(|it| allow(commands, verdict, it, refused)));
            }
        }
    }
    Fix::in_order(parts)
}

fn recreate(cluster: &ClusterView, verdict: &ClusterRole, trusted: Trusted) -> Fix {
    let role = &verdict.role;
    if let Some(namesake) = role.namesake {
        return Fix::by_hand(format!(
            "The cluster cannot be given another role, and IAM cannot move one. Move whatever uses \
             {} to a role of another name, free this name, and audit again for the commands that \
             create the cluster's role.",
            code(namesake)
        ));
    }
    let Some(path) = linked_role::path_to_create(role.arn) else {
        return Fix::by_hand("No customer can create a role with this ARN. Ask AWS Support.");
    };
    if let Some(fix) = linked_role::recreate_as_it_was(cluster, role) {
        return fix;
    }
    let commands = Commands::new(cluster.account());
    let mut policies = vec![CLUSTER_POLICY];
    if verdict.is_auto_mode {
        policies.extend(AUTO_MODE_POLICIES);
    }
    if verdict.ec2_sources.iter().any(|each| each.runs_windows()) {
        policies.push(WINDOWS_POLICY);
    }
    let mut steps = vec![commands.create_role(&role.name, path, trusted)];
    for policy in policies {
        steps.push(commands.attach_policy(&role.name, policy));
    }
    Fix::new(
        "Create the role again under the same ARN, since a cluster cannot be given another. \
         Restore its other rights afterwards, such as those for a KMS key or for the security \
         groups of pods.",
        steps,
    )
}

fn allow(
    commands: Commands,
    verdict: &ClusterRole,
    permissions: &Permissions,
    refused: &[&str],
) -> Fix {
    let name = &verdict.role.name;
    let mut ungranted = refused.to_vec();
    ungranted.retain(|action| !permissions.is_granted(action));

    let mut policies = Vec::new();
    if ungranted.contains(&DESCRIBE_INSTANCES) {
        policies.push(CLUSTER_POLICY);
    }
    if ungranted.iter().any(|&action| action != DESCRIBE_INSTANCES) {
        policies.extend(AUTO_MODE_POLICIES);
    }
    let attach = Fix::new(
        format!("Attach {}.", codes(&policies)),
        policies
            .iter()
            .map(|policy| commands.attach_policy(name, policy)),
    );
    linked_role::allow(permissions, refused, name, attach)
}
