//! Nodes whose role, instance profile or launch template is gone.

use std::collections::BTreeMap;

use super::rule::must_now_create_the_role;
use super::{Behaviour, Check, Explanation, Fault, Rule, wording};
use crate::core::coverage::{
    Binding, ClusterView, NodeRole, NodeSource, ProfileFlaw, count_instances,
};
use crate::core::finding::{Finding, Fix, RuleId, Severity, SourceKind, Subject, SubjectKind};
use crate::core::fix::lost_role::{mend_profiles, recreate_role};
use crate::core::model::RoleName;
use crate::core::text::{code, list};

pub static RULE: Rule = Rule {
    id: RuleId::new("missing-node-role"),
    explanation: Explanation {
        severity: "critical",
        detects: "A node source's role or instance profile does not exist, its profile holds no \
                  role, or it has no profile. Or a group's launch template, the version in force \
                  or its launch configuration does not exist.",
        breaks: "No node can start. Running nodes look healthy until their credentials lapse, \
                 which can take hours.",
        example: "Deleting an old node group's stack takes the role that the new group also uses.",
        repair: "Create the role again under its old name, put it in the instance profile, and \
                 create its access entry again. Running instances get it only once their profile \
                 is associated again. Give a group whose template is gone a new one.",
        blind_spots: "Outside the monitor, which remembers the role, what else it could do: the \
                      fix then restores only what nodes need to join, pull images and run the \
                      VPC CNI. A managed node group with nodes \
                      shows a lost template only once EKS reports `Ec2LaunchTemplateNotFound`.",
    },
    check: Check::Cluster(check),
    behaviour: Behaviour {
        breaks_a_link: true,
        outlives_eks: true,
        keeps_nodes_out: true,
        loses_the_role: true,
        // A role that does not exist gets this finding and no other.
        supersedes: Finding::shares_nodes_with,
        has_better_fix: must_now_create_the_role,
        ..Behaviour::USUAL
    },
};

/// The sources that cannot reach a role for one subject, and why.
#[derive(Default)]
struct CutOff<'v, 'a> {
    flaws: Vec<ProfileFlaw<'a>>,
    sources: Vec<&'v NodeSource<'a>>,
}

impl CutOff<'_, '_> {
    fn includes(&self, binding: Binding) -> bool {
        ProfileFlaw::of(binding).is_some_and(|flaw| self.flaws.contains(&flaw))
    }

    /// A group that launches with a sound profile loses only the instances that have another. This
    /// counts them for each such group, by its name.
    fn partial_losses(&self) -> BTreeMap<&str, Option<u32>> {
        let mut losses = BTreeMap::new();
        for source in &self.sources {
            if !self.includes(source.binding) {
                let sets = source.instance_sets().iter();
                let lost = count_instances(sets.filter(|set| self.includes(set.binding)));
                losses.entry(source.name).or_insert(lost);
            }
        }
        losses
    }
}

fn check(cluster: &ClusterView) -> Vec<Fault> {
    let cut_offs = find_cut_off_sources(cluster);
    let mut faults = Vec::new();
    for role in cluster.all_node_roles() {
        if cluster.lacks_role(role.arn) {
            let namesake = (Subject::iam_name(&role.name), SubjectKind::InstanceProfile);
            faults.push(role_is_gone(cluster, &role, cut_offs.get(&namesake)));
        }
    }
    for ((subject, kind), cut_off) in cut_offs {
        let fault = cluster.only_to_describe(|| profile_is_broken(cluster, subject, &cut_off));
        faults.push(fault.with_subject_kind(kind));
    }
    let without_template: Vec<&NodeSource> = cluster
        .sources()
        .iter()
        .filter(|source| source.lacks_template)
        .collect();
    // A group with several instance profiles is several sources.
    faults.extend(
        without_template
            .chunk_by(|a, b| a.is_same_as(b))
            .filter_map(template_is_gone),
    );
    faults
}

/// The subject is the group, because its role shows only for as long as it has instances.
fn template_is_gone(sources: &[&NodeSource]) -> Option<Fault> {
    let group = sources.first()?;
    let summary = format!(
        "The launch template of {} is gone, so it cannot start or replace nodes.",
        wording::source(group)
    );
    let mut evidence = vec![
        "it names a launch template, template version or launch configuration that does not exist"
            .to_owned(),
    ];
    for set in group.instance_sets() {
        if let Some(profile) = set.profile {
            evidence.push(format!("its nodes have instance profile {}", code(profile)));
        }
    }
    let fix = Fix::by_hand(if group.kind == SourceKind::ManagedNodeGroup {
        "A node group cannot be given another template. Create a new group, and move the pods \
         there before you delete this one."
    } else {
        "Point the group at a launch template version that exists and names the nodes' instance \
         profile. Do not terminate its instances until then."
    });
    let subject = Subject::ignoring_case(group.name);
    let fault = Fault::new(Severity::Critical, subject, summary, evidence, fix);
    Some(
        fault
            .with_subject_kind(SubjectKind::LaunchTemplate)
            .affecting(sources),
    )
}

/// `namesake` is what a broken instance profile with the role's name cuts off.
fn role_is_gone(cluster: &ClusterView, role: &NodeRole, namesake: Option<&CutOff>) -> Fault {
    let summary = format!(
        "Role {} does not exist, so {} cannot start nodes, and running ones drop out when their \
         credentials lapse.",
        code(&role.name),
        wording::sources(&role.sources)
    );
    let evidence = vec![format!("IAM has no role {}", code(role.arn))];
    let mut served = role.sources.clone();
    served.extend(namesake.iter().flat_map(|cut_off| &cut_off.sources));
    let fix = cluster.only_to_describe(|| {
        served.extend(pools_left_without(cluster, role));
        recreate_role(cluster, role, &served)
    });
    Fault::on_role(Severity::Critical, &role.name, summary, evidence, fix).affecting(&role.sources)
}

/// The running pools whose class names the role. Deleting it has emptied their instance profile.
fn pools_left_without<'v, 'a>(
    cluster: &'v ClusterView<'a>,
    role: &NodeRole,
) -> Vec<&'v NodeSource<'a>> {
    let mut pools: Vec<&NodeSource> = cluster.sources().iter().collect();
    pools.retain(|pool| {
        ProfileFlaw::of(pool.binding).is_some()
            && cluster
                .role_by_class_of(pool)
                .is_some_and(|arn| role.name.is_in_arn(arn))
    });
    pools
}

fn find_cut_off_sources<'v, 'a>(
    cluster: &'v ClusterView<'a>,
) -> BTreeMap<(Subject, SubjectKind), CutOff<'v, 'a>> {
    let mut by_subject = BTreeMap::<_, CutOff>::new();
    for source in cluster.sources() {
        let flaws = ProfileFlaw::of_source(source);
        // The fix for a role that is gone mends its profiles too.
        if matches!(source.binding, Binding::Role(arn) if cluster.lacks_role(arn)) {
            continue;
        }
        for flaw in flaws {
            // Other distributions of Kubernetes can run nodes with no instance profile.
            if flaw == ProfileFlaw::NotNamed && !cluster.is_eks() {
                continue;
            }
            let cut_off = by_subject.entry(subject_of(source, flaw)).or_default();
            if !cut_off.flaws.contains(&flaw) {
                cut_off.flaws.push(flaw);
            }
            cut_off.sources.push(source);
        }
    }
    by_subject
}

/// The source's role where it has one, so that the finding keeps its id if that role goes too.
fn subject_of(source: &NodeSource, flaw: ProfileFlaw) -> (Subject, SubjectKind) {
    match (source.role(), flaw.profile()) {
        (Some(role), _) => (Subject::iam_name(&role), SubjectKind::Usual),
        (None, Some(profile)) => (Subject::iam_name(profile), SubjectKind::InstanceProfile),
        (None, None) => (Subject::ignoring_case(source.name), SubjectKind::Source),
    }
}

fn profile_is_broken(cluster: &ClusterView, subject: Subject, cut_off: &CutOff) -> Fault {
    let CutOff { flaws, sources } = cut_off;
    let own_role = sources.iter().find_map(|source| source.role());
    let mut evidence: Vec<String> = flaws.iter().map(|flaw| flaw.describe()).collect();
    let mut lost_role = lost_role_of_class(cluster, sources);
    if let Some(role) = &lost_role {
        let name = code(&role.name);
        evidence.push(format!("role {name} of their node class does not exist"));
    } else if let Some(arn) = remembered_role(cluster, cut_off)
        && own_role.is_none()
        && cluster.lacks_role(arn)
    {
        let role = cluster.node_role_without_sources(arn);
        evidence.push(format!("role {}, which it held, is gone", code(&role.name)));
        lost_role = Some(role);
    }
    let effect = if sources.iter().all(|source| source.node_class.is_some()) {
        "would have no role, and so cannot start"
    } else {
        "have no role, and drop out when their credentials lapse"
    };
    let summary = format!(
        "Nodes of {} {effect}: {}.",
        wording::sources(sources),
        list(evidence.clone())
    );
    let fix = match &lost_role {
        Some(role) => recreate_role(cluster, role, sources),
        None => mend_cut_off(cluster, cut_off, own_role.as_ref()),
    };
    let partial_losses = cut_off.partial_losses();

    Fault::new(Severity::Critical, subject, summary, evidence, fix)
        .with_role(own_role.or(lost_role.map(|role| role.name)))
        .affecting(sources)
        .counting_nodes(
            |affected| match partial_losses.get(affected.name.as_str()) {
                Some(&lost) => lost,
                None => affected.nodes,
            },
        )
}

/// The deleted role that the class of these pools names, unless it has a finding of its own.
fn lost_role_of_class<'v, 'a>(
    cluster: &'v ClusterView<'a>,
    pools: &[&NodeSource],
) -> Option<NodeRole<'v, 'a>> {
    let arn = pools
        .iter()
        .find_map(|pool| cluster.role_by_class_of(pool))?;
    let is_lost = cluster.lacks_role(arn) && cluster.sources_using_arn(arn).is_empty();
    is_lost.then(|| cluster.node_role_without_sources(arn))
}

/// The ARN of the role that the monitor last saw in the broken instance profile.
fn remembered_role<'a>(cluster: &ClusterView<'a>, cut_off: &CutOff) -> Option<&'a str> {
    let profile = cut_off.flaws.iter().find_map(|flaw| flaw.profile())?;
    cluster.past().profiles.get(profile).map(String::as_str)
}

/// Where the instance profile no longer shows the role, a node class may, or the monitor's memory.
fn mend_cut_off(cluster: &ClusterView, cut_off: &CutOff, own_role: Option<&RoleName>) -> Fix {
    let CutOff { flaws, sources } = cut_off;
    if let [ProfileFlaw::InvalidRole(_)] = flaws.as_slice() {
        return Fix::by_hand("Set `spec.role` of the node class to the name of the nodes' role.");
    }
    let by_class = sources
        .iter()
        .find_map(|source| cluster.role_by_class_of(source));
    let remembered =
        remembered_role(cluster, cut_off).filter(|arn| cluster.role_with_arn(arn).is_some());
    let (None, Some(arn)) = (own_role, by_class.or(remembered)) else {
        return mend_profiles(cluster, flaws, own_role, sources);
    };
    let role = RoleName::in_arn(arn);
    if cluster.lacks_role(arn) {
        return Fix::by_hand(format!(
            "Role {}, which their node class names, is gone. The fix of its finding also puts it \
             back in this profile.",
            code(&role)
        ));
    }
    mend_profiles(cluster, flaws, Some(&role), sources)
}
