use super::{Check, Rule};
use crate::core::model::{Finding, Fix, PolicyDocument, Service, Severity, is_iam_name};
use crate::core::text::{code, shorten};

pub const RULE: Rule = Rule {
    id: "role-creation-failed",
    severity: "medium",
    detects: "From the event alone: IAM refused `CreateRole` because the name is too long or invalid, and the trust policy \
        is a node's. A name that is taken is not news, since scripts create if absent. It is announced once and expires silently.",
    breaks: "The node group that waits for the role is never created, and a controller may retry for ever.",
    example: "A cluster name, a pool name and a suffix add up to more than 64 characters.",
    repair: "Shorten the parts that the name is made of, or give the role a name yourself.",
    blind_spots: "Requests that an SDK refuses before sending them. Any role that trusts EC2 counts as a node's here.",
    reads: &[],
    settles: false,
    check: Check::Event,
};

/// Judges a `CreateRole` call that IAM answered with a validation error.
pub fn check(account: &str, name: &str, trust: &PolicyDocument) -> Option<Finding> {
    if is_iam_name(name)
        || !(trust.as_trust().names(Service::Ec2) || trust.as_trust().names(Service::Fargate))
    {
        return None;
    }
    let why = match name.chars().count() {
        0 => "it is empty".to_owned(),
        length @ 65.. => format!("it has {length} characters, and 64 is the most"),
        _ => "it may hold only letters, digits and `_+=,.@-`".to_owned(),
    };
    let name = shorten(name, 1024);
    let finding = Finding::on_role(
        Severity::Medium,
        &name,
        format!("IAM refused to create node role {}: {why}.", code(&name)),
    )
    .evidence(["the request's trust policy is that of a node role".to_owned()])
    .fix(Fix::by_hand(
        "Change what the name is made of, or name the role yourself, and create it again.",
    ));
    Some(RULE.stamp(finding, Some(account), ""))
}
