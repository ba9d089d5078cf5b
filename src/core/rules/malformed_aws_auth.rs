use super::{Check, Input, Rule};
use crate::core::aws_auth::{AwsAuth, MAP_ROLES, Section, SyntaxError};
use crate::core::coverage::{Binding, ClusterView, Identity, Source};
use crate::core::fix::cluster::edit_aws_auth;
use crate::core::model::{Finding, Severity};

pub const RULE: Rule = Rule {
    id: "malformed-aws-auth",
    severity: "critical if nodes rely on a `mapRoles` that does not parse, otherwise high; medium if it parses with losses",
    detects: "A key of aws-auth does not parse, or parses while something is silently dropped or blanked: an unknown key, \
        a value of the wrong type, a repeated key, a second document, a dedented row. Also what authenticator versions \
        read differently, such as `roleARN`; the newest version decides whether a role is mapped.",
    breaks: "The authenticator says nothing of what it drops. A syntax error loses every row of that key at once.",
    example: "`username: {{SessionName}}` without quotes, in anyone's row, unmaps all the nodes.",
    repair: "Edit the line that the finding points at. `eks-role-auditor check` judges a manifest before it is applied.",
    blind_spots: "The authenticator inside EKS is not public; this follows the open-source one. Nesting deeper than 100 \
        levels is reported as not parsing.",
    reads: &[Input::AwsAuth],
    settles: true,
    check: Check::AwsAuth(check),
};

fn check(aws_auth: &AwsAuth, cluster: Option<&ClusterView>) -> Vec<Finding> {
    let finding = |section: &Section| match &section.broken {
        Some(error) => Some(broken(section, error, cluster)),
        None => lossy(section, cluster),
    };
    aws_auth.sections.values().filter_map(finding).collect()
}

fn broken(section: &Section, error: &SyntaxError, cluster: Option<&ClusterView>) -> Finding {
    let stranded = |cluster: &ClusterView, source: &Source| matches!(source.binding, Binding::Role(arn) if matches!(cluster.identity(arn), Identity::None | Identity::WholeAccount));
    let for_roles = cluster.filter(|_| section.key == MAP_ROLES);
    let sources: Vec<&Source> = for_roles
        .iter()
        .flat_map(|c| c.sources.iter().filter(|s| stranded(c, s)))
        .collect();
    let severity = sources
        .iter()
        .map(|source| source.ceiling())
        .fold(Severity::High, Severity::max);
    Finding::new(
        severity,
        &section.key,
        format!(
            "`{}` in aws-auth does not parse, so every row in it is lost.",
            section.key
        ),
    )
    .listing(&sources)
    .evidence([format!("{}: {}", section.line(error.offset), error.problem)])
    .at(Some(section.locate(error.offset, &error.problem)))
    .fix(edit_aws_auth(
        cluster,
        "Mend the YAML at that line or just above it.",
        |_| None,
    ))
}

fn lossy(section: &Section, cluster: Option<&ClusterView>) -> Option<Finding> {
    let first = section.losses.first()?;
    let summary = format!(
        "Part of {} in aws-auth is not read as it is written: {}.",
        section.key_name(),
        first.problem.trim_end_matches('?')
    );
    Some(
        Finding::new(Severity::Medium, &section.key, summary)
            .evidence(
                section
                    .losses
                    .iter()
                    .map(|slip| format!("{}: {}", section.line(slip.offset), slip.problem)),
            )
            .at(Some(section.locate(first.offset, "not read as written")))
            .fix(edit_aws_auth(
                cluster,
                "Correct or remove what the evidence names.",
                |_| None,
            )),
    )
}
