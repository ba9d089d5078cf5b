//! The parts that the fixes of the cluster's role and of the CNI's have in common.

use crate::core::commands::{Commands, Trusted};
use crate::core::coverage::{ClusterView, LinkedRole};
use crate::core::finding::Fix;
use crate::core::model::{ASSUME_ROLE, Arn, Permissions, Service};
use crate::core::text::code;

/// IAM takes no longer path.
const LONGEST_PATH: usize = 512;
/// Only AWS makes roles under these.
const RESERVED_PATHS: [&str; 2] = ["/aws-service-role/", "/aws-reserved/"];

/// The path under which to create the role with this ARN. `None` if no customer can create it.
pub fn path_to_create(arn: &str) -> Option<&str> {
    let path = Arn::role(arn)?.path();
    let is_accepted = path.len() <= LONGEST_PATH
        && path != "//"
        && path.bytes().all(|byte| byte.is_ascii_graphic())
        && !RESERVED_PATHS.iter().any(|start| path.starts_with(start));
    is_accepted.then_some(path)
}

/// Makes the role again, if the monitor remembers one that had this very ARN.
pub fn recreate_as_it_was(cluster: &ClusterView, role: &LinkedRole) -> Option<Fix> {
    let remembered = cluster.past().lost_role(&role.name)?;
    if !remembered.arn.eq_ignore_ascii_case(role.arn) {
        return None;
    }
    super::role::recreate_as_it_was(cluster, &role.name)
}

/// Lets the service take the STS actions that the role's trust policy refuses it.
pub fn trust_service(
    commands: Commands,
    role: &LinkedRole,
    service: Service,
    refused: &[&str],
    trusted: Trusted,
) -> Fix {
    let is_denied = role.definition.is_some_and(|definition| {
        refused
            .iter()
            .any(|action| definition.trust.denies_service(service, action))
    });
    if is_denied {
        return remove_deny_from_trust();
    }
    let summary = if refused.contains(&ASSUME_ROLE) {
        "Add the service to the trust policy; its other statements stay."
    } else {
        "Let the service tag its sessions; the trust policy's other statements stay."
    };
    Fix::new(summary, [commands.add_trust(&role.name, trusted)])
}

pub fn remove_deny_from_trust() -> Fix {
    Fix::by_hand("Remove the Deny statement from the trust policy.")
}

/// `grant` if no policy grants one of the refused actions, and then what no grant can override.
pub fn allow(permissions: &Permissions, refused: &[&str], role: &str, grant: Fix) -> Fix {
    let mut parts = Vec::new();
    if refused.iter().any(|action| !permissions.is_granted(action)) {
        parts.push(grant);
    }
    let barriers = permissions.barriers_to(refused);
    if !barriers.is_empty() {
        parts.push(Fix::by_hand(format!(
            "Change the policy that stands in the way of role {}, since no other can override it: \
             {}.",
            code(role),
            barriers.join("; ")
        )));
    }
    Fix::in_order(parts)
}
