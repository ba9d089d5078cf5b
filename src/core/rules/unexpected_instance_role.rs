use std::collections::BTreeMap;

use super::{Check, Input, Rule, wording};
use crate::core::coverage::{
    Binding, ClusterView, Member, Source, count_instances, is_eks_generated,
};
use crate::core::fix::role;
use crate::core::model::{Finding, Fix, Severity, bare_name};
use crate::core::text::{code, codes};

pub const RULE: Rule = Rule {
    id: "unexpected-instance-role",
    severity: "high",
    detects: "An instance of a group runs under another role than the group's, and that role has no node identity.",
    breaks: "That node drops out of the cluster while its group looks healthy.",
    example: "Systems Manager Quick Setup replaces the instance profile of a running node.",
    repair: "Put the group's instance profile back, and stop whatever replaced it. Do not map the stray role.",
    blind_spots: "Who replaced the profile: EC2's events are not subscribed to, so the sweep finds this.",
    reads: &[Input::Identity, Input::Instances],
    settles: true,
    check: Check::Cluster(check),
};

const MOST_COMMANDS: usize = 20;

fn check(cluster: &ClusterView) -> Vec<Finding> {
    let mut by_role = BTreeMap::<&str, Vec<(&Source, &Member)>>::new();
    let groups: Vec<&Source> = cluster
        .sources
        .iter()
        .filter(|source| source.is_group())
        .collect();
    // A group with overrides is several sources, which share their members.
    for group in groups.chunk_by(|a, b| (a.kind, a.name) == (b.kind, b.name)) {
        let is_known = group
            .iter()
            .all(|source| !matches!(source.binding, Binding::Unknown(_)));
        let with_role = group
            .iter()
            .filter(|source| is_known && source.binding.role().is_some());
        let Some(first) = with_role.rev().max_by_key(|source| source.members.len()) else {
            continue;
        };
        for member in first
            .members
            .iter()
            .filter(|member| !member.instances.is_empty())
        {
            if let Binding::Role(arn) = member.binding
                && !group.iter().any(|source| source.uses(bare_name(arn)))
                && cluster.identity(arn).suits_ec2() == Some(false)
            {
                by_role
                    .entry(bare_name(arn))
                    .or_default()
                    .push((first, member));
            }
        }
    }
    by_role
        .iter()
        .map(|(role, strays)| finding(cluster, role, strays))
        .collect()
}

fn finding(cluster: &ClusterView, stray: &str, strays: &[(&Source, &Member)]) -> Finding {
    let sources: Vec<&Source> = strays.iter().map(|&(source, _)| source).collect();
    let commands = strays
        .iter()
        .filter_map(|(source, member)| Some((own_profile(cluster, source)?, member)))
        .flat_map(|(profile, member)| {
            member.instances.iter().map(move |instance| {
                role::replace_profile(&cluster.region.name, &instance.id, profile)
            })
        });
    let evidence = strays.iter().map(|(source, member)| {
        let (ids, own) = (
            codes(member.instances.iter().map(|instance| &instance.id)),
            source.binding.role().unwrap_or_default(),
        );
        format!(
            "{ids}: instance profile {}, where the group's role is {}",
            code(member.profile.unwrap_or_default()),
            code(own)
        )
    });
    let summary = format!(
        "Instances of {} run under role {}, which is no node, so they drop out.",
        wording::sources(&sources),
        code(stray)
    );
    let advice =
        "Put the group's instance profile back, or terminate the instances. Do not map this role.";
    let mut finding = Finding::on_role(Severity::High, stray, summary)
        .listing(&sources)
        .evidence(evidence);
    for affected in &mut finding.affected {
        let own = strays
            .iter()
            .filter(|(source, _)| source.name == affected.name);
        affected.nodes = count_instances(own.map(|&(_, member)| member));
    }
    finding.fix(Fix::new(advice, commands.take(MOST_COMMANDS)))
}

fn own_profile<'a>(cluster: &ClusterView<'a>, source: &Source<'a>) -> Option<&'a str> {
    let role = source.binding.role()?;
    let of_siblings = source
        .members
        .iter()
        .find(|member| member.binding.role() == Some(role))
        .and_then(|member| member.profile);
    let holding = cluster
        .account
        .iam
        .profiles_holding(role)
        .map(|profile| profile.name.as_str());
    source
        .profile
        .or(of_siblings)
        .or(holding.max_by_key(|name| is_eks_generated(name)))
}
