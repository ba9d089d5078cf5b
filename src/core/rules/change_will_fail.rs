//! A planned change that would stop partway on a role, an instance profile or an access entry.

use super::{Behaviour, Check, Explanation, Fault, Rule};
use crate::core::commands::Commands;
use crate::core::coverage::Coverage;
use crate::core::finding::{Fix, RuleId, Severity, Subject};
use crate::core::fix;
use crate::core::model::{
    Arn, AuthMode, ImportedExport, LONGEST_ROLE_NAME, RoleName, Stall, StallCause, bare_name,
};
use crate::core::text::{code, codes};

pub static RULE: Rule = Rule {
    id: RuleId::new("change-will-fail"),
    explanation: Explanation {
        severity: "medium",
        detects: "In a what-if, AWS would refuse a step of the change. It removes or changes a \
                  role's export that another stack imports; creates an access entry that exists, \
                  or one twice; creates a role whose name is taken or too long; replaces a named \
                  role, instance profile or cluster by creating one of the same name first; \
                  gives a profile a role's ARN in place of its name; goes from `CONFIG_MAP` straight to \
                  `API`; or patches an aws-auth that does not exist. The rest of the change is \
                  still judged.",
        breaks: "The deployment rolls back, or stops with the change half made.",
        example: "kube-aws moved each pool's worker role out of the network stack, whose exports \
                  the pools still imported.",
        repair: "Take away what is in the way, or split the change in two. The finding says how.",
        blind_spots: "Every other reason for which a change can fail, such as a quota, the \
                      permissions of whoever applies it, a named node group that is replaced under \
                      its own name, or an access entry for a role that does not exist or in a \
                      cluster in `CONFIG_MAP` mode.",
    },
    check: Check::Account(check),
    behaviour: Behaviour::USUAL,
};

/// What a finding says of one stall.
struct Wording {
    summary: String,
    evidence: String,
    fix: Fix,
}

fn check(coverage: &Coverage) -> Vec<Fault> {
    let stalls = coverage.stalls().iter();
    stalls.map(|stall| fault(coverage, stall)).collect()
}

fn fault(coverage: &Coverage, stall: &Stall) -> Fault {
    let Wording {
        summary,
        evidence,
        fix,
    } = wording(coverage, stall);
    let subject = Subject::Name(stall.at.clone());
    let fault = Fault::new(Severity::Medium, subject, summary, vec![evidence], fix)
        .with_role(role_of(coverage, &stall.cause));
    match (&stall.cause, &stall.cluster) {
        (StallCause::ExportInUse(export), _) => fault
            .in_region(&export.region)
            .with_stack(&export.region, &export.stack),
        (_, Some(cluster)) => fault.in_cluster(cluster.id()),
        (_, None) => fault,
    }
}

fn role_of(coverage: &Coverage, cause: &StallCause) -> Option<RoleName> {
    match cause {
        StallCause::ExportInUse(export) => export.role.clone(),
        StallCause::RoleNameTaken(role) | StallCause::RoleNameTooLong(role) => Some(role.clone()),
        StallCause::EntryExists { principal: arn, .. } | StallCause::ProfileGivenArn(arn) => {
            let arn = Arn::role(arn).filter(|arn| arn.account == coverage.account().number)?;
            Some(RoleName::new(arn.name()))
        }
        StallCause::ReplacedUnderOwnName(name) => {
            let role = coverage.iam().found_role(&RoleName::new(name))?;
            Some(role.name.clone())
        }
        StallCause::ModeSkipped(_) | StallCause::NoAwsAuthToPatch => None,
    }
}

fn wording(coverage: &Coverage, stall: &Stall) -> Wording {
    let refusal = |what: String, evidence: String, advice: &str| Wording {
        summary: format!("{} {what}, so the change will stop there.", code(&stall.at)),
        evidence,
        fix: Fix::by_hand(advice),
    };
    match &stall.cause {
        StallCause::ExportInUse(export) => of_export(coverage, &stall.at, export),
        StallCause::EntryExists {
            principal,
            made_by: Some(first),
        } => refusal(
            format!("creates a second access entry for {}", code(principal)),
            format!("{} creates the first", code(first)),
            "Keep one of the two. A principal has one entry in a cluster.",
        ),
        StallCause::EntryExists { principal, .. } => refusal(
            format!(
                "creates an access entry for {}, which has one by then",
                code(principal)
            ),
            "EKS also makes entries by itself: for the cluster's creator, and for the roles of \
             managed groups and Fargate profiles"
                .to_owned(),
            "Import the entry that exists, or leave this one out. To replace an entry, delete it \
             first.",
        ),
        StallCause::RoleNameTaken(role) => refusal(
            format!("creates role {}, whose name is taken", code(role)),
            "IAM compares names without regard to case or path".to_owned(),
            "Import the role that exists, or choose another name.",
        ),
        StallCause::RoleNameTooLong(role) => refusal(
            format!("creates role {}, whose name is too long", code(role)),
            format!(
                "it has {} characters, and IAM allows {LONGEST_ROLE_NAME}",
                role.chars().count()
            ),
            "Shorten the name.",
        ),
        StallCause::ReplacedUnderOwnName(name) => refusal(
            format!(
                "replaces {} by first creating another of that name",
                code(name)
            ),
            "the old one holds the name until the new one exists".to_owned(),
            "Give the new one another name, or undo what forces the replacement.",
        ),
        StallCause::ProfileGivenArn(arn) => refusal(
            format!(
                "gives its instance profile the ARN of role {}",
                code(bare_name(arn))
            ),
            "IAM adds a role to a profile only by its name".to_owned(),
            "Give the role's name in place of its ARN.",
        ),
        StallCause::ModeSkipped(mode) => refusal(
            format!("goes from `CONFIG_MAP` straight to `{}`", mode.name()),
            format!(
                "EKS does not let a cluster skip `{}`",
                AuthMode::ApiAndConfigMap.name()
            ),
            "Switch to `API_AND_CONFIG_MAP` first, and to `API` in a second change. \
             `eks-role-auditor what-if auth-mode` prints the steps between.",
        ),
        StallCause::NoAwsAuthToPatch => refusal(
            "patches aws-auth, which does not exist by then".to_owned(),
            "a patch does not create a ConfigMap".to_owned(),
            "Keep the resource that owns the whole ConfigMap, or forget it with a `removed` block \
             in place of destroying it. Where there is no aws-auth yet, create one first.",
        ),
    }
}

fn of_export(coverage: &Coverage, name: &str, export: &ImportedExport) -> Wording {
    let verb = if export.is_removed {
        "removes"
    } else {
        "changes"
    };
    let listing = Commands::new(coverage.account()).list_imports(&export.region, name);
    let fix = match &export.logical_id {
        Some(logical_id) => fix::exported_role::move_in_order(logical_id, vec![listing]),
        None => Fix::new(
            "Keep the export as it is until this command finds no importer.",
            [listing],
        ),
    };
    Wording {
        summary: format!(
            "Stack {} {verb} export {} while {} imports it, so the update will roll back.",
            code(&export.stack),
            code(name),
            codes(&export.importers)
        ),
        evidence: "an importer counts even if the same change updates it, since the exporter goes \
                   first"
            .to_owned(),
        fix,
    }
}
