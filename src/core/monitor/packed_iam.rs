//! Fits an account's IAM into a queue message, so that a sweep reads it once for all regions.

use std::collections::BTreeSet;

use crate::core::model::{Iam, Read, Role};
use crate::core::packed;

/// Leaves room for the rest of an SQS message of 256 KiB.
const MOST_BYTES: usize = 200_000;

/// Packs as much as fits: everything, or else everything with partial policies, or else only the
/// roles that could run nodes. A region's look reads by name whatever is left out.
pub fn pack(iam: &Iam) -> Option<String> {
    if !iam.complete {
        return None;
    }
    if let Some(packed) = pack_if_it_fits(iam) {
        return Some(packed);
    }
    let mut part = iam.clone();
    part.make_policies_partial();
    if let Some(packed) = pack_if_it_fits(&part) {
        return Some(packed);
    }
    keep_possible_node_roles(&mut part);
    pack_if_it_fits(&part)
}

pub fn unpack(text: &str) -> Option<Iam> {
    packed::unpack(text)
}

fn pack_if_it_fits(iam: &Iam) -> Option<String> {
    packed::pack(iam).filter(|text| text.len() <= MOST_BYTES)
}

/// A sweep reads the grants of just those roles that could run nodes.
fn keep_possible_node_roles(iam: &mut Iam) {
    iam.complete = false;
    iam.roles
        .retain(|_, role| matches!(role, Read::Found(role) if role.grants.is_some()));
    let attached: BTreeSet<&String> = iam
        .roles
        .values()
        .filter_map(Read::found)
        .flat_map(Role::policy_arns)
        .collect();
    iam.policies.retain(|arn, _| attached.contains(arn));
}
