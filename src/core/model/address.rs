//! What it takes to name an account or a cluster, without anything that was read of it.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AccountId<'a> {
    pub partition: &'a str,
    /// The twelve digits.
    pub number: &'a str,
}

/// A cluster within an account.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClusterId<'a> {
    pub region: &'a str,
    pub name: &'a str,
}
