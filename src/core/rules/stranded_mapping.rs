//! A row that works today, and that `API` mode would ignore.

use super::{Behaviour, Check, Explanation, Fault, Rule, wording};
use crate::core::coverage::{ClusterView, Principal, PrincipalKind, Standing};
use crate::core::finding::{Fix, RuleId, Severity, Subject};
use crate::core::fix::planned_entry::PlannedEntry;
use crate::core::model::AuthMode;
use crate::core::text::{code, codes};

pub static RULE: Rule = Rule {
    id: RuleId::new("stranded-mapping"),
    explanation: Explanation {
        severity: "medium",
        detects: "In a what-if only: switching to `API` ends the access of a person or a \
                  service-linked role whose row works today and who has no access entry, or of an \
                  account in `mapAccounts`.",
        breaks: "The switch cannot be undone, so the row never counts again.",
        example: "The nodes were given entries, and the pipeline's role in aws-auth was forgotten.",
        repair: "Create the entry before the switch. `what-if auth-mode CLUSTER API` prints the \
                 commands for every row.",
        blind_spots: "Whether anyone still uses the row. On leaving `CONFIG_MAP`, EKS makes an \
                      entry for the creator, whom nothing names.",
    },
    check: Check::Cluster(check),
    behaviour: Behaviour::USUAL,
};

fn check(cluster: &ClusterView) -> Vec<Fault> {
    let Some(before) = &cluster.past().before_change else {
        return Vec::new();
    };
    if cluster.mode() != Some(AuthMode::Api) {
        return Vec::new();
    }
    let of_principals = before
        .row_holders
        .iter()
        .filter(|holder| is_stranded(cluster, holder))
        .map(|holder| principal_is_stranded(cluster, holder));
    let of_accounts = before.accounts.iter().map(|id| account_is_stranded(id));
    of_principals.chain(of_accounts).collect()
}

fn is_stranded(cluster: &ClusterView, holder: &Principal) -> bool {
    // Nodes have rules of their own, and the auditor needs no access in this mode.
    if holder.kind == PrincipalKind::Node || holder.is_auditor() {
        return false;
    }
    let has_no_entry = match cluster.access().principal(&holder.arn) {
        Some(present) => present.standing == Standing::StaleEntry,
        None => !cluster.is_in_doubt_of(&holder.arn),
    };
    has_no_entry && !cluster.lacks_role(&holder.arn)
}

fn principal_is_stranded(cluster: &ClusterView, holder: &Principal) -> Fault {
    let summary = format!(
        "Only aws-auth lets {} in, so it would lose its access.",
        wording::principal(cluster, &holder.arn)
    );
    let evidence = vec![format!(
        "the row for {} gives groups {}",
        code(&holder.arn),
        codes(&holder.groups)
    )];
    let fix = match PlannedEntry::like(cluster, holder) {
        Ok(entry) => {
            let advice = "Create its access entry once the cluster reads those, before the switch.";
            let differences = entry.differences.iter().map(Fix::by_hand);
            Fix::new(advice, entry.commands(cluster)).followed_by(Fix::in_order(differences))
        }
        Err(why) => Fix::by_hand(format!(
            "{why} Stay in `API_AND_CONFIG_MAP` until it has another way in, or needs none."
        )),
    };
    Fault::on_principal(
        Severity::Medium,
        cluster,
        &holder.arn,
        summary,
        evidence,
        fix,
    )
}

fn account_is_stranded(id: &str) -> Fault {
    Fault::new(
        Severity::Medium,
        Subject::Name(id.to_owned()),
        format!(
            "Only `mapAccounts` lets account {} in, so its callers would lose their access.",
            code(id)
        ),
        vec!["no access entry can stand for a whole account".to_owned()],
        Fix::by_hand(
            "Give an access entry to each of its roles and users that needs one, and take the \
             account out of `mapAccounts`.",
        ),
    )
}
