//! Fixes for nodes that have lost their role or their instance profile.

use std::collections::BTreeSet;

use crate::core::aws_auth::MASTERS_GROUP;
use crate::core::commands::Commands;
use crate::core::coverage::{ClusterView, Identity, NodeKind, NodeRole, NodeSource, ProfileFlaw};
use crate::core::finding::Fix;
use crate::core::fix;
use crate::core::fix::obstacle::Obstacle;
use crate::core::model::{
    ADMIN_POLICY, Arn, EntryType, ProfileName, RoleName, Service, is_iam_name, role_arn,
};
use crate::core::text::code;

/// Creates a node role that is gone, for these sources, and mends their instance profiles.
pub fn recreate_role(cluster: &ClusterView, role: &NodeRole, sources: &[&NodeSource]) -> Fix {
    if let Some(create) = fix::role::recreate_as_it_was(cluster, &role.name) {
        return put_to_work(cluster, create, role, sources);
    }
    let (hybrid, others): (Vec<&NodeSource>, Vec<&NodeSource>) = sources
        .iter()
        .partition(|source| source.service() == Service::Hybrid);
    let mut parts = Vec::new();
    if others.is_empty() {
        parts.push(Fix::by_hand(
            "If no hybrid nodes are left, delete the role's access entry. Otherwise create the \
             role again, then audit again for the commands that renew the entry.",
        ));
    } else {
        parts.push(recreate_with_commands(cluster, role, &others));
    }
    if !hybrid.is_empty() {
        parts.push(Fix::by_hand(fix::role::TRUST_FOR_HYBRID_NODES));
        parts.push(Fix::by_hand(fix::role::PERMISSIONS_FOR_HYBRID_NODES));
    }
    Fix::in_order(parts)
}

fn recreate_with_commands(cluster: &ClusterView, role: &NodeRole, sources: &[&NodeSource]) -> Fix {
    let commands = Commands::new(cluster.account());
    let path = Arn::role(role.arn).map_or("/", |arn| arn.path());
    let create = Fix::new(
        "Create the role again; attach its other policies afterwards.",
        fix::role::create(commands, &role.name, path, sources),
    );
    let for_cni = fix::cni::equip_new_node_role(cluster, &role.name, sources);
    put_to_work(cluster, create.followed_by(for_cni), role, sources)
}

/// `create`, and what then gives the new role to the sources' nodes and lets it in.
fn put_to_work(
    cluster: &ClusterView,
    create: Fix,
    role: &NodeRole,
    sources: &[&NodeSource],
) -> Fix {
    let commands = Commands::new(cluster.account());
    let mut steps = Vec::new();
    let flaws: Vec<ProfileFlaw> = sources
        .iter()
        .flat_map(|source| ProfileFlaw::of_source(source))
        .collect();
    let profiles: BTreeSet<&ProfileName> = flaws.iter().filter_map(|flaw| flaw.profile()).collect();
    for &profile in &profiles {
        if flaws.contains(&ProfileFlaw::Absent(profile)) {
            steps.push(commands.create_profile(profile));
        }
        steps.push(commands.add_to_profile(&role.name, profile));
    }
    let create = create.followed_by(Fix::new("", steps));
    // An access entry needs the path that the role is made under.
    let remembered = cluster.past().lost_role(&role.name);
    let arn = remembered.map_or(role.arn, |definition| &definition.arn);
    let mut parts = create_and_map(cluster, create, arn, sources);
    parts.extend(fix::instances::associate_again(cluster, sources, &profiles));
    Fix::in_order(parts)
}

/// `create`, and what lets the new role in. A row that would make it an administrator is mended
/// first, so that a step that fails never leaves nodes with those rights.
fn create_and_map(
    cluster: &ClusterView,
    create: Fix,
    arn: &str,
    sources: &[&NodeSource],
) -> Vec<Fix> {
    let Some(map) = map_new_role(cluster, arn, sources) else {
        return vec![create];
    };
    match cluster.identity(arn) {
        Identity::Row(found) if found.row.mapping.has_group(MASTERS_GROUP) => vec![map, create],
        // The old entry will not match the new role, so a row counts until the entry is renewed.
        Identity::Entry { .. } => vec![fix::node_row::demote(cluster, arn), create, map],
        _ => vec![create, map],
    }
}

/// What a new role of this ARN needs to be let in. A row goes by name and so still works, but an
/// access entry is bound to the deleted role.
fn map_new_role(cluster: &ClusterView, arn: &str, sources: &[&NodeSource]) -> Option<Fix> {
    let kind = NodeKind::of_all(sources);
    let has_nodes = sources.iter().any(|source| source.is_surely_nodes());
    match cluster.identity(arn) {
        Identity::Entry { entry, principal } if entry.kind == EntryType::Standard && has_nodes => {
            let delete = Commands::new(cluster.account()).delete_entry(cluster.id(), principal);
            let map = fix::identity::map_node_role(cluster, arn, kind);
            Some(Fix::new("Delete its old entry.", [delete]).followed_by(map))
        }
        Identity::Entry { entry, principal } => Some(fix::identity::recreate_entry(
            cluster, principal, arn, entry,
        )),
        Identity::WholeAccount | Identity::None => {
            Some(fix::identity::map_node_role(cluster, arn, kind))
        }
        // No other rule's fix mends the rows of a role that nodes are waiting for.
        Identity::Row(found) => Some(fix::node_row::settle(cluster, found)),
        Identity::Unknown => None,
    }
}

/// Mends each of these flaws of the sources, and then their running instances.
pub fn mend_profiles(
    cluster: &ClusterView,
    flaws: &[ProfileFlaw],
    own_role: Option<&RoleName>,
    sources: &[&NodeSource],
) -> Fix {
    let mut parts = Vec::new();
    let mut mended = BTreeSet::new();
    for &flaw in flaws {
        let part = mend_profile(cluster, flaw, own_role, sources);
        if !part.commands.is_empty() {
            mended.extend(flaw.profile());
        }
        parts.push(part);
    }
    if flaws.iter().any(|flaw| flaw.profile().is_some()) {
        parts.extend(fix::instances::associate_again(cluster, sources, &mended));
    }
    Fix::in_order(parts)
}

/// Puts the sources' own role in the profile or, if nothing says which role that is, one that is
/// named after the profile.
fn mend_profile(
    cluster: &ClusterView,
    flaw: ProfileFlaw,
    own_role: Option<&RoleName>,
    sources: &[&NodeSource],
) -> Fix {
    let Some(profile) = flaw.profile() else {
        return Fix::by_hand(
            "Name the node role's instance profile where these nodes are launched from, and \
             replace those that lack it.",
        );
    };
    let is_for_pods = own_role
        .and_then(|name| cluster.iam().found_role(name))
        .is_some_and(|role| cluster.is_role_for_pods(&role.arn));
    if is_for_pods {
        return Obstacle::MadeForPods.advice();
    }
    let commands = Commands::new(cluster.account());
    let namesake = RoleName::new(profile.as_str());
    // Two fixes that each create the role could not both be run.
    let is_left_to_namesake = own_role.is_none()
        && cluster.iam().lacks_role(&namesake)
        && !cluster.sources_using(&namesake).is_empty();
    if is_left_to_namesake {
        return Fix::by_hand(format!(
            "Role {} is gone too. The fix of its finding also puts it back in this profile.",
            code(&namesake)
        ));
    }
    let mut parts = Vec::new();
    if flaw == ProfileFlaw::Absent(profile) {
        parts.push(Fix::new("", [commands.create_profile(profile)]));
    }
    if own_role.is_none() {
        let Some(preparation) = prepare_for_nodes(cluster, &namesake, sources) else {
            return Fix::by_hand(
                "Put the nodes' role back in an instance profile of that name. A role that shares \
                 the name may be for something else, so check its rights first.",
            );
        };
        parts.extend(preparation);
    }
    let role = own_role.unwrap_or(&namesake);
    if let Some(existing) = cluster.iam().found_role(role) {
        parts.push(fix::cni::equip_node_role(cluster, existing, sources));
    }
    parts.push(Fix::new(
        format!("Put role {} in the profile.", code(role)),
        [commands.add_to_profile(role, profile)],
    ));
    Fix::in_order(parts)
}

/// What it takes for a role of this name to run the sources' nodes. `None` if the name cannot be
/// used: it is invalid, or it may belong to a role that was made for something else.
fn prepare_for_nodes(
    cluster: &ClusterView,
    name: &RoleName,
    sources: &[&NodeSource],
) -> Option<Vec<Fix>> {
    let mut parts = Vec::new();
    match cluster.iam().found_role(name) {
        Some(role) if role.is_made_for(Service::Ec2) => match cluster.identity(&role.arn) {
            Identity::WholeAccount | Identity::None => {
                let kind = NodeKind::of_all(sources);
                parts.push(fix::identity::map_node_role(cluster, &role.arn, kind));
            }
            identity if identity.suits_ec2() == Some(false) || is_administrator(identity) => {
                return None;
            }
            Identity::Entry { .. } | Identity::Row(_) | Identity::Unknown => {}
        },
        None if is_iam_name(name) && cluster.iam().lacks_role(name) => {
            let account = cluster.account();
            let create = Fix::new(
                "If the nodes' own role still exists, use that; otherwise create one.",
                fix::role::create(Commands::new(account), name, "/", sources),
            );
            let create = create.followed_by(fix::cni::equip_new_node_role(cluster, name, sources));
            let arn = role_arn(account.partition, account.number, name);
            parts.extend(create_and_map(cluster, create, &arn, sources));
        }
        _ => return None,
    }
    Some(parts)
}

fn is_administrator(identity: Identity) -> bool {
    match identity {
        Identity::Entry { entry, .. } => entry.cluster_policy(ADMIN_POLICY).is_some(),
        Identity::Row(found) => found.row.mapping.has_group(MASTERS_GROUP),
        Identity::WholeAccount | Identity::None | Identity::Unknown => false,
    }
}
