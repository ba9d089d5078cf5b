use std::collections::BTreeSet;

use super::{Check, Input, Rule, wording};
use crate::core::coverage::{ClusterView, NodeRole, Source};
use crate::core::fix::role;
use crate::core::model::{Finding, Fix, Service, Severity};
use crate::core::text::{code, codes};

pub const RULE: Rule = Rule {
    id: "wrong-trust-policy",
    severity: "critical",
    detects: "A node role's trust policy does not let the source's service assume it: EC2, Fargate, or for hybrid nodes \
        Systems Manager or IAM Roles Anywhere.",
    breaks: "Nodes get no credentials. Running ones drop out when theirs lapse.",
    example: "A role made for a service account, which trusts only the OIDC provider, is reused for nodes.",
    repair: "Add a statement that allows `sts:AssumeRole` to the service.",
    blind_spots: "Conditions get the benefit of the doubt, except an `aws:SourceArn` that lists Fargate profiles.",
    reads: &[Input::Role],
    settles: true,
    check: Check::Cluster(check),
};

fn check(cluster: &ClusterView) -> Vec<Finding> {
    cluster
        .node_roles()
        .iter()
        .filter_map(|role| judge(&cluster.account.partition, role))
        .collect()
}

fn judge(partition: &str, node_role: &NodeRole) -> Option<Finding> {
    let trust = node_role.details?.trust.as_trust();
    let refused = |source: &&Source| {
        let profile = source
            .workers
            .filter(|_| source.service() == Service::Fargate)
            .and_then(|workers| workers.arn.as_deref());
        trust.denies(source.service()) || !trust.may_allow(source.service(), profile)
    };
    let sources: Vec<&Source> = node_role.sources.iter().copied().filter(refused).collect();
    let services: BTreeSet<Service> = sources.iter().map(|source| source.service()).collect();
    let denied = services.iter().any(|&service| trust.denies(service));
    let principals = codes(services.iter().map(|service| service.principal(partition)));
    let fix = match denied {
        true => Fix::by_hand("Remove the Deny statement from the trust policy."),
        false => Fix::new(
            "Add the service to the trust policy; its other statements stay.",
            [role::trust(partition, node_role.name, &services)],
        ),
    };
    let summary = format!(
        "Role {} does not trust {principals}, so {} can get no credentials.",
        code(node_role.name),
        wording::sources(&sources)
    );
    (!sources.is_empty()).then(|| {
        Finding::on_role(Severity::Critical, node_role.name, summary)
            .affecting(&sources)
            .evidence(
                denied.then(|| "a statement denies `sts:AssumeRole` to the service".to_owned()),
            )
            .evidence([format!(
                "services that it allows: {}",
                codes(trust.allowed_services())
            )])
            .evidence(
                trust
                    .source_arns()
                    .map(|arn| format!("`aws:SourceArn` admits {}", code(arn))),
            )
            .fix(fix)
    })
}
