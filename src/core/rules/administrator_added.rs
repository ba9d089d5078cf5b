//! A new administrator, which is news and no fault.

use super::{Behaviour, Check, Explanation, Fault, Rule, wording};
use crate::core::aws_auth::MASTERS_GROUP;
use crate::core::coverage::{ClusterView, Principal};
use crate::core::finding::{Fix, RuleId, Severity};
use crate::core::model::{ADMIN_POLICY, Arn};
use crate::core::text::code;

pub static RULE: Rule = Rule {
    id: RuleId::new("administrator-added"),
    explanation: Explanation {
        severity: "low",
        detects: "In the monitor only: a cluster has an administrator that it did not have at \
                  the last look. A first look, an administrator who returns within a week or \
                  after a lock-out, and the entry that EKS makes for the creator are no news. It \
                  is announced once and expires silently.",
        breaks: "Nothing, if it was meant. An administrator can read every secret, and lock \
                 everyone else out.",
        example: "A vendor's install script adds a role of the vendor's account to \
                  `system:masters`.",
        repair: "If it was not meant, take the group off the row or the policy off the entry.",
        blind_spots: "Rights that RBAC gives, and an administrator who comes and goes between two \
                      looks. Of several entries that come with a switch of mode, the oldest is \
                      taken for the creator's.",
    },
    check: Check::Cluster(check),
    behaviour: Behaviour {
        is_announced_at_once: true,
        is_announced_only_once: true,
        ..Behaviour::USUAL
    },
};

fn check(cluster: &ClusterView) -> Vec<Fault> {
    let Some(familiar) = &cluster.past().familiar_administrators else {
        return Vec::new();
    };
    // The memory takes in only a look that saw everyone, so any other would repeat the news.
    let access = cluster.access();
    if !access.is_complete() {
        return Vec::new();
    }
    let creator = creator_with_new_entry(cluster);
    access
        .administrators()
        .filter(|each| !familiar.contains(&each.id()) && Some(*each) != creator)
        .map(|newcomer| describe(cluster, newcomer))
        .collect()
}

/// EKS makes the creator's entry during the switch, before anyone else can make one.
fn creator_with_new_entry<'c>(cluster: &'c ClusterView) -> Option<&'c Principal> {
    if !cluster.past().creator_was_unlisted {
        return None;
    }
    let administrators = cluster.access().administrators();
    administrators
        .filter(|each| each.has_entry())
        .min_by_key(|each| each.entry_created)
}

fn describe(cluster: &ClusterView, newcomer: &Principal) -> Fault {
    let name = wording::principal(cluster, &newcomer.arn);
    let summary = match Arn::parse(&newcomer.arn) {
        Some(arn) if arn.account != cluster.account().number => format!(
            "The cluster has a new administrator in another account, {}: {name}.",
            code(arn.account)
        ),
        _ => format!("The cluster has a new administrator: {name}."),
    };
    let arn = code(&newcomer.arn);
    let (evidence, undo) = if newcomer.has_entry() {
        (
            format!("the access entry for {arn} has `{ADMIN_POLICY}`"),
            "take the policy off the entry",
        )
    } else {
        (
            format!("the row for {arn} has `{MASTERS_GROUP}`"),
            "take the group off the row",
        )
    };
    // People paste an alert's commands, and most new administrators are meant.
    let fix = Fix::by_hand(format!("Nothing, if it was meant. Otherwise {undo}."));
    Fault::on_principal(
        Severity::Low,
        cluster,
        &newcomer.arn,
        summary,
        vec![evidence],
        fix,
    )
}
