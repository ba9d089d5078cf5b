use std::collections::BTreeSet;

use super::{Check, Input, Rule};
use crate::core::config::Config;
use crate::core::coverage::{ClusterView, Coverage, NodeRole, Source};
use crate::core::fix::Aws;
use crate::core::model::{
    Export, Finding, Fix, Read, Region, Resource, ResourceKind, Severity, Stack,
};
use crate::core::text::{code, codes};

pub const RULE: Rule = Rule {
    id: "node-role-in-shared-stack",
    severity: "medium",
    detects: "One nested stack owns and exports a pool's node role beside other things, and a sibling under the same root \
        imports it. A pool stack that exports its own role, and a top-level IAM stack, are fine.",
    breaks: "Removing the pool rolls back: the shared stack is updated first and cannot drop an export that is still in use.",
    example: "kube-aws kept each pool's worker role in the network stack.",
    repair: "Move the role into the pool's stack, and retain the old role and its exports until no stack imports them.",
    blind_spots: "Roles that are passed as parameters, which do not block an update.",
    reads: &[Input::Stacks, Input::Groups],
    settles: true,
    check: Check::Account(check),
};

/// What a stack that is only for one role may hold beside it.
const BELONGINGS: [ResourceKind; 3] = [
    ResourceKind::Profile,
    ResourceKind::Policy,
    ResourceKind::AccessEntry,
];

fn check(coverage: &Coverage, _: &Config) -> Vec<Finding> {
    let stacks = coverage
        .account
        .regions
        .iter()
        .flat_map(|region| region.stacks().iter().map(move |stack| (region, stack)));
    let exporters: Vec<_> = stacks
        .filter(|(_, stack)| !stack.exports.is_empty())
        .collect();
    let mut findings = Vec::new();
    for cluster in &coverage.clusters {
        for role in cluster.node_roles() {
            let found = exporters
                .iter()
                .find_map(|(region, stack)| judge(coverage, cluster, &role, region, stack));
            findings.extend(found.map(|finding| finding.in_cluster(cluster)));
        }
    }
    findings
}

fn judge(
    coverage: &Coverage,
    cluster: &ClusterView,
    role: &NodeRole,
    region: &Region,
    stack: &Stack,
) -> Option<Finding> {
    let resources = stack
        .resources
        .as_ref()?
        .found()
        .filter(|_| stack.parent.is_some() && !stack.is_deleting())?;
    let owned = resources
        .items
        .iter()
        .find(|r| r.kind == ResourceKind::Role && r.physical_id.eq_ignore_ascii_case(role.name))?;
    let beside_others = resources.others > 0
        || resources
            .items
            .iter()
            .any(|r| !BELONGINGS.contains(&r.kind) && r.logical_id != owned.logical_id);
    let tree = stack.tree(region.stacks());
    let holds = |(cluster, source): (&ClusterView, &Source)| {
        tree.iter()
            .flat_map(|stack| stack.resources())
            .any(|resource| cluster.is_made_by(source, resource))
    };
    if !beside_others
        || tree
            .iter()
            .any(|stack| stack.resources.as_ref().and_then(Read::found).is_none())
        || coverage.users_of(role.name).any(holds)
    {
        return None;
    }
    // A group in the stack that could not be read may be the role's pool.
    let is_pool = |r: &Resource| {
        matches!(
            r.kind,
            ResourceKind::Group | ResourceKind::Nodegroup | ResourceKind::FargateProfile
        )
    };
    if !cluster.knows_every_group() && tree.iter().flat_map(|stack| stack.resources()).any(is_pool)
    {
        return None;
    }
    let is_sibling = |name: &&String| {
        region
            .stacks()
            .iter()
            .any(|other| &&other.name == name && other.root == stack.root)
            && !tree.iter().any(|own| &&own.name == name)
    };
    let siblings = |export: &Export| -> Vec<String> {
        export
            .importers
            .iter()
            .filter_map(Read::found)
            .flatten()
            .filter(is_sibling)
            .cloned()
            .collect()
    };
    let exports: Vec<&Export> = stack
        .exports
        .iter()
        .filter(|e| e.role.eq_ignore_ascii_case(role.name) && !siblings(e).is_empty())
        .collect();
    let importers: BTreeSet<String> = exports.iter().flat_map(|export| siblings(export)).collect();
    let summary = format!(
        "Shared stack {} owns node role {} and {} imports it, so removing that pool will roll back.",
        code(&stack.name),
        code(role.name),
        codes(&importers)
    );
    let advice = format!(
        "In this order: set `DeletionPolicy: Retain` on {} and keep its exports; give the pool a role in its own stack; \
         drop the old role and exports only when this command finds no importer.",
        code(&owned.logical_id)
    );
    let commands = exports.iter().map(|export| {
        Aws::regional("cloudformation list-imports", &region.name)
            .arg("export-name", &export.name)
            .into()
    });
    (!exports.is_empty()).then(|| {
        Finding::on_role(Severity::Medium, role.name, summary)
            .affecting(&role.sources)
            .in_stack(&region.name, &stack.name)
            .evidence(exports.iter().map(|export| {
                format!(
                    "export {} is imported by {}",
                    code(&export.name),
                    codes(siblings(export))
                )
            }))
            .fix(Fix::new(advice, commands))
    })
}
