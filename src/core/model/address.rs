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

/// A [`ClusterId`] that owns its text.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct OwnedClusterId {
    pub region: String,
    pub name: String,
}

impl OwnedClusterId {
    pub fn new(region: &str, name: &str) -> Self {
        Self {
            region: region.to_owned(),
            name: name.to_owned(),
        }
    }

    pub fn id(&self) -> ClusterId<'_> {
        ClusterId {
            region: &self.region,
            name: &self.name,
        }
    }
}
