use super::{Check, Input, Rule, wording};
use crate::core::coverage::{ClusterView, Identity, Need, NodeRole, Source, is_eks_generated};
use crate::core::model::{AuthMode, Finding, Fix, Read, Service, Severity, SourceKind, bare_name};
use crate::core::text::{code, codes};

pub const RULE: Rule = Rule {
    id: "shared-node-role",
    severity: "medium",
    detects: "A node source depends on something that EKS removes with a managed node group: that group's own instance \
        profile, or the aws-auth row of a role that they share and that has no access entry.",
    breaks: "Nothing yet. Deleting the managed group takes the other nodes down with it.",
    example: "Karpenter launches nodes with the `eks-…` instance profile of the system node group.",
    repair: "Give the role an access entry, which outlives the group, and give the source an instance profile of its own.",
    blind_spots: "Karpenter node classes that name the profile and run no node at the moment.",
    reads: &[Input::Identity, Input::Instances],
    settles: true,
    check: Check::Cluster(check),
};

fn check(cluster: &ClusterView) -> Vec<Finding> {
    cluster
        .node_roles()
        .iter()
        .filter_map(|role| judge(cluster, role))
        .collect()
}

fn judge(cluster: &ClusterView, role: &NodeRole) -> Option<Finding> {
    let eks = cluster.eks()?;
    // A group that is being deleted is no source any more, and is when this matters most.
    let shares = |group: &Read<crate::core::model::Workers>| {
        group
            .found()
            .is_some_and(|g| bare_name(&g.role_arn).eq_ignore_ascii_case(role.name))
    };
    let owners: Vec<&String> = eks
        .nodegroups
        .found()?
        .iter()
        .filter(|(_, group)| shares(group))
        .map(|(name, _)| name)
        .collect();
    let (managed, others): (Vec<&Source>, Vec<&Source>) = role
        .sources
        .iter()
        .partition(|s| s.kind == SourceKind::ManagedNodeGroup);
    let others = others
        .into_iter()
        .filter(|source| source.service() == Service::Ec2 && source.kind != SourceKind::AutoMode);
    let is_groups_own = |profile: &&str| {
        is_eks_generated(profile)
            || profile.starts_with("eks-") && managed.iter().any(|g| g.uses_profile(profile))
    };
    let borrowed = |source: &Source| source.profile.filter(is_groups_own).map(str::to_owned);
    let row = match cluster.identity(role.arn) {
        Identity::Row(found) if !owners.is_empty() => Some(found),
        _ => None,
    };
    let sources: Vec<&Source> = others
        .filter(|source| row.is_some() || borrowed(source).is_some())
        .collect();
    let profiles: std::collections::BTreeSet<String> = sources
        .iter()
        .filter_map(|source| borrowed(source))
        .collect();

    let mut fix = Fix::default();
    if row.is_some() {
        fix = match eks.mode.reads_entries() {
            true => Fix::new(
                "Give the role an access entry, which outlives the managed group.",
                cluster.create_node_entry(role.arn, Need::of_all(&role.sources)),
            ),
            false => Fix::new(
                "Turn on access entries, which cannot be undone: EKS then gives the role one, which outlives the managed group.",
                cluster.switch_mode(AuthMode::ApiAndConfigMap),
            ),
        };
    }
    let need = Need::of_all(&role.sources);
    if row.is_some() && !eks.mode.reads_entries() && need != Need::of_all(&managed) {
        let commands = std::iter::once(cluster.delete_entry(role.arn))
            .chain(cluster.create_node_entry(role.arn, need));
        fix = fix.then(Fix::new(
            format!(
                "That entry suits only the managed group: make it `{}` at once.",
                need.entry_type()
            ),
            commands,
        ));
    }
    if !profiles.is_empty() {
        fix = fix.then(Fix::by_hand(
            "Launch these nodes with an instance profile of their own, and replace them before the group goes.",
        ));
    }
    let what = if profiles.is_empty() {
        "the aws-auth row"
    } else {
        "the instance profile"
    };
    let summary = format!(
        "Deleting a managed node group would remove {what} of role {}, and take down {}.",
        code(role.name),
        wording::sources(&sources)
    );
    (!sources.is_empty()).then(|| {
        Finding::on_role(Severity::Medium, role.name, summary)
            .affecting(&sources)
            .evidence(
                (!owners.is_empty())
                    .then(|| format!("managed node groups with this role: {}", codes(&owners))),
            )
            .evidence(profiles.iter().map(|profile| {
                format!(
                    "instance profile {} belongs to a managed node group",
                    code(profile)
                )
            }))
            .at(row.map(|found| {
                found.locate("EKS removes this row with the role's last managed group")
            }))
            .fix(fix)
    })
}
