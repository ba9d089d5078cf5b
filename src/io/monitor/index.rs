//! What to remember of a look, and what of that to bring to the next.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};

use crate::core::audit::AccountAudit;
use crate::core::coverage::{Binding, ClusterKind, ClusterView, Memory};
use crate::core::finding::SourceKind;
use crate::core::ledger::known::{Known, Use};
use crate::core::model::{
    Account, ConfigMap, FailureKind, Instance, Read, ResourceKind, Role, RoleName, Scope, bare_name,
};
use crate::core::text::digest;

/// Karpenter ends a node that fails to join, which must not look like a recovery.
const LINGER: SignedDuration = SignedDuration::from_hours(24);
pub(super) const FAILED: &str = "failed: ";
pub(super) const UNDESCRIBED: &str = "failed: DescribeCluster";

/// Changes when aws-auth does, and when reading it begins or ceases to fail.
pub(super) fn fingerprint(read: &Read<ConfigMap>) -> String {
    match read {
        Read::Found(map) => digest(
            &map.data
                .iter()
                .flat_map(|(key, text)| [key.as_str(), text])
                .collect::<Vec<_>>(),
        ),
        Read::Absent => "absent".to_owned(),
        Read::Unreadable(failure) => match failure.kind {
            FailureKind::Unauthorized => "failed: 401",
            FailureKind::Denied => "failed: 403",
            _ => "failed: no answer",
        }
        .to_owned(),
    }
}

/// What earlier looks at the account add to this one.
pub(super) fn memory(known: &[Known], now: Timestamp) -> Memory {
    let mut memory = Memory::default();
    for known in known {
        memory.node_roles.extend(known.node_roles.iter().cloned());
        if known.read_before && known.is_cluster() {
            memory
                .clusters_read_before
                .entry(known.region.clone())
                .or_default()
                .insert(known.cluster.clone());
        }
        if known.troubled {
            let recent = known
                .karpenter
                .iter()
                .filter(|(_, seen)| *seen + LINGER > now);
            memory
                .lingering
                .entry(known.region.clone())
                .or_default()
                .extend(recent.map(|(instance, _)| instance.clone()));
        }
    }
    memory
}

/// The stacks of this look that are being deleted, with the clusters outside it that use their roles or profiles.
pub(super) fn endangered_elsewhere(account: &Account, known: &[Known]) -> Option<Scope> {
    let mut scope = Scope {
        cluster_globs: account.scope.cluster_globs.clone(),
        ..Scope::default()
    };
    for region in account
        .regions
        .iter()
        .filter(|region| account.scope.has_whole_region(&region.name))
    {
        for stack in region.stacks().iter().filter(|stack| stack.is_deleting()) {
            let doomed = stack
                .doomed(region.stacks())
                .unwrap_or_default()
                .into_iter()
                .filter_map(|(_, resource)| match resource.kind {
                    ResourceKind::Role => Some(Use::Role(&resource.physical_id)),
                    ResourceKind::Profile => Some(Use::Profile(&resource.physical_id)),
                    _ => None,
                });
            let doomed: Vec<Use> = doomed.collect();
            let outside = known.iter().filter(|known| {
                known.is_cluster() && !account.scope.has_whole_region(&known.region)
            });
            for known in outside.filter(|known| doomed.iter().any(|&what| known.depends_on(what))) {
                scope.add_cluster(&known.region, &known.cluster);
                scope.add_stack(&region.name, &stack.name);
            }
        }
    }
    (!scope.is_empty()).then_some(scope)
}

pub(super) fn of_regions(account: &Account, known: &[Known], started: Timestamp) -> Vec<Known> {
    let whole = account
        .regions
        .iter()
        .filter(|region| account.scope.has_whole_region(&region.name));
    let regions = whole
        .map(|region| (&region.name, region.clusters.found().is_some()))
        .chain(account.skipped_regions.iter().map(|name| (name, false)));
    let marker = |(name, read): (&String, bool)| {
        let read_before = read
            || known
                .iter()
                .any(|known| &known.region == name && known.read_before);
        Known {
            looked: started,
            read_before,
            ..Known::new(&account.id, name, "")
        }
    };
    regions.map(marker).collect()
}

pub(super) fn of_cluster(
    AccountAudit {
        coverage, findings, ..
    }: &AccountAudit,
    cluster: &ClusterView,
    mut known: Known,
    started: Timestamp,
    troubled: bool,
) -> Known {
    (known.looked, known.troubled) = (started, troubled);
    match cluster.unrecorded().kind {
        ClusterKind::Eks(eks) => {
            known.aws_auth = eks.aws_auth.as_ref().map(fingerprint);
            known.read_before |= eks
                .aws_auth
                .as_ref()
                .is_some_and(|read| read.failure().is_none());
            known.answered |= eks.aws_auth.as_ref().is_some_and(|read| {
                read.failure()
                    .is_none_or(|f| f.kind != FailureKind::Unreachable)
            });
        }
        ClusterKind::Tagged => {
            (known.aws_auth, known.read_before, known.answered) = (None, false, false)
        }
        ClusterKind::Unknown => known.aws_auth = known.aws_auth.map(|_| UNDESCRIBED.to_owned()),
    }
    // What could not be read may still be in use.
    if !coverage
        .gaps()
        .iter()
        .any(|gap| gap.spans_cluster(cluster.id()))
    {
        (known.uses, known.node_roles) = (BTreeSet::new(), BTreeSet::new());
        let still_stands_in = |old: &Instance| {
            cluster
                .sources()
                .iter()
                .filter(|s| s.is_lingering)
                .flat_map(|s| s.instances())
                .any(|i| i.id == old.id)
        };
        known.karpenter.retain(|(old, _)| still_stands_in(old));
    }
    known.uses.extend(uses(cluster).into_iter().map(Use::key));
    known.uses.extend(
        cluster
            .mapped_roles()
            .iter()
            .map(|role| Use::Role(role).key()),
    );
    for source in cluster
        .sources()
        .iter()
        .filter(|source| source.is_surely_nodes())
    {
        known
            .node_roles
            .extend(source.binding.role().map(|role| role.lowercased()));
        if let Some(instance) = source
            .instances()
            .find(|_| source.kind == SourceKind::Karpenter && !source.is_lingering)
        {
            known.karpenter.retain(|(old, _)| {
                (&old.owner, &old.profile) != (&instance.owner, &instance.profile)
            });
            known.karpenter.push((instance.clone(), started));
        }
    }
    let own = findings.active.iter().filter(|f| {
        f.region.as_ref() == Some(&known.region) && f.cluster.as_ref() == Some(&known.cluster)
    });
    let stacks: Vec<_> = own
        .filter_map(|finding| finding.stack_region.clone().zip(finding.stack.clone()))
        .collect();
    known.stacks.retain(|_| troubled);
    known.stacks.extend(stacks);
    known.bound();
    known
}

fn uses<'v>(cluster: &'v ClusterView) -> Vec<Use<'v>> {
    let mut uses: Vec<Use> = Vec::new();
    uses.extend(
        cluster
            .unrecorded()
            .region
            .groups()
            .iter()
            .filter(|group| group.cluster == cluster.id().name)
            .map(|group| Use::Group(&group.name)),
    );
    for source in cluster.sources() {
        for (profile, binding) in source
            .instance_sets()
            .iter()
            .map(|member| (member.profile, member.binding))
            .chain([(source.profile, source.binding)])
        {
            uses.extend(profile.map(|name| Use::Profile(name)));
            if let Binding::Role(arn) = binding {
                uses.push(Use::Role(bare_name(arn)));
                uses.extend(
                    cluster
                        .iam()
                        .found_role(&RoleName::in_arn(arn))
                        .into_iter()
                        .flat_map(Role::policy_arns)
                        .map(|arn| Use::Policy(arn)),
                );
            }
        }
    }
    let exports = cluster
        .unrecorded()
        .region
        .stacks()
        .iter()
        .flat_map(|stack| &stack.exports);
    let importers = exports
        .filter(|export| {
            cluster
                .sources()
                .iter()
                .any(|source| source.uses(&export.role))
        })
        .filter_map(|e| e.importers.as_ref()?.found());
    uses.extend(importers.flatten().map(|name| Use::Stack(name)));
    uses
}
