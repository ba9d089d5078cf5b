//! A role whose name breaks a pattern of the configuration.

use jiff::SignedDuration;

use super::{Behaviour, Check, Explanation, Fault, Rule, wording};
use crate::core::coverage::Coverage;
use crate::core::finding::{Fix, Resolution, RuleId, Severity};
use crate::core::model::{Role, Service};
use crate::core::naming::{Naming, Roles};
use crate::core::text::{code, codes};

pub static RULE: Rule = Rule {
    id: RuleId::new("role-name-convention"),
    explanation: Explanation {
        severity: "medium",
        detects: "A role's name breaks a `[[naming]]` pattern of the configuration. A role that \
                  runs no nodes yet counts as a node role if it trusts Fargate, or trusts EC2 and \
                  has a cluster tag or, if it is new, a name that says so.",
        breaks: "Whatever selects roles by name, such as a boundary, a service control policy or \
                 a cost report, misses it.",
        example: "`Workers`, where node roles must match `^eks-[a-z0-9-]+-node$`.",
        repair: "Replace the role with one that follows the pattern, or suppress the finding with \
                 a reason.",
        blind_spots: "Service-linked and Identity Center roles, whose names AWS chooses, are not \
                      judged.",
    },
    check: Check::Naming(check),
    behaviour: Behaviour {
        is_announced_at_once: true,
        // A role that counted as a node's when it was new then goes on counting.
        keeps_its_role_in_scope: true,
        // A role cannot be renamed, so if it still exists, the pattern has stopped applying.
        ends_as: Resolution::OutOfScope,
        ..Behaviour::USUAL
    },
};

/// How long a role counts as new.
const NEW_FOR: SignedDuration = SignedDuration::from_hours(7 * 24);

fn check(coverage: &Coverage, conventions: &[Naming]) -> Vec<Fault> {
    coverage
        .named_roles()
        .filter_map(|role| judge(coverage, conventions, role))
        .collect()
}

fn judge(coverage: &Coverage, conventions: &[Naming], role: &Role) -> Option<Fault> {
    let broken: Vec<&str> = conventions
        .iter()
        .filter(|naming| !naming.pattern.is_match(&role.name))
        .filter(|naming| naming.roles == Roles::All || counts_as_node_role(coverage, role))
        .map(|naming| naming.pattern.as_str())
        .collect();
    if broken.is_empty() {
        return None;
    }
    let summary = format!(
        "The name of role {} breaks your naming convention.",
        code(&role.name)
    );
    let mut evidence = vec![format!("it must match {}", codes(&broken))];
    evidence.extend(wording::uses(coverage, &role.name));
    let fix = Fix::by_hand(format!(
        "Replace the role, or suppress this finding. {}",
        wording::RENAMING_REPLACES_NODES
    ));

    let fault = Fault::on_role(Severity::Medium, &role.name, summary, evidence, fix);
    Some(fault.listing(&coverage.sources_using(&role.name)))
}

fn counts_as_node_role(coverage: &Coverage, role: &Role) -> bool {
    if coverage.runs_nodes(&role.name) {
        return true;
    }
    if !role.looks_like_node_role() {
        return false;
    }
    // `jenkins-node` sounds like a node role too. So a name alone counts only while the role is
    // new, or when an event names it.
    let has_more_than_a_name = role.cluster.is_some() || role.is_made_for(Service::Fargate);
    has_more_than_a_name || is_new(coverage, role) || coverage.scope().roles.contains(&role.name)
}

fn is_new(coverage: &Coverage, role: &Role) -> bool {
    match (role.created, coverage.read_at()) {
        (Some(created), Some(now)) => created.duration_until(now) < NEW_FOR,
        _ => false,
    }
}
