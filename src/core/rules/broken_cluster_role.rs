//! The role that EKS itself runs as is gone, or cannot do what nodes need of it.

use super::rule::must_now_create_the_role;
use super::{
    Behaviour, Check, Explanation, Fault, Rule, behaviour_of, stack_deletes_live_role, wording,
};
use crate::core::coverage::{ClusterRole, ClusterRoleFlaw, ClusterView, Purpose};
use crate::core::finding::{Finding, Fix, RuleId, Severity, SourceKind};
use crate::core::fix;
use crate::core::model::{ASSUME_ROLE, DESCRIBE_INSTANCES, Service};
use crate::core::text::{code, codes};

pub static RULE: Rule = Rule {
    id: RuleId::new("broken-cluster-role"),
    explanation: Explanation {
        severity: "critical; high if only the cluster's health reports it, or if the role lacks \
                   only `ec2:DescribeInstances` and there is no EC2 node yet",
        detects: "The cluster's own role does not exist, does not trust `eks.amazonaws.com`, or \
                  may not call `ec2:DescribeInstances`. Under Auto Mode, its trust policy lacks \
                  `sts:TagSession`, or it may not call `ec2:RunInstances`, `ec2:CreateFleet` or \
                  `iam:PassRole`. Or the cluster's health reports `AccessDenied` or \
                  `IamRoleNotFound`.",
        breaks: "EKS looks up the name of each new node as this role, and without it refuses even \
                 those that are mapped. Auto Mode also launches its nodes as this role.",
        example: "A clean-up of roles that no instance uses takes the one that the cluster runs \
                  as. Nothing fails until the next scale-up.",
        repair: "A cluster cannot be given another role. Create it again under the same ARN, or \
                 mend its trust policy and attach `AmazonEKSClusterPolicy` and Auto Mode's \
                 policies.",
        blind_spots: "Service control policies, and the role's rights for KMS keys, load balancers \
                      and volumes. A condition gets the benefit of the doubt. The cluster's health \
                      can be three hours late, both in showing a fault and in clearing it.",
    },
    check: Check::Cluster(check),
    behaviour: Behaviour {
        judges_role_of: Some(Purpose::Cluster),
        breaks_a_link: true,
        supersedes,
        has_better_fix: must_now_create_the_role,
        ..Behaviour::USUAL
    },
};

/// Nothing has recovered if a stack has finished deleting the role, or if the role is now the first
/// reason why Auto Mode's nodes cannot start.
fn supersedes(new: &Finding, old: &Finding) -> bool {
    if old.rule == stack_deletes_live_role::RULE.id {
        return new.role == old.role;
    }
    let mut sources = old.affected.iter();
    behaviour_of(old).keeps_nodes_out
        && sources.any(|source| source.kind == SourceKind::AutoMode && new.affects(source))
}

fn check(cluster: &ClusterView) -> Vec<Fault> {
    let Some(Ok(verdict)) = cluster.cluster_role() else {
        return Vec::new();
    };
    let fault = if !verdict.flaws.is_empty() {
        cluster.only_to_describe(|| shown_by_iam(cluster, &verdict))
    } else if !verdict.health.is_empty() {
        shown_only_by_health(&verdict)
    } else {
        return Vec::new();
    };
    vec![fault.listing(&verdict.ec2_sources)]
}

fn shown_by_iam(cluster: &ClusterView, verdict: &ClusterRole) -> Fault {
    let role = &verdict.role;
    let mut flaws = Vec::new();
    let mut evidence = Vec::new();
    for flaw in &verdict.flaws {
        match flaw {
            ClusterRoleFlaw::Missing => {
                flaws.push("does not exist".to_owned());
                evidence.extend(wording::absence(role));
            }
            ClusterRoleFlaw::Untrusting(refused) => {
                flaws.push(if refused.contains(&ASSUME_ROLE) {
                    "does not trust `eks.amazonaws.com`".to_owned()
                } else {
                    format!("does not trust `eks.amazonaws.com` for {}", codes(refused))
                });
                evidence.extend(wording::distrust(role, Service::Eks, refused));
            }
            ClusterRoleFlaw::Lacks(refused) => {
                flaws.push(format!("may not call {}", codes(refused)));
                evidence.extend(wording::refusal(role, refused));
            }
        }
    }
    evidence.push(format!(
        "the cluster runs as {}{}",
        code(role.arn),
        if verdict.is_auto_mode {
            ", with Auto Mode"
        } else {
            ""
        }
    ));
    evidence.extend(health_evidence(verdict));

    let lacks_only_lookup = verdict.flaws == [ClusterRoleFlaw::Lacks(vec![DESCRIBE_INSTANCES])];
    let (severity, consequence) = if lacks_only_lookup && !has_ec2_nodes(verdict) {
        (Severity::High, "EKS will refuse the first EC2 node")
    } else if verdict.is_auto_mode && !lacks_only_lookup {
        (Severity::Critical, "Auto Mode cannot start nodes")
    } else {
        (Severity::Critical, "EKS refuses new EC2 nodes")
    };
    let summary = format!(
        "The cluster's role {} {}, so {consequence}.",
        wording::linked_role(role),
        flaws.join(" and ")
    );
    let mut fix = fix::cluster_role::mend(cluster, verdict);
    if !verdict.health.is_empty() {
        fix = fix.followed_by(Fix::by_hand(
            "EKS can take three hours to clear its own report, and this finding stays until then.",
        ));
    }
    Fault::on_role(severity, &role.name, summary, evidence, fix)
}

/// Neither a source that is scaled to zero nor the mere trace of one counts.
fn has_ec2_nodes(verdict: &ClusterRole) -> bool {
    let mut sources = verdict.ec2_sources.iter();
    sources.any(|source| source.nodes != Some(0) && !source.may_be_leftover)
}

fn shown_only_by_health(verdict: &ClusterRole) -> Fault {
    let role = &verdict.role;
    let issues: Vec<&str> = verdict.health.iter().map(|&(issue, _)| issue).collect();
    let summary = format!(
        "EKS reports {} on the cluster, so it may be unable to work as role {} and to admit new \
         nodes.",
        codes(&issues),
        code(&role.name)
    );
    let mut evidence = health_evidence(verdict);
    evidence.push(if role.unread.is_some() {
        format!("role {} could not be read in full", code(role.arn))
    } else {
        format!("IAM shows nothing wrong with {}", code(role.arn))
    });
    let mut advice = "If the role was mended in the last three hours, wait for EKS to notice. \
                      Otherwise look for a service control policy, or a condition in the role's \
                      policies, that refuses EKS."
        .to_owned();
    if issues.iter().any(|issue| issue.ends_with("_USING_SLR")) {
        advice += " This code is about the service-linked role `AWSServiceRoleForAmazonEKS`, so \
                   check that too.";
    }
    let fix = Fix::by_hand(advice);
    Fault::on_role(Severity::High, &role.name, summary, evidence, fix)
}

fn health_evidence(verdict: &ClusterRole) -> Vec<String> {
    let issues = verdict.health.iter();
    issues
        .map(|(issue, message)| format!("the cluster's health: {} {}", code(issue), code(message)))
        .collect()
}
