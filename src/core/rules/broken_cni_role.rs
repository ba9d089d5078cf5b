//! The role that the VPC CNI runs under is gone, is closed to it, or lacks its actions.

use std::collections::BTreeSet;

use super::rule::must_now_create_the_role;
use super::{
    Behaviour, Check, Explanation, Fault, Rule, behaviour_of, stack_deletes_live_role, wording,
};
use crate::core::coverage::{ClusterView, Cni, CniAccess, CniFlaw, CniRole, NodeSource, Purpose};
use crate::core::finding::{Finding, RuleId, Severity, Subject};
use crate::core::fix;
use crate::core::model::{
    ASSUME_FOR_POD_IDENTITY, ASSUME_ROLE, Arn, IpFamily, Service, TokenRefusal, WebToken,
    is_iam_name,
};
use crate::core::text::{code, codes};

pub static RULE: Rule = Rule {
    id: RuleId::new("broken-cni-role"),
    explanation: Explanation {
        severity: "high",
        detects: "The role that `aws-node` runs under does not exist, cannot be assumed by it, or \
                  may not assign addresses of the cluster's IP family. That role is its Pod \
                  Identity association's, or else the one that the add-on or its service account \
                  names, or else the role of each Linux EC2 node outside Auto Mode.",
        breaks: "`aws-node` crashes, so new nodes join and stay NotReady, and running ones run out \
                 of addresses for pods.",
        example: "The CNI's policy is taken off the node role before `aws-node` has a role of its \
                  own.",
        repair: "Create the role again, or let `aws-node` assume it and attach \
                 `AmazonEKS_CNI_Policy`; IPv6 needs a policy of your own. IRSA also needs the \
                 cluster's OIDC provider, and Pod Identity needs node roles that may call \
                 `eks-auth:AssumeRoleForPodIdentity`.",
        blind_spots: "Other CNIs, service control policies, whether the Pod Identity agent runs, \
                      and pods that started before their role was changed. A role of another \
                      account and an association's target role are unchecked. Conditions get the \
                      benefit of the doubt, except those on a token's `sub` and `aud`.",
    },
    check: Check::Cluster(check),
    behaviour: Behaviour {
        judges_role_of: Some(Purpose::Cni),
        breaks_a_link: true,
        supersedes,
        has_better_fix: must_now_create_the_role,
        ..Behaviour::USUAL
    },
};

/// Nodes have not recovered if their role came back without the CNI's rights, if `aws-node` went
/// from one broken role to another, or if a stack has finished deleting its role.
fn supersedes(new: &Finding, old: &Finding) -> bool {
    let is_same_role = new.role.is_some() && new.role == old.role;
    let was_lost = behaviour_of(old).loses_the_role;
    // The finding on an emptied instance profile may name no role.
    let had_no_role = was_lost && old.role.is_none();
    if had_no_role || old.rule == new.rule {
        return new.shares_a_source_with(old);
    }
    is_same_role && (was_lost || old.rule == stack_deletes_live_role::RULE.id)
}

fn check(cluster: &ClusterView) -> Vec<Fault> {
    let Cni::Runs(roles) = cluster.cni() else {
        return Vec::new();
    };
    roles
        .iter()
        .filter(|cni| !cni.flaws.is_empty() && !cluster.is_missing_node_role(cni.role.arn))
        .filter(|cni| !cluster.may_be_for_windows(cni))
        .map(|cni| cluster.only_to_describe(|| describe(cluster, cni)))
        .collect()
}

fn describe(cluster: &ClusterView, cni: &CniRole) -> Fault {
    let role = &cni.role;
    let sources = sources_hit(cni);
    let mut causes = Vec::new();
    let mut evidence = Vec::new();
    for flaw in &cni.flaws {
        causes.extend(cause(cni, flaw));
        evidence.extend(evidence_of(cni, flaw));
    }
    causes.extend(nodes_that_cannot_fetch(cni));
    evidence.insert(0, how_it_gets_the_role(cni));

    let summary = format!(
        "`aws-node` cannot work, so new nodes of {} stay NotReady: {}.",
        wording::sources(&sources),
        causes.join("; ")
    );
    let fix = fix::cni_role::mend(cluster, cni);
    // An annotation can hold any text, of any length.
    let fault = if Arn::role(role.arn).is_some() && is_iam_name(&role.name) {
        Fault::on_role(Severity::High, &role.name, summary, evidence, fix)
    } else {
        let subject = Subject::written_arn(role.arn);
        Fault::new(Severity::High, subject, summary, evidence, fix)
    };
    fault.affecting(&sources)
}

/// A node role that cannot fetch credentials fails only its own nodes. Every other flaw fails all.
fn sources_hit<'v, 'a>(cni: &CniRole<'v, 'a>) -> Vec<&'v NodeSource<'a>> {
    let mut sources = cni.sources.clone();
    let mut failing_roles = BTreeSet::new();
    for flaw in &cni.flaws {
        match flaw {
            CniFlaw::NodeCannotFetch(node_role) => failing_roles.insert(&node_role.name),
            _ => return sources,
        };
    }
    sources.retain(|source| {
        source
            .role()
            .is_some_and(|role| failing_roles.contains(&role))
    });
    sources
}

/// The flaw as a clause of the summary. The flaws of node roles share one clause.
fn cause(cni: &CniRole, flaw: &CniFlaw) -> Option<String> {
    let role = wording::linked_role(&cni.role);
    Some(match flaw {
        CniFlaw::Missing if Arn::role(cni.role.arn).is_none() => {
            format!("{} is no role's ARN", code(cni.role.arn))
        }
        CniFlaw::Missing => format!("its role {role} does not exist"),
        CniFlaw::Lacks(refused) => format!("role {role} may not call {}", codes(refused)),
        CniFlaw::UntrustingOfPods(refused) if refused.contains(&ASSUME_ROLE) => {
            format!("role {role} does not trust `pods.eks.amazonaws.com`")
        }
        CniFlaw::UntrustingOfPods(refused) => format!(
            "role {role} does not trust `pods.eks.amazonaws.com` for {}",
            codes(refused)
        ),
        CniFlaw::NoProvider => {
            format!("IAM lacks the OIDC provider through which it assumes role {role}")
        }
        CniFlaw::OtherAudiences(_) => {
            format!("the OIDC provider refuses the audience of its token for role {role}")
        }
        CniFlaw::RefusesToken(_) => format!("role {role} does not trust its service account"),
        CniFlaw::NodeCannotFetch(_) => return None,
    })
}

fn nodes_that_cannot_fetch(cni: &CniRole) -> Option<String> {
    let mut node_roles = Vec::new();
    for flaw in &cni.flaws {
        if let CniFlaw::NodeCannotFetch(node_role) = flaw {
            node_roles.push(&node_role.name);
        }
    }
    if node_roles.is_empty() {
        return None;
    }
    Some(format!(
        "to fetch the credentials of role {}, nodes call `{ASSUME_FOR_POD_IDENTITY}`, which {} may \
         not",
        code(&cni.role.name),
        codes(node_roles)
    ))
}

fn how_it_gets_the_role(cni: &CniRole) -> String {
    let arn = code(cni.role.arn);
    match &cni.access {
        CniAccess::NodeRole => {
            "`aws-node` has no role of its own, so it runs under the node role".to_owned()
        }
        CniAccess::PodIdentity(association) => format!(
            "Pod Identity association {} gives `aws-node` {arn}",
            code(&association.id)
        ),
        CniAccess::Irsa { is_by_addon, .. } if *is_by_addon => {
            format!("the `vpc-cni` add-on gives `aws-node` {arn}")
        }
        CniAccess::Irsa { .. } => {
            format!("the service account of `aws-node` is annotated with {arn}")
        }
    }
}

fn evidence_of(cni: &CniRole, flaw: &CniFlaw) -> Vec<String> {
    let role = &cni.role;
    match (flaw, cni.access.token()) {
        (CniFlaw::Missing, _) if Arn::role(role.arn).is_some() => wording::absence(role),
        (CniFlaw::Lacks(refused), _) => {
            let mut lines = wording::refusal(role, refused);
            if cni.ip_family == IpFamily::Ipv6 {
                lines.push("the cluster's IP family is IPv6".to_owned());
            }
            lines
        }
        (CniFlaw::UntrustingOfPods(refused), _) => {
            wording::distrust(role, Service::PodIdentity, refused)
        }
        (CniFlaw::NodeCannotFetch(node_role), _) => {
            wording::refusal(node_role, &[ASSUME_FOR_POD_IDENTITY])
        }
        (CniFlaw::NoProvider, Some(token)) => {
            vec![format!("IAM has no provider {}", code(&token.provider_arn))]
        }
        (CniFlaw::OtherAudiences(accepted), Some(token)) => vec![format!(
            "the token's audience is {}, and the provider accepts {}",
            code(&token.audience),
            codes(*accepted)
        )],
        (CniFlaw::RefusesToken(refusal), Some(token)) => refusal_of_token(refusal, token),
        _ => Vec::new(),
    }
}

fn refusal_of_token(refusal: &TokenRefusal, token: &WebToken) -> Vec<String> {
    match refusal {
        TokenRefusal::OtherProviders(providers) => vec![
            format!("the cluster's provider is {}", code(&token.provider_arn)),
            format!("OIDC providers that the role trusts: {}", codes(providers)),
        ],
        TokenRefusal::UnmetCondition {
            operator,
            key,
            values,
        } => vec![
            format!(
                "the trust policy requires {} {} {}",
                code(key),
                code(operator),
                codes(values)
            ),
            why_unmet(operator, key, values, token),
        ],
        TokenRefusal::Denied => {
            vec!["a statement denies `sts:AssumeRoleWithWebIdentity` to the provider".to_owned()]
        }
    }
}

/// A wrong issuer in the key, and a wildcard that is none, are hard to see in the condition itself.
fn why_unmet(operator: &str, key: &str, values: &[String], token: &WebToken) -> String {
    let (issuer, claim) = key.rsplit_once(':').unwrap_or_default();
    if !issuer.eq_ignore_ascii_case(&token.issuer) {
        let own_key = format!("{}:{claim}", token.issuer);
        return format!("the token has no such key, only {}", code(&own_key));
    }
    let mut line = if claim.eq_ignore_ascii_case("aud") {
        format!("the token's `aud` is {}", code(&token.audience))
    } else {
        format!("the token's `sub` is {}", code(&token.subject))
    };
    if operator.contains("StringEquals") && values.iter().any(|value| value.contains('*')) {
        line += ", and `*` is a wildcard only under `StringLike`";
    }
    line
}
