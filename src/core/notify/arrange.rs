//! Decides which notices an alert shows, and in what order.

use std::collections::BTreeSet;

use crate::core::ledger::{Notice, Status};
use crate::core::rules;

/// A notice in its position in an alert.
pub(super) struct Item<'a> {
    pub notice: &'a Notice,
    /// It follows from a finding that stands above it.
    pub is_consequence: bool,
}

pub(super) fn is_resolved(notice: &Notice) -> bool {
    matches!(notice.status, Status::Resolved(_))
}

/// Puts open findings before resolved ones, the worst first, each followed by its consequences.
pub(super) fn arrange(notices: &[Notice]) -> Vec<Item<'_>> {
    let mut shown = without_outdated(notices);
    shown.sort_by_key(|&notice| (is_resolved(notice), notice.finding.order()));

    let mut items = Vec::new();
    for family in families(shown) {
        for (position, notice) in family.into_iter().enumerate() {
            items.push(Item {
                notice,
                is_consequence: position > 0,
            });
        }
    }
    items
}

/// A finding that both opened and resolved since the last alert is shown only as resolved.
fn without_outdated(notices: &[Notice]) -> Vec<&Notice> {
    let resolved_ids: BTreeSet<&String> = notices
        .iter()
        .filter(|notice| is_resolved(notice))
        .map(|notice| &notice.finding.id)
        .collect();
    notices
        .iter()
        .filter(|notice| is_resolved(notice) || !resolved_ids.contains(&notice.finding.id))
        .collect()
}

/// A family is a notice and those that follow from it, directly or through one another.
fn families(notices: Vec<&Notice>) -> Vec<Vec<&Notice>> {
    let mut families: Vec<Vec<&Notice>> = Vec::new();
    for notice in notices {
        match families
            .iter_mut()
            .find(|family| follows_from_any(notice, family))
        {
            Some(family) => family.push(notice),
            None => families.push(vec![notice]),
        }
    }
    families
}

fn follows_from_any(effect: &Notice, causes: &[&Notice]) -> bool {
    if is_resolved(effect) {
        return false;
    }
    let follows_from = rules::behaviour_of(&effect.finding).follows_from;
    causes
        .iter()
        .any(|cause| follows_from(&effect.finding, &cause.finding))
}
