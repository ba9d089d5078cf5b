use super::{Check, Input, Rule, wording};
use crate::core::config::Config;
use crate::core::coverage::{Coverage, Source};
use crate::core::model::{Finding, Fix, Role, Severity, cluster_api_twin};
use crate::core::text::code;

pub const RULE: Rule = Rule {
    id: "malformed-role-name",
    severity: "low",
    detects: "A role's name starts with a separator, or a whole part of it is an unrendered value such as `undefined` or \
        `null`. Truncated, hashed and suffixed names are normal, and `dev-null` is an idiom.",
    breaks: "The role works, but command lines take a leading hyphen for a flag, and whatever made the name has a bug.",
    example: "Cluster API Provider AWS before 2.2.4 made `-nodegroup-iam-service-role_prod-pool0`.",
    repair: "Mend the generator. A new name replaces the role and its node groups, so plan it like an upgrade.",
    blind_spots: "A name that is well formed and wrong. `role-name-convention` checks your own patterns.",
    reads: &[Input::Role],
    settles: false,
    check: Check::Account(check),
};

const SEPARATORS: [char; 7] = ['-', '_', '.', ',', '+', '=', '@'];
const UNRENDERED: [&str; 3] = ["undefined", "null", "nil"];

fn check(coverage: &Coverage, _: &Config) -> Vec<Finding> {
    coverage
        .named_roles()
        .filter_map(|role| judge(coverage, role))
        .collect()
}

fn judge(coverage: &Coverage, role: &Role) -> Option<Finding> {
    let why = flaw(&role.name)?;
    let (origin, advice) = match cluster_api_twin(&role.name).filter(|twin| !twin.starts_with('-'))
    {
        Some(twin) => (
            format!(
                "Cluster API Provider AWS before 2.2.4 joined the name backwards; it meant {}",
                code(&twin)
            ),
            "Upgrade Cluster API Provider AWS, and keep this name in the pool's `roleName` until you replace the pool.",
        ),
        None => (
            format!("its ARN is {}", code(&role.arn)),
            "Mend whatever generated the name.",
        ),
    };
    let sources: Vec<&Source> = coverage
        .users_of(&role.name)
        .map(|(_, source)| source)
        .collect();
    Some(
        Finding::on_role(
            Severity::Low,
            &role.name,
            format!("The name of role {} {why}.", code(&role.name)),
        )
        .listing(&sources)
        .evidence([origin])
        .evidence(wording::uses(coverage, &role.name))
        .fix(Fix::by_hand(format!("{advice} {}", wording::RENAME))),
    )
}

fn flaw(name: &str) -> Option<String> {
    if name.starts_with(SEPARATORS) {
        return Some("starts with a separator, as if its first part were missing".to_owned());
    }
    let parts: Vec<&str> = name.split(SEPARATORS).collect();
    let is_idiom = |at: usize, part: &str| {
        part.eq_ignore_ascii_case("null") && at > 0 && parts[at - 1].eq_ignore_ascii_case("dev")
    };
    // Python and JavaScript print these two in exactly this case; `none` and `nan` are ordinary words.
    let is_unrendered = |part: &str| {
        UNRENDERED
            .iter()
            .any(|word| part.eq_ignore_ascii_case(word))
            || ["None", "NaN"].contains(&part)
    };
    let (_, part) = parts
        .iter()
        .enumerate()
        .find(|(at, part)| is_unrendered(part) && !is_idiom(*at, part))?;
    Some(format!(
        "holds {}, a value that was never filled in",
        code(part)
    ))
}
