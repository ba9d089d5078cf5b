//! IAM policies, cut down to what decides whether a node can assume its role and pull images.
//!
//! The evaluation is one-sided: it answers "no" only when no request context could make it "yes".

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wildmatch::WildMatch;

pub const PULL_ACTIONS: [&str; 3] = ["ecr:GetAuthorizationToken", "ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"];
pub const DESCRIBE_INSTANCES: &str = "ec2:DescribeInstances";
const ASSUME_ROLE: &str = "sts:AssumeRole";
const JUDGED: [&str; 5] = [PULL_ACTIONS[0], PULL_ACTIONS[1], PULL_ACTIONS[2], DESCRIBE_INSTANCES, ASSUME_ROLE];

/// A service that assumes node roles.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Service {
    Ec2,
    Fargate,
    Hybrid,
}

impl Service {
    pub fn principal(self, partition: &str) -> &'static str {
        match (self, partition) {
            (Self::Ec2, "aws-cn") => "ec2.amazonaws.com.cn",
            (Self::Ec2, "aws-iso") => "ec2.c2s.ic.gov",
            (Self::Ec2, "aws-iso-b") => "ec2.sc2s.sgov.gov",
            (Self::Ec2, _) => "ec2.amazonaws.com",
            (Self::Fargate, _) => "eks-fargate-pods.amazonaws.com",
            (Self::Hybrid, _) => "ssm.amazonaws.com",
        }
    }

    /// Suffixes differ between partitions, and IAM refuses a principal that it does not know.
    fn is(self, principal: &str) -> bool {
        let lower = principal.to_ascii_lowercase();
        let Some((service, suffix)) = lower.split_once('.') else { return false };
        (suffix.starts_with("amazonaws.") || suffix.ends_with(".gov"))
            && match self {
                Self::Ec2 => service == "ec2",
                Self::Fargate => service == "eks-fargate-pods",
                Self::Hybrid => service == "ssm" || service == "rolesanywhere",
            }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Policy {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    statements: Vec<Statement>,
    /// The document could not be understood, so it may allow anything.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    opaque: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Statement {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    deny: bool,
    /// The judged actions that an Allow may grant, or that a Deny surely refuses.
    actions: Vec<String>,
    /// Service principals; `*` is everyone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    services: Vec<String>,
    /// The Fargate profiles to which an `aws:SourceArn` condition narrows an Allow.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    source_arns: Vec<String>,
}

impl Policy {
    /// Reads a document, plain or percent-encoded as IAM returns it.
    pub fn parse(document: &str) -> Self {
        let decoded = || percent_encoding::percent_decode_str(document).decode_utf8_lossy();
        let json = serde_json::from_str::<Value>(document).or_else(|_| serde_json::from_str(&decoded()));
        match json.as_ref().map(|json| json.get("Statement")) {
            Ok(Some(statements)) => Self {
                statements: one_or_many(statements).iter().filter_map(Statement::parse).collect(),
                opaque: false,
            },
            _ => Self { statements: Vec::new(), opaque: true },
        }
    }

    pub fn may_allow(&self, action: &str) -> bool {
        self.opaque || self.about(action).any(|statement| !statement.deny)
    }

    pub fn denies(&self, action: &str) -> bool {
        self.about(action).any(|statement| statement.deny)
    }

    /// Whether, as a trust policy, it names the service in an Allow.
    pub fn names(&self, service: Service) -> bool {
        self.about(ASSUME_ROLE).any(|s| !s.deny && s.services.iter().any(|principal| service.is(principal)))
    }

    pub fn may_trust(&self, service: Service, source_arn: Option<&str>) -> bool {
        let in_reach = |statement: &Statement| {
            let matches = |arn| statement.source_arns.iter().any(|pattern| WildMatch::new(pattern).matches(arn));
            statement.source_arns.is_empty() || source_arn.is_none_or(matches)
        };
        self.opaque || self.about(ASSUME_ROLE).any(|s| !s.deny && s.concerns(service) && in_reach(s))
    }

    pub fn distrusts(&self, service: Service) -> bool {
        self.about(ASSUME_ROLE).any(|statement| statement.deny && statement.concerns(service))
    }

    pub fn trusted_services(&self) -> impl Iterator<Item = &String> {
        self.about(ASSUME_ROLE).filter(|statement| !statement.deny).flat_map(|statement| &statement.services)
    }

    pub fn source_arns(&self) -> impl Iterator<Item = &String> {
        self.statements.iter().flat_map(|statement| &statement.source_arns)
    }

    fn about<'a>(&'a self, action: &'a str) -> impl Iterator<Item = &'a Statement> {
        self.statements.iter().filter(move |statement| statement.actions.iter().any(|have| have == action))
    }
}

impl Statement {
    fn parse(json: &Value) -> Option<Self> {
        let deny = json["Effect"].as_str().is_some_and(|effect| effect.eq_ignore_ascii_case("Deny"));
        let conditional = json["Condition"].as_object().is_some_and(|conditions| !conditions.is_empty());
        if deny && (conditional || json.get("NotPrincipal").is_some()) {
            return None;
        }
        let inverted = json.get("NotAction").is_some();
        let patterns: Vec<WildMatch> = strings(&json[if inverted { "NotAction" } else { "Action" }])
            .map(|pattern| WildMatch::new(&pattern.to_ascii_lowercase()))
            .collect();
        let named = |action: &str| {
            let action = action.to_ascii_lowercase();
            patterns.iter().any(|pattern| pattern.matches(&action)) != inverted
        };
        let actions = JUDGED.into_iter().filter(|action| named(action) && reaches(json, action, deny));
        let actions: Vec<String> = actions.map(str::to_owned).collect();
        let principal = &json["Principal"];
        let everyone =
            principal == "*" || strings(&principal["AWS"]).any(|p| p == "*") || json.get("NotPrincipal").is_some();
        let services = strings(&principal["Service"]).chain(everyone.then_some("*")).map(str::to_owned).collect();
        (!actions.is_empty()).then(|| Self {
            deny,
            actions,
            services,
            source_arns: fargate_sources(&json["Condition"]),
        })
    }

    fn concerns(&self, service: Service) -> bool {
        self.services.iter().any(|principal| principal == "*" || service.is(principal))
    }
}

/// Whether the statement's resources may (Allow) or must (Deny) include those that a node asks for.
fn reaches(statement: &Value, action: &str, deny: bool) -> bool {
    if let Some(excepted) = statement.get("NotResource") {
        return !deny && !strings(excepted).any(|resource| resource == "*");
    }
    let Some(resources) = statement.get("Resource") else { return true };
    let takes_repository = PULL_ACTIONS[1..].contains(&action);
    strings(resources).any(|resource| match super::Arn::parse(resource) {
        _ if resource == "*" => true,
        None => !deny,
        Some(arn) if !WildMatch::new(arn.service).matches(action.split(':').next().unwrap_or_default()) => false,
        Some(arn) if deny => {
            takes_repository && (arn.region, arn.account) == ("*", "*") && ["*", "repository/*"].contains(&arn.resource)
        }
        // The other actions take no resource, so a statement on repositories or instances does not grant them.
        Some(arn) => takes_repository || arn.resource == "*",
    })
}

fn fargate_sources(conditions: &Value) -> Vec<String> {
    let blocks =
        ["ArnLike", "ArnEquals", "StringLike", "StringEquals"].map(|operator| conditions[operator].as_object());
    let mut values =
        blocks.into_iter().flatten().flatten().filter(|(key, _)| key.eq_ignore_ascii_case("aws:SourceArn"));
    let arns: Vec<&str> = values.next().map(|(_, value)| strings(value).collect()).unwrap_or_default();
    let understood = arns.iter().all(|arn| arn.contains(":fargateprofile/") && !arn.contains("${"));
    arns.into_iter().filter(|_| understood).map(str::to_owned).collect()
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn strings(value: &Value) -> impl Iterator<Item = &str> {
    one_or_many(value).iter().filter_map(Value::as_str)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn policy(statement: &Value) -> Policy {
        Policy::parse(&json!({"Statement": statement}).to_string())
    }

    #[test]
    fn allows_are_judged_by_action_and_resource() {
        let repository = "arn:aws-cn:ecr:*:*:repository/*";
        for (statement, token, image) in [
            (json!({"Effect": "Allow", "Action": "*", "Resource": "*"}), true, true),
            (json!([{"Effect": "Allow", "Action": ["ECR:batch*"], "Resource": ["*"]}]), false, true),
            (json!({"Effect": "Allow", "Action": "ecr:GetAuthorization?oken", "Resource": "*"}), true, false),
            (json!({"Effect": "Allow", "NotAction": "iam:*", "Resource": "*"}), true, true),
            (json!({"Effect": "Allow", "NotAction": "ecr:*", "Resource": "*"}), false, false),
            (json!({"Effect": "Allow", "Action": "ecr:*", "Resource": repository}), false, true),
            (json!({"Effect": "Allow", "Action": "*", "Resource": "arn:aws:s3:::*"}), false, false),
            (json!({"Effect": "Allow", "Action": "ecr:*", "NotResource": repository}), true, true),
            (
                json!({"Effect": "Allow", "Action": "ecr:*", "Resource": "*", "Condition": {"Bool": {"a": "b"}}}),
                true,
                true,
            ),
        ] {
            let policy = policy(&statement);
            assert_eq!(
                (policy.may_allow(PULL_ACTIONS[0]), policy.may_allow(PULL_ACTIONS[1])),
                (token, image),
                "{statement}"
            );
        }
    }

    #[test]
    fn only_a_deny_that_always_applies_counts() {
        for (statement, denied) in [
            (json!({"Effect": "Deny", "Action": "ecr:*", "Resource": "*"}), true),
            (json!({"Effect": "Deny", "NotAction": "s3:*", "Resource": "*"}), true),
            (json!({"Effect": "Deny", "Action": "ecr:*", "Resource": "arn:aws:ecr:*:*:repository/*"}), true),
            (json!({"Effect": "Deny", "Action": "ecr:*", "Resource": "arn:aws:ecr:*:*:repository/secret"}), false),
            (json!({"Effect": "Deny", "Action": "ecr:*", "NotResource": "arn:aws:ecr:*:*:repository/ours"}), false),
            (json!({"Effect": "Deny", "Action": "*", "Resource": "*", "Condition": {"Bool": {"a": "b"}}}), false),
        ] {
            assert_eq!(policy(&statement).denies(PULL_ACTIONS[1]), denied, "{statement}");
        }
    }

    #[test]
    fn trust_holds_in_every_partition_and_encoding() {
        for partition in ["aws", "aws-cn", "aws-us-gov", "aws-iso", "aws-iso-b", "aws-eusc"] {
            let principal = json!({"Service": Service::Ec2.principal(partition)});
            let plain = json!({"Statement": {"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": principal}});
            let plain = plain.to_string();
            let encoded = percent_encoding::utf8_percent_encode(&plain, percent_encoding::NON_ALPHANUMERIC).to_string();
            for document in [plain, encoded] {
                let policy = Policy::parse(&document);
                assert!(
                    policy.may_trust(Service::Ec2, None) && !policy.may_trust(Service::Fargate, None),
                    "{document}"
                );
            }
        }
    }

    #[test]
    fn a_document_that_cannot_be_understood_refuses_nothing() {
        let policy = Policy::parse("{not json");
        assert!(policy.may_allow(DESCRIBE_INSTANCES) && policy.may_trust(Service::Ec2, None));
        assert!(!policy.denies(DESCRIBE_INSTANCES) && !policy.names(Service::Ec2));
    }
}
