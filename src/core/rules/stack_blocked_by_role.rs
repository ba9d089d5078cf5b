use std::collections::BTreeMap;

use super::{Check, Input, Rule};
use crate::core::config::Config;
use crate::core::coverage::{Coverage, Source};
use crate::core::fix::role;
use crate::core::model::{
    Blocker, Finding, Fix, Read, Region, ResourceKind, Severity, Stack, sounds_like_nodes,
};
use crate::core::text::{code, codes};

pub const RULE: Rule = Rule {
    id: "stack-blocked-by-role",
    severity: "high",
    detects: "A stack's last operation failed or rolled back on a node role: its export is in use or missing, it is still \
        in an instance profile, or its name is too long or taken. It ends when that is gone or a later operation succeeds.",
    breaks: "The stack cannot be changed or deleted, and the reason is buried in its events.",
    example: "A stack cannot delete Karpenter's role, because a profile that Karpenter made still holds it.",
    repair: "Release what holds the role, which the finding names, and repeat the operation.",
    blind_spots: "It reads CloudFormation's English status reasons, in the last 500 events. Where the role does not exist, \
        only names and tags say that it is a node's.",
    reads: &[Input::Stacks],
    settles: true,
    check: Check::Account(check),
};

struct Block<'a> {
    role: Option<&'a str>,
    /// The role or, without one, the export or logical id.
    subject: &'a str,
    why: String,
    fix: Fix,
}

fn check(coverage: &Coverage, _: &Config) -> Vec<Finding> {
    let mut findings = BTreeMap::new();
    for region in &coverage.account.regions {
        for stack in region.stacks() {
            for block in stack
                .blockers()
                .iter()
                .filter_map(|blocker| judge(coverage, stack, blocker))
            {
                let sources: Vec<&Source> = block
                    .role
                    .iter()
                    .flat_map(|role| coverage.users_of(role))
                    .map(|(_, s)| s)
                    .collect();
                if !sources.is_empty()
                    || coverage.account.scope.has_stack(&region.name, &stack.name)
                {
                    let key = (&region.name, &stack.name, block.subject);
                    findings
                        .entry(key)
                        .or_insert_with(|| finding(region, stack, block).listing(&sources));
                }
            }
        }
    }
    findings.into_values().collect()
}

fn finding(region: &Region, stack: &Stack, block: Block) -> Finding {
    let summary = format!(
        "Stack {} is stuck on a node role: {}.",
        code(&stack.name),
        block.why
    );
    let finding = Finding::new(
        Severity::High,
        &format!("{}/{}", stack.name, block.subject),
        summary,
    );
    Finding {
        region: Some(region.name.clone()),
        role: block.role.map(str::to_owned),
        ..finding
    }
    .in_stack(&region.name, &stack.name)
    .evidence([format!(
        "its last operation left it {}",
        code(&stack.status)
    )])
    .fix(block.fix)
}

fn judge<'a>(coverage: &Coverage, stack: &'a Stack, blocker: &'a Blocker) -> Option<Block<'a>> {
    let iam = &coverage.account.iam;
    let sounds_so = |text: &str| {
        sounds_like_nodes(text)
            || stack.cluster.is_some() && text.to_ascii_lowercase().contains("worker")
    };
    let is_node_role = |role: &str, label: &str| {
        let trusts_ec2 = iam.found_role(role).is_some_and(|role| {
            role.trust
                .as_trust()
                .names(crate::core::model::Service::Ec2)
        });
        coverage.runs_nodes(role)
            || iam
                .found_role(role)
                .is_some_and(|role| role.looks_like_node_role())
            || trusts_ec2 && sounds_so(label)
    };
    let block = |role: &'a str, why, fix| Block {
        role: Some(role),
        subject: role,
        why,
        fix,
    };
    match blocker {
        Blocker::ExportInUse { export } => {
            let export = stack
                .exports
                .iter()
                .find(|have| &have.name == export)
                .filter(|e| is_node_role(&e.role, &e.name))?;
            let importers = export
                .importers
                .as_ref()
                .and_then(Read::found)
                .filter(|importers| !importers.is_empty())?;
            let advice = format!(
                "Keep the role and its export until {} no longer imports it, then repeat the operation.",
                codes(importers)
            );
            Some(block(
                &export.role,
                format!(
                    "export {} is in use by {}",
                    code(&export.name),
                    codes(importers)
                ),
                Fix::by_hand(advice),
            ))
        }
        Blocker::ExportMissing { export } => {
            (export.to_ascii_lowercase().contains("role") && sounds_so(export)).then(|| Block {
                role: None,
                subject: export,
                why: format!("it imports {}, which no stack exports", code(export)),
                fix: Fix::by_hand(
                    "Import the role from the stack that exports it now, or restore the export.",
                ),
            })
        }
        Blocker::InProfile { logical_id, role } => {
            let is_own = |name: &&str| {
                stack
                    .resources()
                    .iter()
                    .any(|r| r.kind == ResourceKind::Profile && r.physical_id == *name)
            };
            let profiles: Vec<&str> = iam
                .profiles_holding(role)
                .map(|p| p.name.as_str())
                .filter(|name| !is_own(name))
                .collect();
            // Taking a role out of a profile that nodes use is the outage that this tool is there to prevent, and any
            // region could use it. Only Karpenter's path says where to look.
            let is_abandoned = |name: &&str| {
                let place = iam
                    .profile(name)
                    .and_then(Read::found)
                    .and_then(|profile| profile.karpenter_cluster());
                place.is_some_and(|(region, cluster)| {
                    coverage.account.scope.has_cluster(region, cluster)
                        && coverage.cluster(region, cluster).is_none()
                        && !coverage
                            .gaps
                            .iter()
                            .any(|gap| gap.spans(Some(region), Some(cluster)))
                })
            };
            let fix = match profiles.iter().all(is_abandoned) {
                true => Fix::new(
                    "Its cluster is gone: take the role out of the profile, then repeat the operation.",
                    profiles.iter().map(|p| role::remove_from_profile(role, p)),
                ),
                false => Fix::by_hand(
                    "If instances still use the profile, retain the role when you repeat the operation. If none does, take the role out of it first.",
                ),
            };
            let why = format!(
                "role {} is still in instance profile {}",
                code(role),
                codes(&profiles)
            );
            (!profiles.is_empty() && is_node_role(role, logical_id)).then(|| block(role, why, fix))
        }
        Blocker::NameTaken { logical_id, role } => (iam.found_role(role).is_some()
            && is_node_role(role, logical_id))
        .then(|| {
            let advice =
                "Give the stack's role another name, or import the existing role into the stack.";
            block(
                role,
                format!("a role named {} already exists", code(role)),
                Fix::by_hand(advice),
            )
        }),
        Blocker::NameTooLong { logical_id, role } => {
            (sounds_so(logical_id) || role.as_deref().is_some_and(sounds_so)).then(|| Block {
                role: role.as_deref(),
                subject: logical_id,
                why: format!(
                    "the name of {} is longer than 64 characters",
                    code(logical_id)
                ),
                fix: Fix::by_hand(
                    "Shorten the parts that the name is made of, or let CloudFormation choose it.",
                ),
            })
        }
    }
}
