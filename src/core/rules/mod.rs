//! The rules: pure functions from a snapshot's coverage to findings. Each file holds one, with its documentation.

pub mod audit_incomplete;
pub mod blank_role_arn;
pub mod conflicting_mappings;
pub mod dangling_mapping;
pub mod duplicate_generated_role;
pub mod invalid_role_arn;
pub mod malformed_aws_auth;
pub mod malformed_role_name;
pub mod missing_node_permissions;
pub mod missing_node_role;
pub mod node_role_in_shared_stack;
pub mod privileged_node_role;
pub mod role_creation_failed;
pub mod role_name_convention;
pub mod shared_node_role;
pub mod stack_blocked_by_role;
pub mod stack_deletes_live_role;
pub mod stale_access_entry;
pub mod unexpected_instance_role;
pub mod unhealthy_node_group;
pub mod unmapped_node_role;
mod wording;
pub mod wrong_node_identity;
pub mod wrong_trust_policy;

use crate::core::aws_auth::AwsAuth;
use crate::core::config::Config;
use crate::core::coverage::{ClusterView, Coverage};
use crate::core::model::Finding;

pub static ALL: &[&Rule] = &[
    &unmapped_node_role::RULE,
    &wrong_node_identity::RULE,
    &stale_access_entry::RULE,
    &privileged_node_role::RULE,
    &blank_role_arn::RULE,
    &invalid_role_arn::RULE,
    &malformed_aws_auth::RULE,
    &conflicting_mappings::RULE,
    &dangling_mapping::RULE,
    &missing_node_role::RULE,
    &wrong_trust_policy::RULE,
    &missing_node_permissions::RULE,
    &unexpected_instance_role::RULE,
    &shared_node_role::RULE,
    &unhealthy_node_group::RULE,
    &malformed_role_name::RULE,
    &duplicate_generated_role::RULE,
    &role_name_convention::RULE,
    &role_creation_failed::RULE,
    &node_role_in_shared_stack::RULE,
    &stack_deletes_live_role::RULE,
    &stack_blocked_by_role::RULE,
    &audit_incomplete::RULE,
];

pub struct Rule {
    /// Public: suppressions and SNS filter policies depend on it.
    pub id: &'static str,
    pub severity: &'static str,
    pub detects: &'static str,
    pub breaks: &'static str,
    pub example: &'static str,
    pub repair: &'static str,
    pub blind_spots: &'static str,
    /// What must be readable, beside the finding's sources, before its absence means that it is over.
    pub reads: &'static [Input],
    /// Whether the monitor waits for a second look.
    pub settles: bool,
    check: Check,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Input {
    AwsAuth,
    Entries,
    /// The effective identity of the finding's role.
    Identity,
    /// The finding's role in IAM.
    Role,
    Instances,
    /// Every group and Fargate profile of the cluster, and not only the finding's.
    Groups,
    Stacks,
}

enum Check {
    /// Runs on every cluster, also one that only tags name.
    Cluster(fn(&ClusterView) -> Vec<Finding>),
    /// Runs on a cluster's aws-auth, or on a manifest with no cluster.
    AwsAuth(fn(&AwsAuth, Option<&ClusterView>) -> Vec<Finding>),
    /// Places its findings itself.
    Account(fn(&Coverage, &Config) -> Vec<Finding>),
    Event,
}

pub fn find(id: &str) -> Option<&'static Rule> {
    ALL.iter().copied().find(|rule| rule.id == id)
}

/// Says that there is no such rule, and which was probably meant.
pub fn unknown(id: &str) -> String {
    let nearest = ALL
        .iter()
        .map(|rule| (strsim::levenshtein(rule.id, id), rule.id))
        .min()
        .filter(|&(distance, _)| distance <= 5);
    let hint = nearest.map_or(
        "`eks-role-auditor explain` lists them".to_owned(),
        |(_, id)| format!("did you mean `{id}`?"),
    );
    format!("there is no rule {}; {hint}", crate::core::text::code(id))
}

impl Rule {
    fn stamp(&self, finding: Finding, account: Option<&str>, origin: &str) -> Finding {
        let mut finding = Finding {
            rule: self.id.to_owned(),
            account: account.map(str::to_owned),
            ..finding
        };
        finding.identify(origin);
        finding
    }

    /// Whether it also judges a cluster that only tags name.
    pub fn outlives_eks(&self) -> bool {
        self.reads.contains(&Input::Stacks)
            || [missing_node_role::RULE.id, wrong_trust_policy::RULE.id].contains(&self.id)
    }

    pub fn is_from_event_alone(&self) -> bool {
        matches!(self.check, Check::Event)
    }
}

pub fn judge_account(coverage: &Coverage, config: &Config) -> Vec<Finding> {
    let in_each = |check: &dyn Fn(&ClusterView) -> Vec<Finding>| -> Vec<Finding> {
        coverage
            .clusters
            .iter()
            .flat_map(|cluster| check(cluster).into_iter().map(|f| f.in_cluster(cluster)))
            .collect()
    };
    let judge = |rule: &'static Rule| {
        let findings = match rule.check {
            Check::Cluster(check) => in_each(&check),
            Check::AwsAuth(check) => in_each(&|c| {
                c.aws_auth
                    .as_ref()
                    .map(|map| check(map, Some(c)))
                    .unwrap_or_default()
            }),
            Check::Account(check) => check(coverage, config),
            Check::Event => Vec::new(),
        };
        findings
            .into_iter()
            .map(|finding| rule.stamp(finding, Some(&coverage.account.id), ""))
    };
    ALL.iter().copied().flat_map(judge).collect()
}

pub fn judge_manifest(aws_auth: &AwsAuth, origin: &str) -> Vec<Finding> {
    let judge = |rule: &'static Rule| {
        let findings = if let Check::AwsAuth(check) = rule.check {
            check(aws_auth, None)
        } else {
            Vec::new()
        };
        findings
            .into_iter()
            .map(|finding| rule.stamp(finding, None, origin))
    };
    ALL.iter().copied().flat_map(judge).collect()
}
