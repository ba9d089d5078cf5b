//! What a look brings to the ledger: the findings that it made, and its word on those it did not.

use jiff::Timestamp;

use super::Area;
use crate::core::audit::AccountAudit;
use crate::core::finding::{Cause, Finding, Resolution};

/// One audit of part of an account, as it concerns one place.
pub struct Look<'a> {
    /// When it began to read. What it saw is no older than this.
    pub started: Timestamp,
    pub cause: Option<&'a Cause>,
    pub seen: &'a [Finding],
    /// The areas of the place in which it covered every finding.
    pub whole_areas: Vec<Area>,
    pub resolver: &'a dyn Resolver,
}

/// Says what a look means for a finding from an earlier look.
///
/// That a look did not see a finding proves little, since it may not have covered the finding.
pub trait Resolver {
    /// Whether the look covered the finding, and could read all that the finding rests on.
    fn is_sure_of(&self, finding: &Finding) -> bool;

    /// Why a finding that the look did not see is over, or `None` if the look cannot tell.
    fn resolution(&self, finding: &Finding) -> Option<Resolution>;

    /// Whether not seeing the finding is enough to drop it before it has been announced.
    fn fails_to_confirm(&self, finding: &Finding) -> bool {
        self.resolution(finding).is_some()
    }

    /// Whether no second look will come, so that a resolution must not wait for one.
    fn is_final(&self) -> bool {
        false
    }
}

impl Resolver for AccountAudit<'_> {
    fn is_sure_of(&self, finding: &Finding) -> bool {
        self.hindsight(finding).is_sure()
    }

    fn resolution(&self, finding: &Finding) -> Option<Resolution> {
        self.hindsight(finding).resolution()
    }

    fn fails_to_confirm(&self, finding: &Finding) -> bool {
        self.hindsight(finding).fails_to_confirm()
    }
}

/// Resolves the findings that match, with no audit and no second look. It is for findings that no
/// audit will cover, such as those of an account that has left the organization.
pub struct ResolveAtOnce<Matches> {
    pub matches: Matches,
    pub reason: Resolution,
}

impl<Matches: Fn(&Finding) -> bool> Resolver for ResolveAtOnce<Matches> {
    fn is_sure_of(&self, finding: &Finding) -> bool {
        (self.matches)(finding)
    }

    fn resolution(&self, finding: &Finding) -> Option<Resolution> {
        self.is_sure_of(finding).then_some(self.reason)
    }

    fn is_final(&self) -> bool {
        true
    }
}

/// For a look that read nothing, and so can only add findings.
pub struct ResolveNothing;

impl Resolver for ResolveNothing {
    fn is_sure_of(&self, _: &Finding) -> bool {
        false
    }

    fn resolution(&self, _: &Finding) -> Option<Resolution> {
        None
    }
}
