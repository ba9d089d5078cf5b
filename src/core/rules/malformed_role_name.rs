//! A role whose name shows that its generator has a bug.

use super::{Behaviour, Check, Explanation, Fault, Rule, wording};
use crate::core::coverage::Coverage;
use crate::core::finding::{Fix, RuleId, Severity};
use crate::core::model::{Role, cluster_api_twin};
use crate::core::text::code;

pub static RULE: Rule = Rule {
    id: RuleId::new("malformed-role-name"),
    explanation: Explanation {
        severity: "low",
        detects: "A role's name starts with a separator, or a whole part of it is an unrendered \
                  value such as `undefined` or `null`. Truncated, hashed and suffixed names are \
                  normal, and `dev-null` is an idiom.",
        breaks: "The role works, but command lines take a leading hyphen for a flag, and whatever \
                 made the name has a bug.",
        example: "Cluster API Provider AWS before 2.2.4 made \
                  `-nodegroup-iam-service-role_prod-pool0`.",
        repair: "Mend the generator. A new name replaces the role and its node groups, so plan it \
                 like an upgrade.",
        blind_spots: "A name that is well formed and wrong. `role-name-convention` checks your \
                      own patterns.",
    },
    check: Check::Account(check),
    behaviour: Behaviour {
        is_announced_at_once: true,
        ..Behaviour::USUAL
    },
};

const SEPARATORS: [char; 7] = ['-', '_', '.', ',', '+', '=', '@'];

fn check(coverage: &Coverage) -> Vec<Fault> {
    coverage
        .named_roles()
        .filter_map(|role| judge(coverage, role))
        .collect()
}

fn judge(coverage: &Coverage, role: &Role) -> Option<Fault> {
    let flaw = flaw(&role.name)?;
    let summary = format!("The name of role {} {flaw}.", code(&role.name));
    let intended_by_cluster_api =
        cluster_api_twin(&role.name).filter(|twin| !twin.starts_with('-'));
    let (origin, advice) = match intended_by_cluster_api {
        Some(intended) => (
            format!(
                "Cluster API Provider AWS before 2.2.4 joined the name backwards; it meant {}",
                code(&intended)
            ),
            "Upgrade Cluster API Provider AWS, and keep this name in the pool's `roleName` until \
             you replace the pool.",
        ),
        None => (
            format!("its ARN is {}", code(&role.arn)),
            "Mend whatever generated the name.",
        ),
    };
    let mut evidence = vec![origin];
    evidence.extend(wording::uses(coverage, &role.name));
    let fix = Fix::by_hand(format!("{advice} {}", wording::RENAMING_REPLACES_NODES));

    let fault = Fault::on_role(Severity::Low, &role.name, summary, evidence, fix);
    Some(fault.listing(&coverage.sources_using(&role.name)))
}

/// What is wrong with the name, to follow "the name".
fn flaw(name: &str) -> Option<String> {
    if name.starts_with(SEPARATORS) {
        return Some("starts with a separator, as if its first part were missing".to_owned());
    }
    let mut previous = "";
    for part in name.split(SEPARATORS) {
        let is_dev_null = previous.eq_ignore_ascii_case("dev") && part.eq_ignore_ascii_case("null");
        if is_unrendered(part) && !is_dev_null {
            return Some(format!(
                "holds {}, a value that was never filled in",
                code(part)
            ));
        }
        previous = part;
    }
    None
}

/// Whether it is what some language prints for a missing value.
fn is_unrendered(part: &str) -> bool {
    let in_any_case = ["undefined", "null", "nil"];
    // In any other case, these two are ordinary words.
    let in_this_case = ["None", "NaN"];
    in_any_case
        .iter()
        .any(|word| part.eq_ignore_ascii_case(word))
        || in_this_case.contains(&part)
}
