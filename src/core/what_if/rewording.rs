//! Makes a finding speak of the file or template that would cause it.
//!
//! The rules take the changed account for the real one. In truth nothing is wrong in it yet, and
//! some of what they name does not exist.

use super::Change;
use super::footprint::Footprint;
use super::reading::Reading;
use crate::core::commands::Script;
use crate::core::finding::Finding;
use crate::core::rules::is_failed_read;

pub fn for_declared_change(
    finding: &mut Finding,
    change: &Change,
    reading: &Reading,
    footprint: &Footprint,
) {
    if has_premature_commands(finding, change, reading, footprint) {
        finding.fix.commands = Script::default();
    }
    for advice in &reading.advice {
        advice.add_to(finding);
    }
    reading.secrets.hide_in(finding);
    reading.stand_ins.replace_in(finding);
}

fn has_premature_commands(
    finding: &Finding,
    change: &Change,
    reading: &Reading,
    footprint: &Footprint,
) -> bool {
    let commands = &finding.fix.commands;
    let is_on_new_role = finding
        .role
        .as_ref()
        .is_some_and(|role| footprint.created_roles.contains(role));
    // What is changed by hand drifts from its stack.
    let would_cause_drift =
        matches!(change, Change::CloudFormation(_)) && commands.changes_something();
    !is_failed_read(finding)
        && (commands.uses_kubectl()
            || is_on_new_role
            || would_cause_drift
            || commands
                .items()
                .iter()
                .any(|item| reading.stand_ins.occur_in(item)))
}
