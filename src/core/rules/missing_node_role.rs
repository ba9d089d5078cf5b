use std::collections::{BTreeMap, BTreeSet};

use super::{Check, Input, Rule, wording};
use crate::core::coverage::{
    Binding, ClusterView, Identity, Need, NodeRole, Source, count_instances,
};
use crate::core::fix::role;
use crate::core::model::{EntryType, Finding, Fix, Service, Severity, is_iam_name};
use crate::core::text::{code, list};

pub const RULE: Rule = Rule {
    id: "missing-node-role",
    severity: "critical",
    detects: "A node source's role or instance profile does not exist, its profile holds no role, or it has no profile.",
    breaks: "No node can start. Running nodes look healthy until their credentials lapse, which can take hours.",
    example: "Deleting an old node group's stack takes the role that the new group also uses.",
    repair: "Create the role again under its old name, put it in the instance profile, and create its access entry again.",
    blind_spots: "What else the deleted role could do: the fix restores only what nodes need to join and pull images.",
    reads: &[Input::Role, Input::Instances],
    settles: true,
    check: Check::Cluster(check),
};

const EFFECT: &str = "cannot start nodes, and running ones drop out when their credentials lapse";

fn check(cluster: &ClusterView) -> Vec<Finding> {
    let roles = cluster.all_node_roles();
    let mut findings: Vec<Finding> = roles
        .iter()
        .filter(|role| cluster.lacks(role.arn))
        .map(|role| no_role(cluster, role))
        .collect();
    // The subject is the source's role where it has one, so the finding stays the same if that role goes too.
    let mut by_subject = BTreeMap::<&str, (Vec<Binding>, Vec<&Source>)>::new();
    for source in cluster
        .sources
        .iter()
        .filter(|source| !matches!(source.binding, Binding::Role(arn) if cluster.lacks(arn)))
    {
        for binding in bindings(source) {
            let subject = match binding {
                Binding::AbsentProfile(profile) | Binding::EmptyProfile(profile) => profile,
                // Other distributions can run nodes with no instance profile.
                Binding::NoProfile if cluster.eks().is_some() => source.name,
                _ => continue,
            };
            let (faults, sources) = by_subject
                .entry(source.binding.role().unwrap_or(subject))
                .or_default();
            faults.extend((!faults.contains(&binding)).then_some(binding));
            sources.push(source);
        }
    }
    findings.extend(
        by_subject
            .iter()
            .map(|(subject, (faults, sources))| no_profile(cluster, subject, faults, sources)),
    );
    findings
}

/// What the source launches with, and what its instances run under.
fn bindings<'a>(source: &Source<'a>) -> Vec<Binding<'a>> {
    std::iter::once(source.binding)
        .chain(source.members.iter().map(|member| member.binding))
        .collect()
}

fn no_role(cluster: &ClusterView, missing: &NodeRole) -> Finding {
    let summary = format!(
        "Role {} does not exist, so {} {EFFECT}.",
        code(missing.name),
        wording::sources(&missing.sources)
    );
    let path = missing
        .arn
        .split_once(":role")
        .and_then(|(_, rest)| rest.strip_suffix(missing.name))
        .unwrap_or("/");
    let mut commands = role::create(
        &cluster.account.partition,
        missing.name,
        path,
        &missing.sources,
    );
    let all = missing.sources.iter().flat_map(|source| bindings(source));
    let profiles = all.filter_map(|binding| match binding {
        Binding::AbsentProfile(profile) => Some((profile, true)),
        Binding::EmptyProfile(profile) => Some((profile, false)),
        _ => None,
    });
    for (profile, absent) in profiles.collect::<BTreeSet<_>>() {
        commands.extend(absent.then(|| role::create_profile(profile)));
        commands.push(role::add_to_profile(missing.name, profile));
    }
    let fix = Fix::new(
        "Create the role again; attach its other policies, such as the CNI's, afterwards.",
        commands,
    );
    Finding::on_role(Severity::Critical, missing.name, summary)
        .affecting(&missing.sources)
        .evidence([format!("IAM has no role {}", code(missing.arn))])
        .fix(fix.then(identity_for_new(cluster, missing.arn, &missing.sources)))
}

fn identity_for_new(cluster: &ClusterView, arn: &str, sources: &[&Source]) -> Fix {
    match cluster.identity(arn) {
        Identity::Entry(entry, principal)
            if entry.kind == EntryType::Standard
                && sources.iter().any(|source| source.is_surely_nodes()) =>
        {
            Fix::new("Delete its old entry.", [cluster.delete_entry(principal)])
                .then(cluster.map_node_role(arn, Need::of_all(sources)))
        }
        Identity::Entry(entry, principal) => cluster.recreate_entry(principal, arn, entry),
        Identity::None => cluster.map_node_role(arn, Need::of_all(sources)),
        _ => Fix::default(),
    }
}

fn no_profile(
    cluster: &ClusterView,
    subject: &str,
    faults: &[Binding],
    sources: &[&Source],
) -> Finding {
    let (mut states, mut fix) = (Vec::new(), Fix::default());
    for &fault in faults {
        let (state, remedy) = match fault {
            Binding::AbsentProfile(name) => (
                format!("instance profile {} does not exist", code(name)),
                refill(cluster, name, true, sources),
            ),
            Binding::EmptyProfile(name) => (
                format!("instance profile {} holds no role", code(name)),
                refill(cluster, name, false, sources),
            ),
            _ => (
                "nodes have no instance profile".to_owned(),
                Fix::by_hand(
                    "Name the node role's instance profile where these nodes are launched from, and replace those that lack it.",
                ),
            ),
        };
        states.push(state);
        fix = fix.then(remedy);
    }
    let summary = format!(
        "Nodes of {} have no role, and drop out when their credentials lapse: {}.",
        wording::sources(sources),
        list(states.clone())
    );
    let role = sources
        .iter()
        .find_map(|source| source.binding.role())
        .map(str::to_owned);
    let mut finding = Finding {
        role,
        ..Finding::new(Severity::Critical, &subject.to_ascii_lowercase(), summary)
    }
    .affecting(sources);
    for affected in &mut finding.affected {
        // A group that launches with a sound profile loses only the instances that have another.
        if let Some(source) = sources
            .iter()
            .find(|source| source.name == affected.name && !faults.contains(&source.binding))
        {
            affected.nodes = count_instances(
                source
                    .members
                    .iter()
                    .filter(|member| faults.contains(&member.binding)),
            );
        }
    }
    finding.evidence(states).fix(fix)
}

/// Puts the group's own role in the profile or, if nothing says which that is, a role named after the profile.
fn refill(cluster: &ClusterView, profile: &str, absent: bool, sources: &[&Source]) -> Fix {
    let account = cluster.account;
    let mut fix = Fix::new("", absent.then(|| role::create_profile(profile)));
    let known = sources.iter().find_map(|source| source.binding.role());
    let name = known.unwrap_or(profile);
    if known.is_none()
        && !account
            .iam
            .found_role(name)
            .is_some_and(|role| role.trust.as_trust().names(Service::Ec2))
    {
        if !is_iam_name(name) || !account.iam.lacks_role(name) {
            return Fix::by_hand("Put the nodes' role back in an instance profile of that name.");
        }
        let create = role::create(&account.partition, name, "/", sources);
        fix = fix.then(Fix::new(
            "If the nodes' own role still exists, use that; otherwise create one.",
            create,
        ));
        fix = fix.then(identity_for_new(cluster, &account.role_arn(name), sources));
    } else if let Some(role) = account
        .iam
        .found_role(name)
        .filter(|role| known.is_none() && matches!(cluster.identity(&role.arn), Identity::None))
    {
        fix = fix.then(cluster.map_node_role(&role.arn, Need::of_all(sources)));
    }
    fix.then(Fix::new(
        format!("Put role {} in the profile.", code(name)),
        [role::add_to_profile(name, profile)],
    ))
}
