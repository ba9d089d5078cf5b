//! A cluster that nobody is known to be able to run.

use super::{Behaviour, Check, Explanation, Fault, Rule, wording};
use crate::core::aws_auth::MASTERS_GROUP;
use crate::core::coverage::{Access, ClusterView, Principal, PrincipalKind, Standing};
use crate::core::finding::{Fix, RuleId, Severity, Subject};
use crate::core::fix;
use crate::core::model::{ADMIN_POLICY, AuthMode};
use crate::core::text::code;

pub static RULE: Rule = Rule {
    id: RuleId::new("no-administrator"),
    explanation: Explanation {
        severity: "high when it had one; medium while some person has a custom group, or with no \
                   earlier state to go by",
        detects: "The cluster had administrators, by the monitor's memory or before a what-if's \
                  change, and has none. With no earlier state, it fires for a cluster that reads \
                  access entries and has no administrator and no person with a custom group.",
        breaks: "Nobody may be able to mend aws-auth, or anything else, with kubectl.",
        example: "A Terraform apply overwrites aws-auth with only the rows of the nodes.",
        repair: "Give an administrator an access entry with `AmazonEKSClusterAdminPolicy`. That \
                 takes only AWS's API. A cluster in `CONFIG_MAP` mode must first be switched, \
                 which cannot be undone.",
        blind_spots: "RBAC, which may give any right to a custom group or a username. In \
                      `CONFIG_MAP` mode, the cluster's creator, whom nothing lists. Whether an \
                      IAM user or another account's role still exists.",
    },
    check: Check::Cluster(check),
    behaviour: Behaviour {
        keeps_people_out: true,
        ..Behaviour::USUAL
    },
};

fn check(cluster: &ClusterView) -> Vec<Fault> {
    if cluster.has_administrator() {
        return Vec::new();
    }
    let access = cluster.access();
    let past = cluster.past();
    let before_change = past.before_change.as_ref();
    if !access.is_complete() || before_change.is_some_and(|before| before.has_unread_rows) {
        return Vec::new();
    }
    let has_custom_rights = access.principals().any(Principal::has_custom_rights);
    if !past.administrators.is_empty() {
        return vec![cluster.only_to_describe(|| has_lost_them(cluster, access))];
    }
    let lists_all_with_rights =
        cluster.mode().is_some_and(AuthMode::reads_entries) && !past.creator_was_unlisted;
    if lists_all_with_rights && !has_custom_rights {
        return vec![cluster.only_to_describe(|| has_none(cluster, access))];
    }
    Vec::new()
}

fn has_lost_them(cluster: &ClusterView, access: &Access) -> Fault {
    let lost: Vec<&Principal> = cluster.past().administrators.iter().collect();
    let summary = format!(
        "The cluster has no administrator left: it has lost {}.",
        wording::principals(cluster, lost.iter().copied())
    );
    let mut evidence: Vec<String> = lost
        .iter()
        .map(|former| what_became_of(cluster, access, former))
        .collect();
    let mut severity = Severity::High;
    let others: Vec<&Principal> = access
        .principals()
        .filter(|each| each.has_custom_rights())
        .collect();
    if !others.is_empty() {
        severity = Severity::Medium;
        let others = wording::principals(cluster, others);
        evidence.insert(
            0,
            format!("RBAC, which is not read, may still give rights to {others}"),
        );
    }
    if cluster.mode() == Some(AuthMode::ConfigMap) {
        evidence.push("the cluster's creator keeps its rights, if it still exists".to_owned());
    }
    Fault::new(severity, subject(), summary, evidence, mend(cluster, &lost))
}

fn has_none(cluster: &ClusterView, access: &Access) -> Fault {
    let refused: Vec<&Principal> = access
        .principals()
        .filter(|each| each.kind == PrincipalKind::Person && each.has_full_rights())
        .collect();
    let mut evidence: Vec<String> = refused
        .iter()
        .map(|former| what_became_of(cluster, access, former))
        .collect();
    evidence.push(format!(
        "nobody who can get in has `{MASTERS_GROUP}`, `{ADMIN_POLICY}` for the whole cluster, or \
         a custom group"
    ));
    Fault::new(
        Severity::Medium,
        subject(),
        "The cluster has no administrator.".to_owned(),
        evidence,
        mend(cluster, &refused),
    )
}

fn subject() -> Subject {
    Subject::Name("administrators".to_owned())
}

fn what_became_of(cluster: &ClusterView, access: &Access, former: &Principal) -> String {
    let fate = match access.principal(&former.arn) {
        _ if cluster.lacks_role(&former.arn) => "does not exist",
        None if former.has_entry() => "has lost its access entry",
        None if cluster.mode() == Some(AuthMode::Api) => "has only a row, which `API` mode ignores",
        None => "has lost its row of aws-auth",
        Some(present) if present.standing == Standing::StaleEntry => "has a stale access entry",
        Some(present) if present.kind != PrincipalKind::Person => "is now mapped as a node",
        Some(present) if present.has_entry() => "has an access entry without the admin policy",
        Some(_) => "has a row without `system:masters`",
    };
    format!("{} {fate}", code(&former.arn))
}

fn mend(cluster: &ClusterView, former: &[&Principal]) -> Fix {
    if cluster.past().before_change.is_some() {
        return Fix::by_hand("Keep an administrator in the change, or add another before it.");
    }
    fix::administrators::readmit(cluster, former)
}
