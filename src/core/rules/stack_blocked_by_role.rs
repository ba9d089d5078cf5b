//! A stack whose last operation failed on a node role.

use std::collections::BTreeMap;

use super::{Behaviour, Check, Explanation, Fault, Rule};
use crate::core::commands::Commands;
use crate::core::coverage::Coverage;
use crate::core::finding::{Fix, RuleId, Severity, Subject};
use crate::core::model::{
    Blocker, ClusterId, InstanceProfile, ResourceKind, RoleName, Service, Stack, sounds_like_nodes,
};
use crate::core::text::{code, codes};

pub static RULE: Rule = Rule {
    id: RuleId::new("stack-blocked-by-role"),
    explanation: Explanation {
        severity: "high",
        detects: "A stack's last operation failed or rolled back on a node role: its export is in \
                  use or missing, it is still in an instance profile, or its name is too long or \
                  taken. It ends when that is gone or a later operation succeeds.",
        breaks: "The stack cannot be changed or deleted, and the reason is buried in its events.",
        example: "A stack cannot delete Karpenter's role, because a profile that Karpenter made \
                  still holds it.",
        repair: "Release what holds the role, which the finding names, and repeat the operation.",
        blind_spots: "It reads CloudFormation's English status reasons, in the last 500 events. \
                      Where the role does not exist, only names and tags say that it is a node's.",
    },
    check: Check::Account(check),
    behaviour: Behaviour {
        outlives_eks: true,
        ..Behaviour::USUAL
    },
};

/// A blocker that is about a node role and still holds.
struct RoleBlocker<'a> {
    role: Option<&'a RoleName>,
    /// The role or, without one, the export or logical id.
    subject: &'a str,
    /// Completes "the stack is stuck on a node role:".
    why: String,
    fix: Fix,
}

impl<'a> RoleBlocker<'a> {
    fn on_role(role: &'a RoleName, why: String, fix: Fix) -> Self {
        Self {
            role: Some(role),
            subject: role,
            why,
            fix,
        }
    }
}

fn check(coverage: &Coverage) -> Vec<Fault> {
    // A stack's events can repeat a reason, and only the latest is kept.
    let mut faults = BTreeMap::new();
    for region in coverage.stacks() {
        for stack in region.stacks {
            for role_blocker in stack
                .blockers()
                .iter()
                .filter_map(|blocker| judge(coverage, stack, blocker))
            {
                let sources = role_blocker
                    .role
                    .map(|role| coverage.sources_using(role))
                    .unwrap_or_default();
                if !sources.is_empty() || coverage.scope().has_stack(region.region, &stack.name) {
                    faults
                        .entry((region.region, &stack.name, role_blocker.subject))
                        .or_insert_with(|| {
                            describe(region.region, stack, role_blocker).listing(&sources)
                        });
                }
            }
        }
    }
    faults.into_values().collect()
}

fn describe(region: &str, stack: &Stack, role_blocker: RoleBlocker) -> Fault {
    let subject = Subject::in_stack(&stack.name, role_blocker.subject);
    let summary = format!(
        "Stack {} is stuck on a node role: {}.",
        code(&stack.name),
        role_blocker.why
    );
    let evidence = vec![format!(
        "its last operation left it {}",
        code(&stack.status)
    )];
    Fault::new(Severity::High, subject, summary, evidence, role_blocker.fix)
        .with_role(role_blocker.role.cloned())
        .in_region(region)
        .with_stack(region, &stack.name)
}

fn judge<'a>(
    coverage: &Coverage,
    stack: &'a Stack,
    blocker: &'a Blocker,
) -> Option<RoleBlocker<'a>> {
    match blocker {
        Blocker::ExportInUse { export } => export_in_use(coverage, stack, export),
        Blocker::ExportMissing { export } => export_missing(stack, export),
        Blocker::InProfile { logical_id, role }
            if is_node_role(coverage, stack, role, logical_id) =>
        {
            still_in_profile(coverage, stack, role)
        }
        Blocker::NameTaken { logical_id, role }
            if is_node_role(coverage, stack, role, logical_id) =>
        {
            name_taken(coverage, role)
        }
        Blocker::InProfile { .. } | Blocker::NameTaken { .. } => None,
        Blocker::NameTooLong { logical_id, role } => {
            name_too_long(stack, logical_id, role.as_ref())
        }
    }
}

fn export_in_use<'a>(coverage: &Coverage, stack: &'a Stack, name: &str) -> Option<RoleBlocker<'a>> {
    let export = stack.exports.iter().find(|export| export.name == name)?;
    if export.importers().is_empty() || !is_node_role(coverage, stack, &export.role, &export.name) {
        return None;
    }
    let importers = codes(export.importers());
    let why = format!("export {} is in use by {importers}", code(&export.name));
    let advice = format!(
        "Keep the role and its export until {importers} no longer imports it, then repeat the \
         operation."
    );
    Some(RoleBlocker::on_role(
        &export.role,
        why,
        Fix::by_hand(advice),
    ))
}

fn export_missing<'a>(stack: &Stack, export: &'a str) -> Option<RoleBlocker<'a>> {
    if !export.to_ascii_lowercase().contains("role") || !suggests_nodes(stack, export) {
        return None;
    }
    Some(RoleBlocker {
        role: None,
        subject: export,
        why: format!("it imports {}, which no stack exports", code(export)),
        fix: Fix::by_hand(
            "Import the role from the stack that exports it now, or restore the export.",
        ),
    })
}

fn still_in_profile<'a>(
    coverage: &Coverage,
    stack: &Stack,
    role: &'a RoleName,
) -> Option<RoleBlocker<'a>> {
    let mut holders = coverage.iam().profiles_holding(role);
    holders.retain(|profile| !owns_profile(stack, profile));
    if holders.is_empty() {
        return None;
    }
    let names = codes(holders.iter().map(|profile| &profile.name));
    let why = format!("role {} is still in instance profile {names}", code(role));
    // Taking a role out of a profile that nodes use would cause the very outage that this tool is
    // there to prevent. So the command is given only when no node can be using the profile.
    let fix = if holders
        .iter()
        .all(|profile| is_abandoned(coverage, profile))
    {
        let commands = Commands::new(coverage.account());
        Fix::new(
            "Its cluster is gone: take the role out of the profile, then repeat the operation.",
            holders
                .iter()
                .map(|profile| commands.remove_from_profile(role, &profile.name)),
        )
    } else {
        Fix::by_hand(
            "If instances still use the profile, retain the role when you repeat the operation. \
             If none does, take the role out of it first.",
        )
    };
    Some(RoleBlocker::on_role(role, why, fix))
}

fn owns_profile(stack: &Stack, profile: &InstanceProfile) -> bool {
    stack.resources().iter().any(|resource| {
        resource.kind == ResourceKind::Profile && profile.name.is(&resource.physical_id)
    })
}

/// Whether the profile's cluster is known to be gone. Instances of any region could use a profile,
/// and only Karpenter's path says where to look.
fn is_abandoned(coverage: &Coverage, profile: &InstanceProfile) -> bool {
    let Some((region, name)) = profile.karpenter_cluster() else {
        return false;
    };
    let cluster = ClusterId { region, name };
    coverage.scope().has_cluster(region, name)
        && coverage.cluster(cluster).is_none()
        && !coverage.gaps().iter().any(|gap| gap.spans_cluster(cluster))
}

fn name_taken<'a>(coverage: &Coverage, role: &'a RoleName) -> Option<RoleBlocker<'a>> {
    // Once the other role is gone, the name is free.
    coverage.iam().found_role(role)?;
    let why = format!("a role named {} already exists", code(role));
    let fix = Fix::by_hand(
        "Give the stack's role another name, or import the existing role into the stack.",
    );
    Some(RoleBlocker::on_role(role, why, fix))
}

fn name_too_long<'a>(
    stack: &Stack,
    logical_id: &'a str,
    role: Option<&'a RoleName>,
) -> Option<RoleBlocker<'a>> {
    if !suggests_nodes(stack, logical_id) && !role.is_some_and(|role| suggests_nodes(stack, role)) {
        return None;
    }
    Some(RoleBlocker {
        role,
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

/// `label` is what the stack calls the role: its logical id, or the name of its export.
fn is_node_role(coverage: &Coverage, stack: &Stack, name: &RoleName, label: &str) -> bool {
    if coverage.runs_nodes(name) {
        return true;
    }
    coverage.iam().found_role(name).is_some_and(|role| {
        role.looks_like_node_role()
            || (role.is_made_for(Service::Ec2) && suggests_nodes(stack, label))
    })
}

/// In a stack that is tagged with a cluster, "worker" alone is enough.
fn suggests_nodes(stack: &Stack, label: &str) -> bool {
    sounds_like_nodes(label)
        || (stack.cluster.is_some() && label.to_ascii_lowercase().contains("worker"))
}
