//! A pool's node role that a shared nested stack owns and exports.

use std::collections::{BTreeMap, BTreeSet};

use super::{Behaviour, Check, Explanation, Fault, Rule};
use crate::core::commands::Commands;
use crate::core::coverage::{ClusterView, Coverage, NodeRole, RegionStacks};
use crate::core::finding::{RuleId, Severity};
use crate::core::fix;
use crate::core::model::{Export, ResourceKind, RoleName, Stack, StackResource};
use crate::core::text::{code, codes};

pub static RULE: Rule = Rule {
    id: RuleId::new("node-role-in-shared-stack"),
    explanation: Explanation {
        severity: "medium",
        detects: "One nested stack owns and exports a pool's node role beside other things, and a \
                  sibling under the same root imports it. A pool stack that exports its own role, \
                  and a top-level IAM stack, are fine.",
        breaks: "Removing the pool rolls back: the shared stack is updated first and cannot drop \
                 an export that is still in use.",
        example: "kube-aws kept each pool's worker role in the network stack.",
        repair: "Move the role into the pool's stack, and retain the old role and its exports \
                 until no stack imports them.",
        blind_spots: "Roles that are passed as parameters, which do not block an update.",
    },
    check: Check::Account(check),
    behaviour: Behaviour {
        outlives_eks: true,
        ..Behaviour::USUAL
    },
};

/// What a stack that is only for one role may hold beside it.
const BELONGINGS: [ResourceKind; 4] = [
    ResourceKind::OidcProvider,
    ResourceKind::Profile,
    ResourceKind::Policy,
    ResourceKind::AccessEntry,
];
/// The resources that run nodes.
const POOLS: [ResourceKind; 3] = [
    ResourceKind::Group,
    ResourceKind::Nodegroup,
    ResourceKind::FargateProfile,
];

/// A nested stack that exports a role.
struct Exporter<'a> {
    region: RegionStacks<'a>,
    stack: &'a Stack,
}

impl<'a> Exporter<'a> {
    /// The resource that is the role, if the stack also holds things that are not the role's.
    fn role_among_others(&self, role: &NodeRole) -> Option<&'a StackResource> {
        let resources = self.stack.found_resources()?;
        let owned = resources.items.iter().find(|resource| {
            resource.kind == ResourceKind::Role && role.name.is(&resource.physical_id)
        })?;
        let holds_others = resources.others > 0
            || resources.items.iter().any(|other| {
                other.logical_id != owned.logical_id && !BELONGINGS.contains(&other.kind)
            });
        if holds_others { Some(owned) } else { None }
    }

    /// Whether it, or a stack nested in it, holds a pool that runs under the role, or a failed read
    /// leaves that open. It is then the pool's own stack.
    fn may_hold_pool_of(
        &self,
        coverage: &Coverage,
        cluster: &ClusterView,
        role: &NodeRole,
    ) -> bool {
        let tree = self.stack.tree(self.region.stacks);
        if tree.iter().any(|stack| stack.found_resources().is_none()) {
            return true;
        }
        let users = coverage.users_of(&role.name);
        tree.into_iter().flat_map(Stack::resources).any(|resource| {
            let is_unread_pool = POOLS.contains(&resource.kind) && !cluster.knows_every_group();
            is_unread_pool
                || users
                    .iter()
                    .any(|user| user.cluster.is_made_by(user.source, resource))
        })
    }

    /// The importers of the export that are under the same root, and not nested in this stack.
    fn importing_siblings(&self, export: &'a Export) -> Vec<&'a String> {
        let tree = self.stack.tree(self.region.stacks);
        let mut siblings = Vec::new();
        for name in export.importers() {
            let has_same_root = self
                .region
                .stacks
                .iter()
                .any(|other| other.name == *name && other.root == self.stack.root);
            if has_same_root && !tree.iter().any(|own| own.name == *name) {
                siblings.push(name);
            }
        }
        siblings
    }
}

fn check(coverage: &Coverage) -> Vec<Fault> {
    let mut exporters_by_role = BTreeMap::<&RoleName, Vec<Exporter>>::new();
    for region in coverage.stacks() {
        for stack in region.stacks {
            if stack.parent.is_none() || stack.is_deleting() {
                continue;
            }
            let roles: BTreeSet<_> = stack.exports.iter().map(|export| &export.role).collect();
            for role in roles {
                let exporters = exporters_by_role.entry(role).or_default();
                exporters.push(Exporter { region, stack });
            }
        }
    }
    let mut faults = Vec::new();
    for cluster in coverage.clusters() {
        for role in cluster.node_roles() {
            let mut exporters = exporters_by_role.get(&role.name).into_iter().flatten();
            faults.extend(exporters.find_map(|exporter| judge(coverage, cluster, &role, exporter)));
        }
    }
    faults
}

fn judge(
    coverage: &Coverage,
    cluster: &ClusterView,
    role: &NodeRole,
    exporter: &Exporter,
) -> Option<Fault> {
    let Exporter { region, stack } = exporter;
    let resource = exporter.role_among_others(role)?;
    if exporter.may_hold_pool_of(coverage, cluster, role) {
        return None;
    }
    let commands = Commands::new(coverage.account());
    let mut importers = BTreeSet::new();
    let mut evidence = Vec::new();
    let mut listings = Vec::new();
    for export in stack
        .exports
        .iter()
        .filter(|export| export.role == role.name)
    {
        let siblings = exporter.importing_siblings(export);
        if !siblings.is_empty() {
            evidence.push(format!(
                "export {} is imported by {}",
                code(&export.name),
                codes(&siblings)
            ));
            listings.push(commands.list_imports(region.region, &export.name));
            importers.extend(siblings);
        }
    }
    if importers.is_empty() {
        return None;
    }
    let summary = format!(
        "Shared stack {} owns node role {} and {} imports it, so removing that pool will roll \
         back.",
        code(&stack.name),
        code(&role.name),
        codes(&importers)
    );
    let fault = Fault::on_role(
        Severity::Medium,
        &role.name,
        summary,
        evidence,
        fix::exported_role::move_in_order(&resource.logical_id, listings),
    )
    .affecting(&role.sources)
    .in_cluster(cluster.id())
    .with_stack(region.region, &stack.name);
    Some(fault)
}
