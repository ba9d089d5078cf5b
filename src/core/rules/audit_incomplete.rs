use std::collections::{BTreeMap, BTreeSet};

use super::{Check, Rule};
use crate::core::config::Config;
use crate::core::coverage::{ClusterView, Coverage, Gap, Hides, Source};
use crate::core::fix::cluster::edit_aws_auth;
use crate::core::model::{AuthMode, Call, Failure, FailureKind, Finding, Fix, Severity};
use crate::core::text::{code, codes, shell};

pub const RULE: Rule = Rule {
    id: "audit-incomplete",
    severity: "high when a node role's verdict is unknown, otherwise medium; critical for a lock-out",
    detects: "A read failed. No other rule fires or resolves on what could not be read. In the monitor it is critical when \
        a `CONFIG_MAP` cluster that could be read before answers 401: an overwritten aws-auth locks the auditor out with the nodes.",
    breaks: "A fault in what could not be read would go unseen.",
    example: "The auditor's role is not mapped in a cluster, or its private endpoint is out of reach.",
    repair: "Allow the call that the finding names. `eks-role-auditor grant` prints what lets a role read aws-auth.",
    blind_spots: "A 401 looks the same whether aws-auth was wiped or only the auditor's row was removed.",
    reads: &[],
    settles: true,
    check: Check::Account(check),
};

fn check(coverage: &Coverage, _: &Config) -> Vec<Finding> {
    let mut by_call = BTreeMap::<_, Vec<&Gap>>::new();
    for gap in &coverage.gaps {
        by_call
            .entry((gap.region, gap.cluster, &gap.failure.call))
            .or_default()
            .push(gap);
    }
    by_call
        .values()
        .filter_map(|gaps| finding(coverage, gaps))
        .collect()
}

fn finding(coverage: &Coverage, gaps: &[&Gap]) -> Option<Finding> {
    let gap = gaps.iter().rev().max_by_key(|gap| gap.grave)?;
    let failure = gap.failure;
    let sources: Vec<&Source> = gaps.iter().flat_map(|gap| &gap.sources).collect();
    let roles: BTreeSet<&str> = sources
        .iter()
        .filter_map(|source| source.binding.role())
        .collect();
    let lost = match gap.hides {
        Hides::Everything => "nothing here could be checked",
        Hides::Sources(_) => "some nodes could not be checked",
        Hides::Plan => "the effect of the change is unknown",
        _ if gap.grave => "it is unknown whether these nodes can join",
        Hides::Instances => "the roles of running instances were not checked",
        Hides::AwsAuth => "its rows were not checked",
        Hides::Entries => "some access entries were not checked",
        Hides::Role(_) => "some roles were not checked",
        Hides::Names => "the names of roles that run no nodes were not checked",
        Hides::Stacks => "stacks were not checked",
    };
    let summary = match failure.kind {
        FailureKind::UnknownUntilApply => {
            format!(
                "{} is not known until apply, so {lost}.",
                code(failure.call.as_ref())
            )
        }
        FailureKind::Other if gap.hides == Hides::Plan => {
            format!("{} is not known, so {lost}.", code(failure.call.as_ref()))
        }
        FailureKind::NotFound => format!(
            "{} could not be found, so {lost}.",
            code(failure.call.as_ref())
        ),
        _ if failure.call == Call::GetAwsAuth => format!("aws-auth could not be read, so {lost}."),
        _ => format!("{} failed, so {lost}.", code(failure.call.as_ref())),
    };
    let cluster = gap
        .region
        .zip(gap.cluster)
        .and_then(|(region, name)| coverage.cluster(region, name));
    let shut_out = cluster
        .filter(|_| failure.kind == FailureKind::Unauthorized)
        .and_then(|c| c.eks())
        .filter(|eks| eks.read_before);
    let messages: BTreeSet<String> = gaps.iter().map(|gap| code(&gap.failure.message)).collect();
    let mut evidence: Vec<String> = messages.into_iter().take(3).collect();
    // Slack shows only the first line: for a 401 that is who is at risk, and otherwise why the read failed.
    if !roles.is_empty() {
        let doubt = if shut_out.is_some() {
            ", if aws-auth was overwritten"
        } else {
            ""
        };
        let at = if shut_out.is_some() {
            0
        } else {
            evidence.len()
        };
        evidence.insert(at, format!("node roles at risk{doubt}: {}", codes(&roles)));
    }
    let mut finding = Finding::new(
        if gap.grave {
            Severity::High
        } else {
            Severity::Medium
        },
        failure.call.as_ref(),
        summary,
    )
    .listing(&sources)
    .evidence(evidence)
    .fix(remedy(failure, gap));
    (finding.region, finding.cluster) = (
        gap.region.map(str::to_owned),
        gap.cluster.map(str::to_owned),
    );
    if let Some(cluster) =
        cluster.filter(|_| shut_out.is_some_and(|eks| eks.mode == AuthMode::ConfigMap))
    {
        finding.severity = Severity::Critical;
        finding.summary =
            "The cluster has locked the auditor out. aws-auth was probably overwritten, which unmaps the nodes too."
                .into();
        finding.fix = after_lock_out(cluster);
    }
    Some(finding)
}

fn after_lock_out(cluster: &ClusterView) -> Fix {
    let restore = "The cluster's creator can still get in: restore aws-auth with their credentials, with which \
        `eks-role-auditor audit` prints the missing node rows.";
    let [switch, _] = cluster.switch_mode(AuthMode::ApiAndConfigMap);
    // People paste a block whole, and this cannot be undone.
    edit_aws_auth(Some(cluster), restore, |_| None).then(Fix::new(
        "Only if nobody can get in, uncomment the last command: it turns on access entries, for good, and EKS maps the \
         managed groups again.",
        [format!("# {switch}")],
    ))
}

fn remedy(failure: &Failure, gap: &Gap) -> Fix {
    let on_cluster = failure.call == Call::GetAwsAuth;
    Fix::by_hand(match failure.kind {
        FailureKind::Denied | FailureKind::Unauthorized if on_cluster => {
            let (cluster, region) = (shell(gap.cluster.unwrap_or_default()), shell(gap.region.unwrap_or_default()));
            let role = failure.caller.as_deref().map(|arn| format!(" --role-arn {}", shell(arn))).unwrap_or_default();
            let advice = "Let the auditor's role read aws-auth. This prints the commands for a cluster administrator.";
            return Fix::new(advice, [format!("eks-role-auditor grant {cluster} --region {region}{role}")]);
        }
        FailureKind::Unreachable if on_cluster => {
            "Run the auditor where it reaches the endpoint: in the cluster's VPC, or from an address that the cluster allows.".into()
        }
        FailureKind::Denied if failure.call == Call::AssumeRole => "Install the member role in this account, and let it trust the auditor's role. On the command line, `--member-role` names a role that trusts you.".into(),
        FailureKind::Denied if failure.is_scp_denial() => format!("Exempt the auditor's role from the service control policy that denies {}.", code(failure.call.as_ref())),
        FailureKind::Denied => format!("Allow {} to the auditor's role.", code(failure.call.as_ref())),
        FailureKind::Throttled => "The call was throttled through every retry. Audit again, or narrow the scope.".into(),
        FailureKind::Unreachable => "Check that the auditor can reach AWS's endpoints; in a VPC it needs NAT or interface endpoints.".into(),
        FailureKind::UnknownUntilApply => "Apply what the value depends on first, with `-target`, then plan and check again.".into(),
        FailureKind::NotFound => "Check the credentials, `--account` and `--region`, or take a new snapshot.".into(),
        _ if gap.hides == Hides::Plan => "Work out the value yourself, or write it out in the template.".into(),
        _ => "Audit again. If it lasts, the evidence has the service's own words.".to_owned(),
    })
}
