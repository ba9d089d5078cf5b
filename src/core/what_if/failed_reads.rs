//! Decides which failed reads a what-if reports: those that could hide an effect of its change.

use std::collections::{BTreeMap, BTreeSet};

use super::compare::Coverages;
use super::footprint::Footprint;
use crate::core::coverage::{Gap, Hides};
use crate::core::finding::{Finding, SourceKind};
use crate::core::model::RoleName;

/// The region, the cluster and the call, which together make one finding.
type Place<'a> = (Option<&'a str>, Option<&'a str>, &'a str);

/// The failed reads of the changed account that count.
pub struct RelevantReads<'a> {
    account: &'a str,
    places: BTreeSet<Place<'a>>,
}

/// What the gaps of one place hid.
#[derive(Default)]
struct Hidden<'a> {
    roles: BTreeSet<&'a RoleName>,
    sources: BTreeSet<(SourceKind, &'a str, Option<RoleName>)>,
}

impl<'a> RelevantReads<'a> {
    /// `reads_stacks` says that the change was worked out from the snapshot's stacks.
    pub fn new(coverages: &'a Coverages, footprint: &Footprint, reads_stacks: bool) -> Self {
        let Coverages { before, after } = coverages;
        let mut hidden_before = BTreeMap::<Place, Hidden>::new();
        for gap in before.gaps() {
            hidden_before.entry(place_of(gap)).or_default().add(gap);
        }
        let mut places = BTreeSet::new();
        for gap in after.gaps() {
            let was_there = hidden_before
                .get(&place_of(gap))
                .is_some_and(|hidden| hidden.covers(gap));
            if !was_there
                || (reads_stacks && gap.hides == Hides::Stacks)
                || footprint.is_hidden_by(gap, before, after)
            {
                places.insert(place_of(gap));
            }
        }
        Self {
            account: after.account().number,
            places,
        }
    }

    pub fn include(&self, failed_read: &Finding) -> bool {
        let place = (
            failed_read.region.as_deref(),
            failed_read.cluster.as_deref(),
            failed_read.subject.as_str(),
        );
        failed_read.account.as_deref() == Some(self.account) && self.places.contains(&place)
    }
}

impl<'a> Hidden<'a> {
    fn add(&mut self, gap: &'a Gap) {
        if let Hides::Role(role) = &gap.hides {
            self.roles.insert(role);
        }
        let sources = gap.sources.iter();
        self.sources
            .extend(sources.map(|source| (source.kind, source.name, source.role())));
    }

    fn covers(&self, gap: &Gap) -> bool {
        let hides_another_role =
            matches!(&gap.hides, Hides::Role(role) if !self.roles.contains(role));
        let mut sources = gap.sources.iter();
        !hides_another_role
            && sources.all(|source| {
                self.sources
                    .contains(&(source.kind, source.name, source.role()))
            })
    }
}

fn place_of<'a>(gap: &Gap<'a>) -> Place<'a> {
    (gap.region, gap.cluster, gap.failure.call.as_ref())
}
