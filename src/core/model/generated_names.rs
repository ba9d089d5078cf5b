//! What can be told from the names that tools give to roles and instance profiles.

use super::{ProfileName, RoleName};
use crate::core::text::digest;

/// How the names of [`stand_in_for`] begin.
pub const STAND_IN_PREFIX: &str = "unnamed-";
const STAND_IN_DIGITS: usize = 16;
pub const STAND_IN_LENGTH: usize = STAND_IN_PREFIX.len() + STAND_IN_DIGITS;

/// What both of Cluster API's templates for a node group's role name hold.
const CLUSTER_API_MARK: &str = "nodegroup-iam-service-role";

/// Parts of a name, in lower case, that tools use only for Kubernetes nodes.
const NODE_MARKS: [&str; 9] = [
    "nodegroup",
    "nodepool",
    "noderole",
    "nodeinstance",
    "nodeiamrole",
    "workernode",
    "podexecution",
    "iamroleworker",
    "workeriamrole",
];

/// The name that Cluster API's other template gives the same node group's role.
///
/// The old template made `-nodegroup-iam-service-role_POOL`, with the pool's dots turned into
/// underscores. The new one makes `POOL_nodegroup-iam-service-role`.
pub fn cluster_api_twin(role: &RoleName) -> Option<RoleName> {
    if let Some(pool) = role.strip_prefix(&format!("-{CLUSTER_API_MARK}_")) {
        return Some(RoleName::new(format!("{pool}_{CLUSTER_API_MARK}")));
    }
    let pool = role
        .strip_suffix(&format!("_{CLUSTER_API_MARK}"))?
        .replace('.', "_");
    Some(RoleName::new(format!("-{CLUSTER_API_MARK}_{pool}")))
}

/// Whether a name, a logical id or an export is of the kind that tools give to things for nodes.
pub fn sounds_like_nodes(label: &str) -> bool {
    let label = label.to_ascii_lowercase();
    let has_mark = NODE_MARKS.iter().any(|mark| label.contains(mark));
    let has_word = label
        .split(|character: char| !character.is_ascii_alphabetic())
        .any(|word| word == "node" || word == "nodes");
    // "Worker" alone could be a queue's.
    let is_kubernetes_worker = label.contains("worker")
        && ["eks", "k8s", "kube"]
            .iter()
            .any(|mark| label.contains(mark));
    has_mark || has_word || is_kubernetes_worker
}

/// Whether the name starts as those do that EKS gives to managed node groups' profiles.
pub fn has_eks_prefix(profile: &ProfileName) -> bool {
    profile.starts_with("eks-")
}

/// Whether the name is surely one that EKS made: `eks-` at the start, and a UUID at the end.
pub fn is_eks_generated(profile: &ProfileName) -> bool {
    const UUID_PART_LENGTHS: [usize; 5] = [8, 4, 4, 4, 12];
    let mut parts_from_end = profile.rsplit('-');
    let ends_in_uuid = UUID_PART_LENGTHS.into_iter().rev().all(|length| {
        parts_from_end
            .next()
            .is_some_and(|part| is_hex_of_length(part, length))
    });
    has_eks_prefix(profile) && ends_in_uuid
}

/// In a what-if, a valid name for a resource that gets its real name only when it is created.
///
/// `label` is the resource's address or logical id, which would not do inside an ARN.
pub fn stand_in_for(label: &str) -> String {
    format!("{STAND_IN_PREFIX}{}", digest(&[label]))
}

pub fn is_stand_in(name: &str) -> bool {
    name.strip_prefix(STAND_IN_PREFIX)
        .is_some_and(|digits| is_hex_of_length(digits, STAND_IN_DIGITS))
}

fn is_hex_of_length(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
