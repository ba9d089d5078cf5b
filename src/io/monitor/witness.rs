//! Which findings a look covered and could read, and so may resolve.

use crate::core::audit::AccountAudit;
use crate::core::finding::{Finding, Resolution};
use crate::core::ledger::{Place, Witness};
use crate::core::model::ClusterId;

/// Ends the findings that pass a test, without having read anything.
pub(super) struct Decree<'a> {
    pub ends: &'a dyn Fn(&Finding) -> bool,
    pub reason: Resolution,
}

impl Decree<'static> {
    pub const NONE: Self = Self {
        ends: &|_| false,
        reason: Resolution::Fixed,
    };
}

impl Witness for Decree<'_> {
    fn is_sure_of(&self, finding: &Finding) -> bool {
        (self.ends)(finding)
    }

    fn ending(&self, finding: &Finding) -> Option<Resolution> {
        self.is_sure_of(finding).then_some(self.reason)
    }

    fn is_final(&self) -> bool {
        true
    }
}

/// As in [`crate::core::ledger::Look::whole`].
pub(super) fn wholly_covers(audit: &AccountAudit, place: &Place) -> Vec<String> {
    let account = audit.coverage.unrecorded_account();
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

pub(super) fn knows_to_be_gone(audit: &AccountAudit, cluster: ClusterId) -> bool {
    !audit
        .coverage
        .gaps()
        .iter()
        .any(|gap| gap.hides_sources() && gap.spans_cluster(cluster))
}

impl Witness for AccountAudit<'_> {
    fn is_sure_of(&self, finding: &Finding) -> bool {
        self.hindsight(finding).is_sure()
    }

    fn doubts(&self, finding: &Finding) -> bool {
        self.hindsight(finding).fails_to_confirm()
    }

    fn ending(&self, finding: &Finding) -> Option<Resolution> {
        self.hindsight(finding).resolution()
    }
}
