//! Counts what one invocation did, for its metrics and its answer.

use std::cell::{Cell, RefCell};

use crate::core::finding::Finding;
use crate::core::ledger::Look;

#[derive(Debug, Default)]
pub struct Tally {
    pub looks: Cell<usize>,
    /// Findings that were announced as opened.
    pub opened: Cell<usize>,
    /// Accounts that were swept.
    pub sweeps: Cell<usize>,
    /// Messages of a batch that were handed back to the queue.
    pub failed_records: Cell<usize>,
    /// Every finding that a look saw, news or not. They are kept only if this starts as `Some`.
    pub seen: Option<RefCell<Vec<Finding>>>,
}

impl Tally {
    pub(super) fn keep_findings_of(&self, look: &Look) {
        let Some(seen) = &self.seen else {
            return;
        };
        for finding in look.seen {
            let mut finding = finding.clone();
            finding.cause = look.cause.cloned();
            seen.borrow_mut().push(finding);
        }
    }
}
