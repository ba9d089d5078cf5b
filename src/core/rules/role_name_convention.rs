use super::{Check, Input, Rule, wording};
use crate::core::config::{Config, Roles};
use crate::core::coverage::{Coverage, Source};
use crate::core::model::{Finding, Fix, Role, Service, Severity};
use crate::core::text::{code, codes};

pub const RULE: Rule = Rule {
    id: "role-name-convention",
    severity: "medium",
    detects: "A role's name breaks a `[[naming]]` pattern of the configuration. A role that runs no nodes yet counts as a \
        node role if it trusts Fargate, or trusts EC2 and has a cluster tag or, if it is new, a name that says so.",
    breaks: "Whatever selects roles by name, such as a boundary, a service control policy or a cost report, misses it.",
    example: "`Workers`, where node roles must match `^eks-[a-z0-9-]+-node$`.",
    repair: "Replace the role with one that follows the pattern, or suppress the finding with a reason.",
    blind_spots: "Service-linked and Identity Center roles, whose names AWS chooses, are not judged.",
    reads: &[Input::Role],
    settles: false,
    check: Check::Account(check),
};

/// `jenkins-node` sounds like one too, so a name alone counts only at the role's creation and for a week after.
fn is_new_node_role(coverage: &Coverage, role: &Role) -> bool {
    let account = coverage.account;
    let is_recent = role
        .created
        .zip(account.read_at)
        .is_some_and(|(created, now)| created.duration_until(now).as_hours() < 7 * 24);
    let is_named = account
        .scope
        .roles
        .iter()
        .any(|name| name.eq_ignore_ascii_case(&role.name));
    role.looks_like_node_role()
        && (is_recent
            || is_named
            || role.cluster.is_some()
            || role.trust.as_trust().names(Service::Fargate))
}

fn check(coverage: &Coverage, config: &Config) -> Vec<Finding> {
    let judge = |role: &Role| {
        let applies = |roles: Roles| {
            roles == Roles::All
                || coverage.runs_nodes(&role.name)
                || is_new_node_role(coverage, role)
        };
        let broken = config
            .naming
            .iter()
            .filter(|naming| !naming.pattern.is_match(&role.name) && applies(naming.roles));
        let patterns: Vec<&str> = broken.map(|naming| naming.pattern.as_str()).collect();
        (!patterns.is_empty()).then(|| {
            let sources: Vec<&Source> = coverage
                .users_of(&role.name)
                .map(|(_, source)| source)
                .collect();
            Finding::on_role(
                Severity::Medium,
                &role.name,
                format!(
                    "The name of role {} breaks your naming convention.",
                    code(&role.name)
                ),
            )
            .listing(&sources)
            .evidence([format!("it must match {}", codes(&patterns))])
            .evidence(wording::uses(coverage, &role.name))
            .fix(Fix::by_hand(format!(
                "Replace the role, or suppress this finding. {}",
                wording::RENAME
            )))
        })
    };
    coverage.named_roles().filter_map(judge).collect()
}
