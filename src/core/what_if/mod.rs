//! Judges a change before it is made: edit a copy of the snapshot, run the same rules, and compare.
//!
//! [`judge`] goes through these modules in order:
//!
//! 1. [`locate`] finds the account and the region that the change is for.
//! 2. A reader turns the change into a [`reading`], which is mostly a list of [`edits`]. [`change`]
//!    reads the simple changes itself, and leaves the others to [`stack`], [`manifest`],
//!    [`terraform`] and [`change_set`]. No reader alters a snapshot.
//! 3. [`apply`] makes the edits. It alone knows how AWS and EKS react to each, and it notes their
//!    [`footprint`].
//! 4. [`compare`] keeps the findings that the change adds or worsens, with the help of [`flaws`].
//!    [`failed_reads`] and [`unchecked`] keep what could not be read or checked, as far as it bears
//!    on the change. [`access`] lists who gains or loses access.
//! 5. [`steps`] says in which order to do things so that the change is safe. For a switch to `API`
//!    mode, [`migration`] first works out what becomes of each row.
//! 6. [`rewording`] makes the findings speak of the change, and not of the account.

mod access;
mod advice;
mod apply;
mod change;
pub mod change_set;
mod compare;
mod edits;
mod failed_reads;
mod flaws;
mod footprint;
mod locate;
pub mod manifest;
mod mentions;
mod migration;
mod objects;
mod reading;
mod rewording;
mod secrets;
mod stack;
mod stand_ins;
mod steps;
pub mod terraform;
mod unchecked;

use std::collections::BTreeMap;

use apply::Applied;
pub use change::Change;
use compare::Coverages;
use edits::AccountEdit;
use failed_reads::RelevantReads;
use jiff::Timestamp;
use locate::Site;
use reading::Reading;

use crate::core::audit::{self, Findings, Migration, PlannedChange, Report};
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
    let mut reading = match site {
        Some(site) => change.read(site),
        None => Reading::from(vec![target_is_hidden()]),
    };
    let edits = std::mem::take(&mut reading.edits);
    let (after, mut applied) = snapshot_after(before, edits, site, now)?;

    let report_before = audit::snapshot(before, config, now);
    let coverages = site.and_then(|site| coverages_of(site, &after));
    let mut memories = BTreeMap::new();
    if let (Some(site), Some(coverages)) = (site, &coverages) {
        memories.insert(site.account_index, access::memory_of(coverages));
        applied.footprint.add_holders_of_policies(&coverages.before);
    }
    let mut report = audit::snapshot_with_memories(&after, &memories, config, now);
    match (site, &coverages) {
        (Some(site), Some(coverages)) => {
            keep_effects(
                &mut report,
                &report_before,
                change,
                site,
                coverages,
                &applied,
            );
        }
        _ => compare::keep_what_is_new(&mut report.findings, &report_before.findings, None, None),
    }
    // What a change deletes was checked too.
    if report.coverage.len() <= report_before.coverage.len() {
        report.extent = report_before.extent.clone();
    }
    if change.is_declared() {
        let mut findings: Vec<Finding> = report.findings.all().cloned().collect();
        for finding in &mut findings {
            rewording::for_declared_change(finding, change, &reading, &applied.footprint);
        }
        // A suppression can name a role by its address or logical id, so they are tried again.
        report.findings = Findings::new(findings, config, now);
    }

    let faults: Vec<&Finding> = report.faults().collect();
    let mut planned = PlannedChange {
        description: change.description(),
        nodes: nodes_reached(faults.iter().copied()).counted,
        steps: Vec::new(),
        access: Vec::new(),
        not_judged: [reading.not_judged, applied.unpaired].concat(),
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
    reading.stand_ins.replace_beside_findings(&mut report);
    Ok(report)
}

/// Narrows the audit of the changed account to what the change does, or may do unseen.
fn keep_effects(
    report: &mut Report,
    report_before: &Report,
    change: &Change,
    site: Site,
    coverages: &Coverages,
    applied: &Applied,
) {
    let footprint = &applied.footprint;
    let reads_stacks = stack::may_delete_something_for_nodes(change, site);
    let reads = RelevantReads::new(coverages, footprint, reads_stacks);
    let old = &report_before.findings;
    compare::keep_what_is_new(&mut report.findings, old, Some(coverages), Some(&reads));
    compare::keep_unread_rows(&mut report.findings, old, coverages);

    let items = &mut report.unchecked;
    unchecked::keep_what_could_hide_an_effect(items, change, site, footprint);
    unchecked::add_unread_rows(items, coverages, footprint);
    unchecked::add_lost_cnis(items, change, coverages);
    unchecked::add_unplaced_edits(items, &applied.unplaced, &coverages.after);
}

fn migration_of(change: &Change, site: Site, coverage: &Coverage) -> Option<Migration> {
    match change {
        Change::AuthMode { cluster, mode } if *mode == AuthMode::Api => {
            migration::plan(site.cluster(coverage, cluster)?)
        }
        _ => None,
    }
}

/// A copy of the snapshot in which the edits have been made.
fn snapshot_after(
    before: &Snapshot,
    edits: Vec<AccountEdit>,
    site: Option<Site>,
    now: Timestamp,
) -> Result<(Snapshot, Applied), String> {
    // A finding needs an account, so the first one serves for one that is not known.
    let account_index = site.map_or(0, |site| site.account_index);
    // What the change creates must not look older than anything in the snapshot.
    let applied_at = now.max(before.taken_at);
    let mut after = before.clone();
    let applied = match after.accounts.get_mut(account_index) {
        Some(account) => apply::apply(account, edits, applied_at).map_err(change::explain)?,
        None => Applied::default(),
    };
    Ok((after, applied))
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
