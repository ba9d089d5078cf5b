//! Judges a change before it is made: edit a copy of the snapshot, run the same rules, and compare.
//!
//! [`judge`] goes through these modules in order:
//!
//! 1. [`locate`] finds the account and the region that the change is for.
//! 2. A reader turns the change into a list of [`edits`]. [`change`] reads the simple changes
//!    itself, and leaves the others to [`stack`] and [`terraform`]. No reader alters a snapshot.
//! 3. [`apply`] makes the edits. It alone knows how AWS and EKS react to each.
//! 4. [`compare`] keeps the findings that the change adds or worsens, with the help of [`flaws`].
//!    [`unchecked`] keeps the checks that could not be made, as far as they bear on the change.
//!    [`access`] lists who gains or loses access.
//! 5. [`steps`] says in which order to do things so that the change is safe. For a switch to `API`
//!    mode, [`migration`] first works out what becomes of each row.

mod access;
mod apply;
mod change;
mod compare;
mod edits;
mod flaws;
mod locate;
mod migration;
mod stack;
mod steps;
pub mod terraform;
mod unchecked;

use std::collections::BTreeMap;

pub use change::Change;
use compare::Coverages;
use edits::{AccountEdit, ClusterSearch};
use jiff::Timestamp;
use locate::Site;

use crate::core::audit::{self, Migration, PlannedChange, Report};
use crate::core::commands::Script;
use crate::core::config::Config;
use crate::core::coverage::{Coverage, Memory};
use crate::core::finding::{Finding, nodes_reached};
use crate::core::model::{AuthMode, Call, Failure, FailureKind, Snapshot};

/// The findings that the change adds or worsens, and what could not be read or checked and so could
/// hide one.
pub fn judge(
    before: &Snapshot,
    change: &Change,
    config: &Config,
    now: Timestamp,
) -> Result<Report, String> {
    let site = locate::locate(change, before)?;
    let (after, unplaced) = snapshot_after(before, change, site, now)?;

    let report_before = audit::snapshot(before, config, now);
    let coverages = site.and_then(|site| coverages_of(site, &after));
    let mut memories = BTreeMap::new();
    if let (Some(site), Some(coverages)) = (site, &coverages) {
        memories.insert(site.account_index, access::memory_of(coverages));
    }
    let mut report = audit::snapshot_with_memories(&after, &memories, config, now);
    compare::keep_what_is_new(
        &mut report.findings,
        &report_before.findings,
        change,
        site,
        coverages.as_ref(),
    );
    if let (Some(site), Some(coverages)) = (site, &coverages) {
        unchecked::keep_what_could_hide_an_effect(&mut report.unchecked, change, site);
        compare::keep_unread_rows(&mut report.findings, &report_before.findings, coverages);
        unchecked::add_unread_rows(&mut report.unchecked, coverages);
        unchecked::add_lost_cnis(&mut report.unchecked, change, coverages);
        unchecked::add_unplaced_edits(&mut report.unchecked, &unplaced, &coverages.after);
    }
    report.extent = report_before.extent.clone();
    if change.may_write_aws_auth() {
        remove_kubectl_commands(&mut report.findings.active);
    }

    let faults: Vec<&Finding> = report.faults().collect();
    let mut planned = PlannedChange {
        description: change.description(),
        nodes: nodes_reached(faults.iter().copied()).counted,
        steps: Vec::new(),
        access: Vec::new(),
        migration: None,
    };
    if let (Some(site), Some(coverages)) = (site, &coverages) {
        let present = &coverages.before;
        planned.access = access::changes(coverages);
        planned.migration = migration_of(change, site, present);
        let migration = planned.migration.as_ref();
        planned.steps =
            steps::safe_order(change, site, present, &report_before, &faults, migration)
                .unwrap_or_default();
    }
    report.change = Some(planned);
    Ok(report)
}

fn migration_of(change: &Change, site: Site, coverage: &Coverage) -> Option<Migration> {
    match change {
        Change::AuthMode { cluster, mode } if *mode == AuthMode::Api => {
            migration::plan(site.cluster(coverage, cluster)?)
        }
        _ => None,
    }
}

/// A copy of the snapshot in which the change has been made, and the searches for a CNI's cluster
/// that failed.
fn snapshot_after(
    before: &Snapshot,
    change: &Change,
    site: Option<Site>,
    now: Timestamp,
) -> Result<(Snapshot, Vec<ClusterSearch>), String> {
    let (account_index, edits) = match site {
        Some(site) => (site.account_index, change.edits(site)),
        // A finding needs an account, so the first one stands in for the one that is not known.
        None => (0, vec![target_is_hidden()]),
    };
    // What the change creates must not look older than anything in the snapshot.
    let applied_at = now.max(before.taken_at);
    let mut after = before.clone();
    let unplaced = match after.accounts.get_mut(account_index) {
        Some(account) => apply::apply(account, edits, applied_at).map_err(change::explain)?,
        None => Vec::new(),
    };
    Ok((after, unplaced))
}

fn coverages_of<'a>(site: Site<'a>, after: &'a Snapshot) -> Option<Coverages<'a>> {
    Some(Coverages {
        before: Coverage::new(site.account, Memory::NONE),
        after: Coverage::new(after.accounts.get(site.account_index)?, Memory::NONE),
    })
}

fn target_is_hidden() -> AccountEdit {
    AccountEdit::Unknown(Failure::new(
        Call::Other("the target of the change".to_owned()),
        FailureKind::NotFound,
        "it is not in what could be read",
    ))
}

/// Nothing is wrong in the cluster yet, so a command that edits its aws-auth would be the wrong
/// advice.
fn remove_kubectl_commands(findings: &mut [Finding]) {
    for finding in findings {
        if finding.fix.commands.uses_kubectl() {
            finding.fix.commands = Script::default();
        }
    }
}
