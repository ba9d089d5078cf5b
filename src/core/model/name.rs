//! The names of roles and instance profiles, which IAM compares without regard to case.

use std::cmp::Ordering;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::bare_name;

pub type RoleName = IamName<OfRole>;
pub type ProfileName = IamName<OfProfile>;

/// Marks an [`IamName`] as a role's.
#[derive(Debug, Clone)]
pub enum OfRole {}

/// Marks an [`IamName`] as an instance profile's.
#[derive(Debug, Clone)]
pub enum OfProfile {}

/// A name that is shown and stored as it was written, and is equal to itself in any other case.
///
/// It need not be a name that IAM would accept, since events and aws-auth can hold anything.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct IamName<Kind> {
    text: String,
    #[serde(skip)]
    kind: PhantomData<Kind>,
}

impl<Kind> IamName<Kind> {
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            kind: PhantomData,
        }
    }

    /// The name at the end of an ARN. A bare name is taken as it is.
    pub fn in_arn(arn: &str) -> Self {
        Self::new(bare_name(arn))
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether `text`, such as the physical id of a stack's resource, is this name.
    pub fn is(&self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }

    /// Whether this is the name at the end of the ARN.
    pub fn is_in_arn(&self, arn: &str) -> bool {
        self.is(bare_name(arn))
    }

    /// The same name in lower case, which is how ids and stored keys spell it.
    pub fn lowercased(&self) -> Self {
        Self::new(self.text.to_ascii_lowercase())
    }

    fn lowercase_bytes(&self) -> impl Iterator<Item = u8> {
        self.text.bytes().map(|byte| byte.to_ascii_lowercase())
    }
}

impl<Kind> PartialEq for IamName<Kind> {
    fn eq(&self, other: &Self) -> bool {
        self.is(&other.text)
    }
}

impl<Kind> Eq for IamName<Kind> {}

impl<Kind> Ord for IamName<Kind> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.lowercase_bytes().cmp(other.lowercase_bytes())
    }
}

impl<Kind> PartialOrd for IamName<Kind> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<Kind> Deref for IamName<Kind> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl<Kind> AsRef<str> for IamName<Kind> {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

impl<Kind> fmt::Display for IamName<Kind> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::json;

    use super::*;

    #[test]
    fn case_is_kept_and_never_compared() {
        let name = RoleName::in_arn("arn:aws:iam::111122223333:role/team/NodeRole");
        assert_eq!(json!(name), json!("NodeRole"));
        assert_eq!(name, RoleName::new("noderole"));

        let set = BTreeSet::from(["b", "A", "B", "a"].map(RoleName::new));
        assert_eq!(set.len(), 2);
        assert!(set.first().unwrap().is("a"));
    }
}
