//! Which findings a look covered and could read, and so may resolve.

use crate::core::coverage::{ClusterView, Coverage, Gap, Hides, Identity};
use crate::core::ledger::{Place, Reason, Witness};
use crate::core::model::{Call, FailureKind, Finding, Read, Severity};
use crate::core::report::Report;
use crate::core::rules::{
    self, Input, audit_incomplete, malformed_aws_auth, missing_node_role, stale_access_entry,
    unmapped_node_role, wrong_node_identity,
};

/// Ends the findings that pass a test, without having read anything.
pub(super) struct Decree<'a> {
    pub ends: &'a dyn Fn(&Finding) -> bool,
    pub reason: Reason,
}

impl Decree<'static> {
    pub const NONE: Self = Self {
        ends: &|_| false,
        reason: Reason::Fixed,
    };
}

impl Witness for Decree<'_> {
    fn is_sure_of(&self, finding: &Finding) -> bool {
        (self.ends)(finding)
    }

    fn ending(&self, finding: &Finding) -> Option<Reason> {
        self.is_sure_of(finding).then_some(self.reason)
    }

    fn is_final(&self) -> bool {
        true
    }
}

/// What a look saw.
pub(super) struct Sight<'a> {
    pub coverage: &'a Coverage<'a>,
    pub report: &'a Report,
}

impl Sight<'_> {
    /// As in [`crate::core::ledger::Look::whole`].
    pub fn wholly_covers(&self, place: &Place) -> Vec<String> {
        let account = self.coverage.account;
        match &place.cluster {
            _ if account.failure.is_some() => Vec::new(),
            Some((region, _)) => vec![region.clone()],
            None => {
                let regions = account
                    .scope
                    .regions
                    .keys()
                    .filter(|region| account.scope.has_whole_region(region))
                    .cloned();
                regions
                    .chain(account.scope.all_names.then(String::new))
                    .collect()
            }
        }
    }

    pub fn knows_to_be_gone(&self, region: &str, cluster: &str) -> bool {
        let could_hide_it = |gap: &Gap| {
            matches!(gap.hides, Hides::Everything | Hides::Sources(_))
                && gap.spans(Some(region), Some(cluster))
        };
        !self.coverage.gaps.iter().any(could_hide_it)
    }

    fn cluster_of(&self, finding: &Finding) -> Option<&ClusterView<'_>> {
        self.coverage
            .cluster(finding.region.as_ref()?, finding.cluster.as_ref()?)
    }

    fn covers(&self, finding: &Finding) -> bool {
        let scope = &self.coverage.account.scope;
        match (&finding.region, &finding.cluster, &finding.stack) {
            (Some(region), Some(cluster), _) => {
                let has_stack = finding
                    .stack_region
                    .as_ref()
                    .is_none_or(|region| scope.regions.contains_key(region));
                // A stack in another region is mostly out of sight, and stops mattering when its role or nodes go.
                let is_moot = || {
                    finding
                        .role
                        .as_ref()
                        .is_some_and(|role| self.coverage.account.iam.lacks_role(role))
                        || self.has_lost_sources(finding)
                };
                scope.has_cluster(region, cluster) && (has_stack || is_moot())
            }
            (Some(region), None, Some(stack)) => scope.has_stack(region, stack),
            (Some(region), None, None) => scope.has_whole_region(region),
            (None, ..) if finding.subject == Call::AssumeRole.as_ref() => true,
            (None, ..) => finding.role.as_ref().map_or(
                scope.all_names && finding.subject != Call::ListAccounts.as_ref(),
                |role| {
                    scope.has_name(role)
                        && self
                            .coverage
                            .account
                            .iam
                            .role(role)
                            .is_some_and(|read| read.failure().is_none())
                },
            ),
        }
    }

    fn is_blind_to(&self, finding: &Finding) -> bool {
        let reads =
            |input| rules::find(&finding.rule).is_some_and(|rule| rule.reads.contains(&input));
        let (region, cluster) = (finding.region.as_deref(), finding.cluster.as_deref());
        // These calls are made only for the sources that were found.
        let follows_from_sources = finding.rule == audit_incomplete::RULE.id
            && Call::from(finding.subject.as_str()).is_made_per_source();
        let hides = |gap: &Gap| match &gap.hides {
            Hides::Stacks => reads(Input::Stacks) && gap.region == finding.stack_region.as_deref(),
            Hides::Role(name) => {
                reads(Input::Role)
                    && finding
                        .role
                        .as_ref()
                        .is_some_and(|role| role.eq_ignore_ascii_case(name))
            }
            // A failure that may pass says nothing of the one before it.
            _ if gap.failure.call.as_ref() == finding.subject && gap.spans(region, cluster) => {
                !matches!(
                    gap.failure.kind,
                    FailureKind::Denied | FailureKind::Unauthorized
                )
            }
            Hides::Everything | Hides::Sources(_)
                if follows_from_sources && gap.region == region =>
            {
                true
            }
            _ if !gap.spans(region, cluster) => false,
            Hides::Everything => true,
            Hides::Sources(kinds) => {
                cluster.is_some()
                    && finding
                        .affected
                        .iter()
                        .any(|source| kinds.contains(&source.kind))
            }
            Hides::Instances => reads(Input::Instances),
            Hides::AwsAuth => reads(Input::AwsAuth),
            Hides::Entries => reads(Input::Entries),
            Hides::Names | Hides::Plan => false,
        };
        let identity_is_unknown = || {
            let (Some(cluster), Some(role)) = (
                self.cluster_of(finding).filter(|c| c.eks().is_some()),
                &finding.role,
            ) else {
                return false;
            };
            match cluster.identity(&self.coverage.account.role_arn(role)) {
                Identity::Entry(entry, _) => entry.policies.failure().is_some(),
                identity => matches!(identity, Identity::Unknown),
            }
        };
        let lacks_groups = reads(Input::Groups)
            && self
                .cluster_of(finding)
                .is_some_and(|cluster| !cluster.knows_every_group());
        lacks_groups
            || self.coverage.gaps.iter().any(hides)
            || reads(Input::Identity) && identity_is_unknown()
    }

    fn has_lost_sources(&self, finding: &Finding) -> bool {
        let sources = self
            .cluster_of(finding)
            .map_or(&[][..], |cluster| &cluster.sources);
        !finding.affected.is_empty()
            && !finding.affected.iter().any(|old| {
                sources
                    .iter()
                    .any(|s| s.kind == old.kind && s.name == old.name)
            })
    }

    /// The finding that has made this one moot: by keeping the same nodes out, by losing every row of aws-auth, or as
    /// another failed read of the same service.
    fn successor(&self, old: &Finding) -> Option<&Finding> {
        let barring = [
            &missing_node_role::RULE,
            &unmapped_node_role::RULE,
            &wrong_node_identity::RULE,
            &stale_access_entry::RULE,
        ];
        let bars = |finding: &Finding| barring.iter().any(|rule| rule.id == finding.rule);
        let was_on_a_row = |key: &str| {
            old.location
                .as_ref()
                .is_some_and(|location| location.key == key)
                && old.rule != malformed_aws_auth::RULE.id
        };
        let judged_identity =
            rules::find(&old.rule).is_some_and(|rule| rule.reads.contains(&Input::Identity));
        let replaces = |new: &&Finding| {
            let same_nodes = new.affected.iter().any(|source| old.affects(source))
                || old.role.is_some() && old.role == new.role;
            match new.rule.as_str() {
                rule if old.rule == audit_incomplete::RULE.id => {
                    rule == old.rule
                        && Call::from(new.subject.as_str())
                            .is_to_same_service_as(&Call::from(old.subject.as_str()))
                }
                rule if rule == malformed_aws_auth::RULE.id => {
                    new.severity >= Severity::High && was_on_a_row(&new.subject) && !bars(old)
                }
                rule if rule == missing_node_role::RULE.id => same_nodes,
                rule => {
                    same_nodes
                        && (bars(new) && bars(old)
                            || rule == unmapped_node_role::RULE.id && judged_identity)
                }
            }
        };
        let all = self.report.findings.iter().chain(
            self.report
                .suppressed
                .iter()
                .map(|suppressed| &suppressed.finding),
        );
        all.filter(|new| (&new.region, &new.cluster) == (&old.region, &old.cluster))
            .filter(replaces)
            .min_by_key(|new| new.only_lingers())
    }
}

impl Witness for Sight<'_> {
    fn is_sure_of(&self, finding: &Finding) -> bool {
        self.covers(finding) && !self.is_blind_to(finding)
    }

    /// A failed read is its region's or account's even when a look at one cluster met it, and so is the second look.
    fn doubts(&self, finding: &Finding) -> bool {
        let is_near = finding
            .region
            .as_ref()
            .is_none_or(|region| self.coverage.account.scope.regions.contains_key(region));
        self.ending(finding).is_some()
            || finding.rule == audit_incomplete::RULE.id
                && finding.cluster.is_none()
                && is_near
                && finding.subject != Call::ListAccounts.as_ref()
    }

    fn ending(&self, finding: &Finding) -> Option<Reason> {
        let account = self.coverage.account;
        if self
            .report
            .suppressed
            .iter()
            .any(|suppressed| suppressed.finding.id == finding.id)
        {
            return Some(Reason::Suppressed);
        }
        if finding
            .cluster
            .as_ref()
            .is_some_and(|name| !account.scope.cluster_globs.admits(name))
        {
            return Some(Reason::OutOfScope);
        }
        if !self.is_sure_of(finding) {
            return None;
        }
        let (cluster, rule) = (self.cluster_of(finding), rules::find(&finding.rule));
        let stacks = account
            .regions
            .iter()
            .find(|region| Some(&region.name) == finding.stack_region.as_ref())
            .map(|region| &region.stacks);
        let stack_is_gone = stacks.and_then(Read::found).is_some_and(|all| {
            !all.iter()
                .any(|stack| Some(&stack.name) == finding.stack.as_ref())
        });
        let role_is_gone = finding.region.is_none()
            && finding
                .role
                .as_ref()
                .is_some_and(|role| account.iam.lacks_role(role));
        let is_incomplete = finding.rule == audit_incomplete::RULE.id;
        let nodes_are_gone = finding.cluster.is_some()
            && (cluster.is_none() || !is_incomplete && self.has_lost_sources(finding));
        let judged_aws_auth = rule.is_some_and(|rule| rule.reads == [Input::AwsAuth]);
        Some(match cluster {
            // A successor that only lingers is never opened.
            _ if let Some(new) = self.successor(finding) => {
                if new.only_lingers() {
                    Reason::Gone
                } else {
                    Reason::Superseded
                }
            }
            _ if stack_is_gone || role_is_gone || nodes_are_gone => Reason::Gone,
            // Only tags name it now: the EKS cluster was deleted and left nodes behind.
            Some(cluster)
                if cluster.eks().is_none() && rule.is_none_or(|rule| !rule.outlives_eks()) =>
            {
                Reason::Gone
            }
            Some(cluster) if judged_aws_auth && cluster.aws_auth.is_none() => Reason::OutOfScope,
            _ if finding.rule == rules::role_name_convention::RULE.id => Reason::OutOfScope,
            _ => Reason::Fixed,
        })
    }
}
