//! A new administrator, which is news and no fault.

use std::collections::BTreeSet;

use super::{Behaviour, Check, Explanation, Fault, Rule, wording};
use crate::core::aws_auth::MASTERS_GROUP;
use crate::core::coverage::{ClusterView, Principal};
use crate::core::finding::{Fix, RuleId, Severity, Subject};
use crate::core::model::{ADMIN_POLICY, Arn};
use crate::core::text::{code, codes, digest};

pub static RULE: Rule = Rule {
    id: RuleId::new("administrator-added"),
    explanation: Explanation {
        severity: "low",
        detects: "In the monitor only: a cluster has an administrator that it did not have at \
                  the last look. A first look, an administrator who returns within a week or \
                  after a lock-out, and the entry that EKS makes for the creator are no news. It \
                  is announced once and expires silently. More than ten at once are one finding.",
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

/// More newcomers than this at one look are one finding, so that one edit floods no channel.
const MOST_ANNOUNCED_SINGLY: usize = 10;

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
    let newcomers: Vec<&Principal> = access
        .administrators()
        .filter(|each| !familiar.contains(&each.id()) && Some(*each) != creator)
        .collect();
    if newcomers.len() > MOST_ANNOUNCED_SINGLY {
        return vec![describe_many(cluster, &newcomers)];
    }
    newcomers
        .iter()
        .map(|each| describe(cluster, each))
        .collect()
}

/// EKS makes the creator's entry during the switch, before anyone else can make one.
fn creator_with_new_entry<'c>(cluster: &'c ClusterView) -> Option<&'c Principal> {
    if !cluster.past().creator_was_unlisted {
        return None;
    }
    let administrators = cluster.access().administrators();
    administrators
        .filter(|each| each.has_entry() && other_account(cluster, &each.arn).is_none())
        .min_by_key(|each| each.entry_created)
}

fn describe(cluster: &ClusterView, newcomer: &Principal) -> Fault {
    let name = wording::principal(cluster, &newcomer.arn);
    let summary = match other_account(cluster, &newcomer.arn) {
        Some(account) => format!(
            "The cluster has a new administrator in another account, {}: {name}.",
            code(account)
        ),
        None => format!("The cluster has a new administrator: {name}."),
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

fn describe_many(cluster: &ClusterView, newcomers: &[&Principal]) -> Fault {
    let arns: Vec<&str> = newcomers.iter().map(|each| each.arn.as_str()).collect();
    let mut summary = format!(
        "The cluster has {} new administrators: {}.",
        newcomers.len(),
        wording::principals(cluster, newcomers.iter().copied())
    );
    let other_accounts: BTreeSet<&str> = arns
        .iter()
        .filter_map(|arn| other_account(cluster, arn))
        .collect();
    if !other_accounts.is_empty() {
        summary += &format!(" Some are in another account: {}.", codes(other_accounts));
    }
    Fault::new(
        Severity::Low,
        Subject::Name(digest(&arns)),
        summary,
        arns.iter().map(|arn| code(arn)).collect(),
        Fix::by_hand("Nothing, if it was meant. `eks-role-auditor access` lists them all."),
    )
}

fn other_account<'a>(cluster: &ClusterView, arn: &'a str) -> Option<&'a str> {
    let account = Arn::parse(arn)?.account;
    (account != cluster.account().number).then_some(account)
}
