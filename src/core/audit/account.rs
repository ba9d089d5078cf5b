//! Runs the rules on one account.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::Findings;
use super::resolution::Hindsight;
use crate::core::commands::Script;
use crate::core::config::Config;
use crate::core::coverage::{ClusterView, Coverage, Dependencies, Memory};
use crate::core::finding::{Finding, RuleId};
use crate::core::model::{Account, ClusterId};
use crate::core::rules::{self, Check, Fault, Rule};

/// The audit of one account: what was found, and what each rule looked at.
pub struct AccountAudit<'a> {
    pub coverage: Coverage<'a>,
    pub findings: Findings,
    /// By rule and cluster. A rule that runs once for the account has no cluster here.
    looked_at: BTreeMap<(RuleId, Option<ClusterId<'a>>), Dependencies>,
}

/// The result of running one rule once.
struct RuleRun<'a> {
    cluster: Option<ClusterId<'a>>,
    faults: Vec<Fault>,
    looked_at: Dependencies,
}

impl<'a> AccountAudit<'a> {
    pub fn new(account: &'a Account, memory: &'a Memory, config: &Config, now: Timestamp) -> Self {
        let coverage = Coverage::new(account, memory);
        let mut findings = Vec::new();
        let mut looked_at = BTreeMap::new();
        for rule in rules::ALL {
            for mut run in run_rule(rule, &coverage, config) {
                Fault::tell_namesakes_apart(&mut run.faults);
                findings.extend(
                    run.faults
                        .into_iter()
                        .map(|fault| fault.found_in_account(&rule.id, &account.id)),
                );
                looked_at.insert((rule.id.clone(), run.cluster), run.looked_at);
            }
        }
        Script::allow_for_one_another(findings.iter_mut().map(|finding| &mut finding.fix.commands));
        Self {
            coverage,
            findings: Findings::new(findings, config, now),
            looked_at,
        }
    }

    /// What this audit can say of a finding that an earlier one made.
    pub fn hindsight<'h>(&'h self, finding: &'h Finding) -> Hindsight<'h> {
        Hindsight::new(
            &self.coverage,
            &self.findings,
            finding,
            self.dependencies_of(finding),
        )
    }

    /// What the finding's rule looked at, in the finding's cluster, during this audit.
    fn dependencies_of(&self, finding: &Finding) -> Dependencies {
        let cluster = finding
            .cluster_id()
            .and_then(|id| self.coverage.cluster(id))
            .map(ClusterView::id);
        let in_cluster = self.looked_at.get(&(finding.rule.clone(), cluster));
        let in_account = self.looked_at.get(&(finding.rule.clone(), None));
        in_cluster.or(in_account).cloned().unwrap_or_default()
    }
}

fn run_rule<'a>(rule: &Rule, coverage: &Coverage<'a>, config: &Config) -> Vec<RuleRun<'a>> {
    match rule.check {
        Check::Cluster(check) | Check::ClusterOrManifest { cluster: check, .. } => {
            run_in_each_cluster(coverage, check)
        }
        Check::AwsAuth(check) => {
            run_in_each_cluster(coverage, |cluster| match cluster.aws_auth() {
                Some(aws_auth) => check(aws_auth, Some(cluster)),
                None => Vec::new(),
            })
        }
        Check::Account(check) | Check::FailedReads(check) => {
            vec![run_once(coverage, || check(coverage))]
        }
        Check::Naming(check) => vec![run_once(coverage, || check(coverage, &config.naming))],
        Check::RefusedRole(_) => Vec::new(),
    }
}

fn run_once<'a>(coverage: &Coverage, check: impl FnOnce() -> Vec<Fault>) -> RuleRun<'a> {
    let (faults, looked_at) = coverage.record(check);
    RuleRun {
        cluster: None,
        faults,
        looked_at,
    }
}

fn run_in_each_cluster<'a>(
    coverage: &Coverage<'a>,
    check: impl Fn(&ClusterView) -> Vec<Fault>,
) -> Vec<RuleRun<'a>> {
    let mut runs = Vec::new();
    for cluster in coverage.clusters() {
        let (faults, looked_at) = coverage.record(|| check(cluster));
        let faults = faults
            .into_iter()
            .map(|fault| fault.in_cluster(cluster.id()))
            .collect();
        runs.push(RuleRun {
            cluster: Some(cluster.id()),
            faults,
            looked_at,
        });
    }
    runs
}
