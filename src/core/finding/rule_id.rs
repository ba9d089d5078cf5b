//! The public name of a rule.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

/// Such as `unmapped-node-role`. Suppressions, SNS filter policies and finding ids depend on it.
///
/// It is not an enum, because the ledger may hold a finding of a rule that only a later release
/// has.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RuleId(Cow<'static, str>);

impl RuleId {
    pub const fn new(id: &'static str) -> Self {
        Self(Cow::Borrowed(id))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RuleId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}
