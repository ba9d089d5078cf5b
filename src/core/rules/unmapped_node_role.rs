use super::{Check, Input, Rule, wording};
use crate::core::aws_auth::{AwsAuth, MAP_ROLES, MAP_USERS, RowRef};
use crate::core::coverage::{ClusterView, Identity, Need, NodeRole};
use crate::core::model::{Arn, AuthMode, Finding, Fix, Location, Read, Severity};
use crate::core::text::code;

pub const RULE: Rule = Rule {
    id: "unmapped-node-role",
    severity: "critical",
    detects: "A node role has neither an access entry nor an aws-auth row that the cluster's authentication mode reads. \
        The evidence names the near miss, if there is one.",
    breaks: "New nodes cannot join. Running nodes are refused at their next request and turn NotReady.",
    example: "A Terraform module renders `- rolearn:` with no value for a node group that brings its own role.",
    repair: "Create an access entry of the node's type or, in `CONFIG_MAP` mode, add a row with the role's ARN without its path.",
    blind_spots: "Nodes that carry no cluster tag, and Karpenter node classes that have made no instance or profile yet.",
    reads: &[Input::Identity],
    settles: true,
    check: Check::Cluster(check),
};

fn check(cluster: &ClusterView) -> Vec<Finding> {
    let Some(eks) = cluster.eks() else {
        return Vec::new();
    };
    let looked_in = match eks.mode {
        AuthMode::ConfigMap => "only aws-auth counts",
        AuthMode::ApiAndConfigMap => "either an access entry or an aws-auth row would do",
        AuthMode::Api => "only access entries count, and aws-auth is ignored",
    };
    let finding = |role: NodeRole| {
        let need = Need::of_all(&role.sources);
        let wanted = need.mapping(role.arn).arn;
        let summary = format!(
            "Role {} is not mapped, so {} cannot join the cluster.",
            code(role.name),
            wording::sources(&role.sources)
        );
        let miss = cluster
            .aws_auth
            .as_ref()
            .and_then(|aws_auth| near_miss(cluster, aws_auth, &role, &wanted));
        let (miss, location) = miss.unzip();
        Finding::on_role(Severity::Critical, role.name, summary)
            .affecting(&role.sources)
            .evidence(miss)
            .evidence(
                eks.aws_auth
                    .as_ref()
                    .is_some_and(Read::is_absent)
                    .then(|| "the aws-auth ConfigMap does not exist".to_owned()),
            )
            .evidence([format!(
                "nothing maps {}; in `{}` mode {looked_in}",
                code(&wanted),
                eks.mode.name()
            )])
            .at(location)
            .fix(
                match role.sources.iter().any(|source| source.is_surely_nodes()) {
                    _ if role.serves_ec2_and_fargate() => Fix::by_hand(wording::SPLIT),
                    true => cluster.map_node_role(role.arn, need),
                    false => {
                        Fix::by_hand(wording::NO_NODE).then(cluster.map_node_role(role.arn, need))
                    }
                },
            )
    };
    cluster
        .node_roles()
        .into_iter()
        .filter(|role| matches!(cluster.identity(role.arn), Identity::None))
        .map(finding)
        .collect()
}

/// What in aws-auth was probably meant to map the role.
fn near_miss(
    cluster: &ClusterView,
    aws_auth: &AwsAuth,
    role: &NodeRole,
    wanted: &str,
) -> Option<(String, Location)> {
    let mistaken = aws_auth.live_rows().find_map(|found| {
        let why = mistake(cluster, &found.row.mapping.arn, role, wanted)?;
        Some((
            format!(
                "{} has {}, which {why}",
                found.line(),
                code(&found.row.mapping.arn)
            ),
            found.locate(why),
        ))
    });
    let blank = |found: RowRef| {
        (
            format!("{} has a blank `rolearn`", found.line()),
            found.locate("probably meant for this role"),
        )
    };
    let misspelt = |found: RowRef| {
        let arn = &found.row.mapping.arn;
        (cluster.lacks(arn) && strsim::levenshtein(arn, wanted) <= 2).then(|| {
            (
                format!(
                    "{} has the similar {}, which does not exist",
                    found.line(),
                    code(arn)
                ),
                found.locate("perhaps a typo"),
            )
        })
    };
    mistaken
        .or_else(|| lost_row(aws_auth, wanted))
        .or_else(|| {
            aws_auth
                .rows(MAP_ROLES)
                .find(|found| found.row.blank)
                .map(blank)
        })
        .or_else(|| aws_auth.live_rows().find_map(misspelt))
}

fn mistake(
    cluster: &ClusterView,
    written: &str,
    role: &NodeRole,
    wanted: &str,
) -> Option<&'static str> {
    let trimmed = written.trim_matches(|c: char| c.is_whitespace() || !c.is_ascii());
    if trimmed.eq_ignore_ascii_case(wanted) {
        return Some("has stray white space");
    }
    let Some(arn) = Arn::parse(trimmed) else {
        return trimmed
            .eq_ignore_ascii_case(role.name)
            .then_some("is a name, not an ARN");
    };
    let is_role = |name: &str| name.eq_ignore_ascii_case(role.name);
    let holds_it = || {
        cluster
            .account
            .iam
            .profiles_holding(role.name)
            .any(|profile| profile.name.eq_ignore_ascii_case(arn.name()))
    };
    match arn.resource.split('/').collect::<Vec<_>>().as_slice() {
        ["instance-profile", ..] if is_role(arn.name()) || holds_it() => {
            Some("is the instance profile, not the role")
        }
        ["assumed-role", name, ..] if is_role(name) => Some("is an STS session, not the role"),
        _ if !is_role(arn.name()) => None,
        _ if arn.account != cluster.account.id => Some("is in another account"),
        _ if !arn
            .partition
            .eq_ignore_ascii_case(&cluster.account.partition) =>
        {
            Some("is in another partition")
        }
        _ if arn.has_path() => Some("includes the path, and so never matches"),
        _ => Some("is not the role's ARN"),
    }
}

/// The ARN is in the text, and the authenticator does not get as far as using it.
fn lost_row(aws_auth: &AwsAuth, wanted: &str) -> Option<(String, Location)> {
    let wanted = wanted.to_ascii_lowercase();
    aws_auth.sections.values().find_map(|section| {
        let text = section.text.to_ascii_lowercase();
        let continues = |at: usize| {
            text[at + wanted.len()..]
                .starts_with(|c: char| c.is_ascii_alphanumeric() || "_+=.@-/".contains(c))
        };
        let offset = text
            .match_indices(&wanted)
            .map(|(at, _)| at)
            .find(|&at| !continues(at))?;
        let slip = section
            .losses
            .iter()
            .rev()
            .find(|slip| slip.offset <= offset)
            .or(section.losses.first());
        let why = match (&section.broken, slip) {
            (Some(error), _) => format!(
                "the row is lost to a syntax error on {}",
                section.line(error.offset)
            ),
            (None, Some(slip)) => slip.problem.clone(),
            _ if [MAP_ROLES, MAP_USERS].contains(&section.key.as_str()) => {
                "not as the ARN of a row".to_owned()
            }
            _ => return None,
        };
        Some((
            format!("{} names the role, but {why}", section.line(offset)),
            section.locate(offset, "this does not take effect"),
        ))
    })
}
