//! A person's access entry that overrides a row which gives more.

use super::{Behaviour, Check, Explanation, Fault, Rule, wording};
use crate::core::aws_auth::RowRef;
use crate::core::commands::Commands;
use crate::core::coverage::{ClusterView, Principal, PrincipalKind, Shortfall};
use crate::core::finding::{Fix, RuleId, Severity};
use crate::core::fix::planned_entry::entry_can_hold_group;
use crate::core::model::{ADMIN_POLICY, AccessPolicy};
use crate::core::text::codes;

pub static RULE: Rule = Rule {
    id: RuleId::new("shadowed-mapping"),
    explanation: Explanation {
        severity: "medium",
        detects: "A person's access entry overrides a row that gives more: `system:masters` while \
                  the entry is no administrator's, or a custom group that the entry lacks.",
        breaks: "An entry wins over the row and takes nothing from it, so the person does not \
                 have the rights that aws-auth shows.",
        example: "An administrator is given an entry with the view policy, to use the console.",
        repair: "Give the entry the row's rights. If they were meant to go, remove the row.",
        blind_spots: "Whether RBAC binds the group to anything, or an access policy makes up for \
                      it. Usernames.",
    },
    check: Check::Cluster(check),
    behaviour: Behaviour::USUAL,
};

fn check(cluster: &ClusterView) -> Vec<Fault> {
    let access = cluster.access();
    let mut faults = Vec::new();
    for found in cluster.matchable_rows() {
        let row = &found.row.mapping;
        let Some(person) = access.principal(&row.arn) else {
            continue;
        };
        // An entry that holds only the auditor's group makes a service of a person.
        let kinds = [person.kind, cluster.principal_under(row).kind];
        let overrides_a_persons_row = kinds.contains(&PrincipalKind::Person)
            && !kinds.contains(&PrincipalKind::Node)
            && person.has_entry()
            && person.may_get_in()
            && !person.is_in_doubt();
        let shortfall = person.shortfall_against(row);
        if overrides_a_persons_row && !shortfall.is_empty() {
            faults.push(describe(cluster, person, found, &shortfall));
        }
    }
    faults
}

fn describe(
    cluster: &ClusterView,
    person: &Principal,
    found: RowRef,
    shortfall: &Shortfall,
) -> Fault {
    let summary = format!(
        "The access entry of {} overrides its row, so it does not have {}.",
        wording::principal(cluster, &person.arn),
        shortfall.in_words()
    );
    let evidence = vec![
        wording::row_identity(&found),
        format!(
            "the entry gives groups {} and policies {}",
            codes(&person.groups),
            codes(person.policies.iter().map(AccessPolicy::in_words))
        ),
    ];
    let fix = mend(cluster, person, shortfall);
    Fault::on_principal(
        Severity::Medium,
        cluster,
        &person.arn,
        summary,
        evidence,
        fix,
    )
    .at(found.locate("the access entry wins over this row"))
}

fn mend(cluster: &ClusterView, person: &Principal, shortfall: &Shortfall) -> Fix {
    let commands = Commands::new(cluster.account());
    let (added, refused): (Vec<&String>, Vec<&String>) = shortfall
        .groups
        .iter()
        .partition(|group| entry_can_hold_group(group));
    if !refused.is_empty() {
        return Fix::by_hand(format!(
            "An entry cannot hold {}. If those rights are still needed, bind other groups in \
             RBAC and give the entry those. Then remove the row.",
            codes(refused)
        ));
    }
    let mut steps = Vec::new();
    if !added.is_empty() {
        let groups: Vec<String> = person.groups.iter().chain(added).cloned().collect();
        let username = person.custom_username();
        steps.push(commands.update_entry(cluster.id(), &person.arn, username, &groups));
    }
    if shortfall.full_rights {
        let policy = AccessPolicy::for_cluster(cluster.account().partition, ADMIN_POLICY);
        steps.push(commands.associate(cluster.id(), &person.arn, &policy));
    }
    Fix::new(
        "Give the entry the row's rights. If they were meant to go, remove the row instead.",
        steps,
    )
}
