//! A node role that IAM refused to create because of its name.

use super::{Behaviour, Check, Explanation, Fault, RefusedRole, Rule};
use crate::core::finding::{Fix, RuleId, Severity};
use crate::core::model::{RoleName, Service, is_iam_name};
use crate::core::text::{code, shorten};

pub static RULE: Rule = Rule {
    id: RuleId::new("role-creation-failed"),
    explanation: Explanation {
        severity: "medium",
        detects: "From the event alone: IAM refused `CreateRole` because the name is too long or \
                  invalid, and the trust policy is a node's. A name that is taken is not news, \
                  since scripts create if absent. It is announced once and expires silently.",
        breaks: "The node group that waits for the role is never created, and a controller may \
                 retry for ever.",
        example: "A cluster name, a pool name and a suffix add up to more than 64 characters.",
        repair: "Shorten the parts that the name is made of, or give the role a name yourself.",
        blind_spots: "Requests that an SDK refuses before sending them. Any role that trusts EC2 \
                      counts as a node's here.",
    },
    check: Check::RefusedRole(check),
    behaviour: Behaviour {
        is_announced_at_once: true,
        is_announced_only_once: true,
        ..Behaviour::USUAL
    },
};

/// A refused name can be of any length, and a finding has to fit a message.
const LONGEST_NAME_SHOWN: usize = 1024;

fn check(request: &RefusedRole) -> Option<Fault> {
    let trust = request.trust.as_trust();
    let is_for_nodes = trust.names(Service::Ec2) || trust.names(Service::Fargate);
    if is_iam_name(&request.name) || !is_for_nodes {
        return None;
    }
    let why = match request.name.chars().count() {
        0 => "it is empty".to_owned(),
        length @ 65.. => format!("it has {length} characters, and 64 is the most"),
        _ => "it may hold only letters, digits and `_+=,.@-`".to_owned(),
    };
    let name = RoleName::new(shorten(&request.name, LONGEST_NAME_SHOWN));
    let summary = format!("IAM refused to create node role {}: {why}.", code(&name));
    let evidence = vec!["the request's trust policy is that of a node role".to_owned()];
    let fix = Fix::by_hand(
        "Change what the name is made of, or name the role yourself, and create it again.",
    );
    Some(Fault::on_role(
        Severity::Medium,
        &name,
        summary,
        evidence,
        fix,
    ))
}
