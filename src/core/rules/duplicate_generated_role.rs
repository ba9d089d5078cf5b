use super::{Check, Input, Rule, wording};
use crate::core::config::Config;
use crate::core::coverage::{Coverage, Source};
use crate::core::model::{Finding, Fix, Role, Severity, cluster_api_twin};
use crate::core::text::code;

pub const RULE: Rule = Rule {
    id: "duplicate-generated-role",
    severity: "low",
    detects: "Both of Cluster API's names for one node group's role exist: the controller lost the name and made a second role.",
    breaks: "The controller manages one role while the nodes may run under the other.",
    example: "`-nodegroup-iam-service-role_prod-pool0` beside `prod-pool0_nodegroup-iam-service-role`.",
    repair: "Set the pool's `roleName` to the role in use, and delete the other.",
    blind_spots: "Names so long that the controller replaced them with a hash.",
    reads: &[Input::Role],
    settles: false,
    check: Check::Account(check),
};

fn check(coverage: &Coverage, _: &Config) -> Vec<Finding> {
    let iam = &coverage.account.iam;
    let named: std::collections::BTreeSet<&str> = coverage
        .named_roles()
        .map(|role| role.name.as_str())
        .collect();
    // The old template turned dots into underscores, so only the new name leads to its twin for certain.
    let roles = iam
        .roles
        .values()
        .filter_map(|read| read.found())
        .filter(|role| !role.name.starts_with('-'));
    let twins = roles.filter_map(|new| Some((iam.found_role(&cluster_api_twin(&new.name)?)?, new)));
    let in_scope = twins.filter(|(old, new)| {
        named.contains(old.name.as_str()) || named.contains(new.name.as_str())
    });
    in_scope
        .map(|(old, new)| finding(coverage, old, new))
        .collect()
}

fn finding(coverage: &Coverage, old: &Role, new: &Role) -> Finding {
    let in_use = |role: &&Role| {
        coverage.users_of(&role.name).next().is_some()
            || coverage
                .account
                .known_node_roles
                .contains(&role.name.to_ascii_lowercase())
    };
    let (used, unused): (Vec<&Role>, Vec<&Role>) = [old, new].into_iter().partition(in_use);
    let (state, advice) = match (used.as_slice(), unused.as_slice()) {
        ([used], [unused]) => (
            format!("{} is in use", code(&used.name)),
            format!(
                "Set the pool's `roleName` to {}, then delete {}.",
                code(&used.name),
                code(&unused.name)
            ),
        ),
        ([], _) => (
            "no nodes were seen under either".to_owned(),
            "Delete the one that the pool's `roleName` does not name.".to_owned(),
        ),
        _ => (
            "both are in use".to_owned(),
            "Move the nodes to one of them, then delete the other.".to_owned(),
        ),
    };
    let sources: Vec<&Source> = used
        .iter()
        .flat_map(|role| coverage.users_of(&role.name))
        .map(|(_, source)| source)
        .collect();
    let summary = format!(
        "Cluster API made two roles for one node group, {} and {}; {state}.",
        code(&old.name),
        code(&new.name)
    );
    Finding::on_role(Severity::Low, &old.name, summary)
        .listing(&sources)
        .evidence([
            "one name follows the controller's old template, and the other its new one".to_owned(),
        ])
        .evidence(
            used.iter()
                .flat_map(|role| wording::uses(coverage, &role.name)),
        )
        .fix(Fix::by_hand(advice))
}
