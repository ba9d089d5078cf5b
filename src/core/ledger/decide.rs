//! What one look changes in the ledger. This is a pure function.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::Head;
use super::entry::{Entry, Pending, Policy, Told};
use crate::core::finding::{Cause, Finding, Resolution, Severity};
use crate::core::rules;
use crate::core::text::digest;

const HOUR: SignedDuration = SignedDuration::from_hours(1);
const DAY: SignedDuration = SignedDuration::from_hours(24);
const FLAPS: usize = 3;
const MOST_AFFECTED: usize = 300;
const MOST_COMMAND_BYTES: usize = 32 << 10;

/// What a look can say of findings that it did not make.
pub trait Witness {
    /// Whether it covered the finding and could read all that the finding rests on.
    fn is_sure_of(&self, finding: &Finding) -> bool;
    /// Why a finding that it did not see is over, or `None` if it cannot tell.
    fn ending(&self, finding: &Finding) -> Option<Resolution>;
    /// Whether not seeing the finding is enough to drop it while it is still unannounced.
    fn doubts(&self, finding: &Finding) -> bool {
        self.ending(finding).is_some()
    }
    /// Whether no second look will come, so that what it ends does not wait for one.
    fn is_final(&self) -> bool {
        false
    }
}

/// One look, as it concerns one place.
pub struct Look<'a> {
    pub started: Timestamp,
    pub cause: Option<&'a Cause>,
    pub seen: &'a [Finding],
    /// The regions of which it covered every finding here, as in [`Head::looked`].
    pub whole: Vec<String>,
    pub witness: &'a dyn Witness,
}

pub(super) struct Decision {
    /// Every entry, and whether it changed.
    pub entries: Vec<(Entry, bool)>,
    pub looked: BTreeMap<String, Timestamp>,
    pub again: Option<Timestamp>,
}

pub(super) fn decide(
    head: &Head,
    entries: Vec<Entry>,
    look: &Look,
    policy: &Policy,
    now: Timestamp,
) -> Decision {
    let mut all: BTreeMap<String, (Option<Entry>, Option<&Finding>)> = entries
        .into_iter()
        .map(|entry| (entry.finding.id.clone(), (Some(entry), None)))
        .collect();
    for finding in look.seen {
        all.entry(finding.id.clone()).or_default().1 = Some(finding);
    }
    let mut decision = Decision {
        entries: Vec::new(),
        looked: head.looked.clone(),
        again: None,
    };
    for (before, seen) in all.into_values() {
        let Some(mut entry) = before
            .clone()
            .or_else(|| Some(Entry::new(stored(seen?, None))))
        else {
            continue;
        };
        let region = seen
            .unwrap_or(&entry.finding)
            .region
            .clone()
            .unwrap_or_default();
        let newest = head
            .looked
            .get(&region)
            .copied()
            .unwrap_or_default()
            .max(entry.looked);
        // What an event alone shows, no later look contradicts.
        let from_event = seen.is_some_and(rules::is_from_event_alone);
        if look.started >= newest || from_event {
            let step = Step { look, policy, now };
            // A source that is gone can keep a finding open, and cannot start one.

            let (spoke, due) =
                match seen.filter(|finding| entry.is_live() || !finding.only_lingers()) {
                    Some(finding) => (true, step.saw(&mut entry, finding)),
                    None if before.is_none() => continue,
                    None => step.missed(&mut entry),
                };
            if spoke && !look.whole.contains(&region) {
                entry.looked = entry.looked.max(look.started);
            }
            decision.again = decision.again.into_iter().chain(due).min();
        } else if before.is_none() {
            continue;
        }
        let changed = before.as_ref() != Some(&entry);
        decision.entries.push((entry, changed));
    }
    for region in &look.whole {
        let looked = decision.looked.entry(region.clone()).or_default();
        *looked = look.started.max(*looked);
    }
    decision
}

struct Step<'a> {
    look: &'a Look<'a>,
    policy: &'a Policy,
    now: Timestamp,
}

impl Step<'_> {
    fn settle(&self, finding: &Finding) -> SignedDuration {
        if !rules::behaviour_of(finding).is_announced_at_once {
            self.policy.settle
        } else {
            SignedDuration::ZERO
        }
    }

    /// Notes that this look disagrees with the entry, and gives the time from which a look can confirm that.
    /// The wait runs from now, since the look's data may be old.
    fn disagree(&self, entry: &mut Entry, wait: SignedDuration) -> Timestamp {
        let is_first = entry.pending.is_none();
        let pending = entry.pending.get_or_insert(Pending {
            since: self.now,
            cause: None,
        });
        if let Some(cause) = self.look.cause
            && (is_first || cause.explains_better(pending.cause.as_ref(), pending.since))
        {
            pending.cause = Some(cause.clone());
        }
        if wait.is_zero() {
            self.look.started
        } else {
            pending.since + wait
        }
    }

    /// Notes an opening or a rise in severity.
    fn flare(&self, entry: &mut Entry) {
        entry.opens.retain(|&at| at + HOUR > self.now);
        entry.opens.push(self.now);
        entry.flapping = entry.opens.len() >= FLAPS;
    }

    /// Gives the time at which to look again, if any.
    fn saw(&self, entry: &mut Entry, finding: &Finding) -> Option<Timestamp> {
        if entry.open
            && entry.is_from_event_alone()
            && entry.opens.last().is_some_and(|&at| at + DAY < self.now)
        {
            *entry = Entry::new(stored(finding, None));
        }
        if entry.open {
            self.stayed(entry, finding);
            return None;
        }
        let settle = self.settle(finding);
        let oldest_source = finding
            .affected
            .iter()
            .map(|source| source.created)
            .min()
            .flatten()
            .filter(|_| !settle.is_zero());
        let grown_up = oldest_source.map(|created| created.min(self.look.started) + settle * 10);
        let due = self
            .disagree(entry, settle)
            .max(grown_up.unwrap_or_default());
        if self.look.started < due {
            return Some(due);
        }
        entry.finding = stored(
            finding,
            entry.pending.take().and_then(|pending| pending.cause),
        );
        self.flare(entry);
        (entry.open, entry.reason) = (true, None);
        (entry.revision, entry.sources) = (entry.revision + 1, source_digests(finding).collect());
        None
    }

    fn stayed(&self, entry: &mut Entry, finding: &Finding) {
        entry.pending = None;
        // A look that saw only part can raise the alarm and cannot lower it.
        let (was, is) = (entry.finding.severity, finding.severity);
        let spread = finding.cluster.is_some()
            && source_digests(finding).any(|source| !entry.sources.contains(&source));
        entry.flapping &= entry.opens.last().is_some_and(|&at| at + HOUR > self.now) || is >= was;
        if is > was
            || (is < was || spread)
                && !entry.flapping
                && self.look.witness.is_sure_of(&entry.finding)
        {
            if is > was {
                self.flare(entry);
            }
            if entry.sources.len() > 3 * MOST_AFFECTED {
                entry.sources.clear();
            }
            entry.sources.extend(source_digests(finding));
            (entry.finding, entry.revision) = (
                stored(finding, self.look.cause.cloned()),
                entry.revision + 1,
            );
        } else if is == Severity::Critical
            && matches!(entry.people, Told::Open(_))
            && entry.people_told_at + DAY <= self.now
        {
            (entry.finding, entry.remind) = (stored(finding, entry.finding.cause.take()), true);
        }
    }

    /// Says whether the look could speak of the finding, and when to look again.
    fn missed(&self, entry: &mut Entry) -> (bool, Option<Timestamp>) {
        let witness = self.look.witness;
        if !entry.open {
            return (
                entry
                    .pending
                    .take_if(|_| witness.doubts(&entry.finding))
                    .is_some(),
                None,
            );
        }
        let Some(reason) = witness
            .ending(&entry.finding)
            .filter(|_| !entry.is_from_event_alone())
        else {
            return (false, None);
        };
        let wait = match reason {
            _ if witness.is_final() => SignedDuration::ZERO,
            Resolution::Suppressed | Resolution::OutOfScope => SignedDuration::ZERO,
            // It stays open until it has been quiet for an hour, which the sweeps will show.
            _ if entry.flapping => HOUR,
            _ => self.settle(&entry.finding),
        };
        let due = self.disagree(entry, wait);
        if self.look.started < due {
            return (true, Some(due).filter(|_| wait != HOUR));
        }
        entry.finding.cause = entry.pending.take().and_then(|pending| pending.cause);
        (entry.open, entry.reason, entry.remind) = (false, Some(reason), false);
        (true, None)
    }
}

fn source_digests(finding: &Finding) -> impl Iterator<Item = String> {
    finding
        .affected
        .iter()
        .take(MOST_AFFECTED)
        .map(|source| digest(&[&source.kind.to_string(), &source.name]))
}

/// The finding, cut so that it fits a DynamoDB item and an SNS message. Commands go whole or not at all.
fn stored(finding: &Finding, cause: Option<Cause>) -> Finding {
    let mut finding = Finding {
        cause,
        ..finding.clone()
    };
    if finding.affected.len() > MOST_AFFECTED {
        let more = finding.affected.split_off(MOST_AFFECTED).len();
        finding.evidence.push(format!(
            "{more} more sources are affected; `eks-role-auditor audit` lists them all"
        ));
    }
    if finding
        .fix
        .commands
        .iter()
        .map(|command| command.as_str().len())
        .sum::<usize>()
        > MOST_COMMAND_BYTES
    {
        finding.fix.commands.clear();
        finding.fix.summary += " `eks-role-auditor audit` prints the commands.";
    }
    finding
}
