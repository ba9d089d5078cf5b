//! Reads the profiles, roles and policies that are wanted and that the snapshot still lacks.
//!
//! After a bulk listing that is little. Without one it is everything.

use std::collections::BTreeSet;

use super::{Reader, WantedRoles};
use crate::core::concurrent::each;
use crate::core::model::{
    Account, Blocker, Chain, Iam, InstanceProfile, ProfileName, Read, Region, Role, RoleName,
    Stack, is_iam_name, permission_set,
};
use crate::io::aws::deadline;

const AT_ONCE: usize = 6;
/// The rest of the time is for the profiles that nodes use.
const SHARE_FOR_KARPENTER: f64 = 0.5;

/// Reads Karpenter's profiles, those that groups, instances and node classes use, and those in
/// `more`.
pub async fn read_profiles(
    reader: &Reader<'_>,
    account: &mut Account,
    more: &BTreeSet<ProfileName>,
) {
    let Account { iam, regions, .. } = account;
    let has_eks_cluster = regions.iter().flat_map(Region::clusters).next().is_some();
    if has_eks_cluster {
        match deadline::share(SHARE_FOR_KARPENTER, reader.karpenter_profiles()).await {
            Ok(profiles) => add_profiles(iam, profiles),
            Err(failure) => iam.karpenter_failure = Some(failure),
        }
    }

    let in_use = regions.iter().flat_map(Region::profiles);
    read_missing_profiles(reader, iam, in_use.chain(more).collect()).await;

    let chains = regions.iter().flat_map(Region::chains);
    let of_classes = chains.flat_map(Chain::profiles_of_node_classes);
    read_missing_profiles(reader, iam, of_classes.collect()).await;
}

/// Reads the profiles on which a stack has failed.
pub async fn read_blocking_profiles(reader: &Reader<'_>, account: &mut Account) {
    let Account { iam, regions, .. } = account;
    let blocking = regions
        .iter()
        .flat_map(Region::stacks)
        .flat_map(Stack::blockers)
        .filter_map(Blocker::profile);
    read_missing_profiles(reader, iam, blocking.collect()).await;
}

/// The bulk listing has only profiles that hold a role, so one that it lacks may still exist.
async fn read_missing_profiles(
    reader: &Reader<'_>,
    iam: &mut Iam,
    mut missing: BTreeSet<&ProfileName>,
) {
    missing.retain(|name| iam.profile(name).is_none());
    let results = each(missing, AT_ONCE, async |name| {
        (name, reader.profile(name).await)
    })
    .await;
    for (name, result) in results {
        let profile = result.map(|(profile, _cluster)| profile);
        iam.set_profile(name, Read::from(profile));
    }
}

/// Reads the wanted roles, and then the grants and the profiles of those that need them.
pub async fn read_roles(reader: &Reader<'_>, iam: &mut Iam, wanted: &WantedRoles) {
    let results = each(missing_roles(iam, wanted), AT_ONCE, async |name| {
        (name, reader.role(name).await)
    })
    .await;
    for (name, result) in results {
        iam.set_role(name, Read::from(result));
    }
    read_grants(reader, iam, &wanted.with_policies).await;
    // A complete bulk listing has every profile that holds a role.
    if !iam.complete {
        read_profiles_holding(reader, iam, &wanted.with_profiles).await;
    }
}

/// The wanted roles that must be asked for by name, each of them once.
fn missing_roles<'a>(iam: &Iam, wanted: &'a WantedRoles) -> Vec<&'a RoleName> {
    // A node role that the bulk listing lacks may have been made since, so IAM is asked again.
    let node_roles = wanted
        .with_policies
        .iter()
        .filter(|name| iam.found_role(name).is_none());
    // For any other role, a complete listing is proof enough that it is absent.
    let other_roles = wanted
        .role_only
        .iter()
        .chain(&wanted.with_profiles)
        .filter(|name| iam.role(name).is_none());

    let mut seen = BTreeSet::new();
    let mut missing = Vec::new();
    for name in node_roles.chain(other_roles) {
        if is_iam_name(name) && seen.insert(name) {
            missing.push(name);
        }
    }
    missing
}

async fn read_grants(reader: &Reader<'_>, iam: &mut Iam, roles: &BTreeSet<RoleName>) {
    let without_grants = roles.iter().filter(|name| {
        iam.found_role(name)
            .is_some_and(|role| role.grants.is_none())
    });
    let results = each(without_grants, AT_ONCE, async |name| {
        (name, reader.grants(name).await)
    })
    .await;
    for (name, result) in results {
        let grants = Read::from(result);
        if grants.is_absent() {
            // The role has been deleted since it was read.
            iam.set_role(name, Read::Absent);
        } else if let Some(role) = iam.role_mut(name) {
            role.grants = Some(grants);
        }
    }
}

async fn read_profiles_holding(reader: &Reader<'_>, iam: &mut Iam, roles: &BTreeSet<RoleName>) {
    for name in roles {
        let Some(role) = iam.role_mut(name) else {
            continue;
        };
        match reader.profiles_holding(name).await {
            Ok(profiles) => add_profiles(iam, profiles),
            Err(failure) => role.profiles_failure = Some(failure),
        }
    }
}

/// Reads the managed policies of the roles that are wanted with them, and those in `more`.
pub async fn read_policies(
    reader: &Reader<'_>,
    iam: &mut Iam,
    wanted: &WantedRoles,
    more: &BTreeSet<String>,
) {
    let missing: BTreeSet<&String> = wanted
        .with_policies
        .iter()
        .filter_map(|name| iam.found_role(name))
        .flat_map(Role::policy_arns)
        .chain(more)
        .filter(|arn| !iam.policies.contains_key(*arn))
        .collect();
    let policies = each(missing, AT_ONCE, async |arn| {
        (arn.clone(), Read::from(reader.managed_policy(arn).await))
    })
    .await;
    iam.policies.extend(policies);
}

/// If a wanted role of IAM Identity Center is gone, lists the others, since one may have replaced
/// it. No verdict rests on this, so a failure is not kept.
pub async fn read_successors(reader: &Reader<'_>, iam: &mut Iam, wanted: &WantedRoles) {
    let is_needed = wanted
        .role_only
        .iter()
        .any(|name| permission_set(name).is_some() && iam.lacks_role(name));
    if !is_needed || iam.has_all_of_identity_center() {
        return;
    }
    let Ok(roles) = reader.identity_center_roles().await else {
        return;
    };
    iam.identity_center_is_listed = true;
    for role in roles {
        if iam.role(&role.name).is_none() {
            iam.set_role(&role.name.clone(), Read::Found(role));
        }
    }
}

fn add_profiles(iam: &mut Iam, profiles: Vec<InstanceProfile>) {
    for profile in profiles {
        iam.set_profile(&profile.name.clone(), Read::Found(profile));
    }
}
