//! What the watch compares to learn that a cluster's aws-auth has changed.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::core::model::{ConfigMap, FailureKind, Read};
use crate::core::text::digest;

const ABSENT: &str = "absent";
const UNREADABLE_PREFIX: &str = "failed: ";

/// The state of an aws-auth. It changes when the ConfigMap is edited, when it becomes unreadable
/// and when it is readable again. It is stored as one string.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Fingerprint {
    /// A digest of the ConfigMap's keys and values.
    Digest(String),
    /// The cluster has no such ConfigMap.
    Absent,
    Unreadable(Obstacle),
}

/// Why an aws-auth could not be read. It is stored, and shown by `doctor`, in these words.
#[derive(Debug, Clone, PartialEq, Eq, Display, EnumString)]
pub enum Obstacle {
    #[strum(serialize = "401")]
    Unauthorized,
    #[strum(serialize = "403")]
    Denied,
    #[strum(serialize = "no answer")]
    NoAnswer,
    /// EKS did not describe the cluster, so its endpoint is unknown.
    #[strum(serialize = "DescribeCluster")]
    NotDescribed,
    /// Words that a later release stored.
    #[strum(default)]
    Other(String),
}

impl Fingerprint {
    /// The fingerprint of a cluster that EKS did not describe.
    pub const NOT_DESCRIBED: Self = Self::Unreadable(Obstacle::NotDescribed);

    pub fn of(aws_auth: &Read<ConfigMap>) -> Self {
        match aws_auth {
            Read::Found(config_map) => {
                let mut parts = Vec::new();
                for (key, value) in &config_map.data {
                    parts.push(key.as_str());
                    parts.push(value.as_str());
                }
                Self::Digest(digest(&parts))
            }
            Read::Absent => Self::Absent,
            Read::Unreadable(failure) => Self::Unreadable(match failure.kind {
                FailureKind::Unauthorized => Obstacle::Unauthorized,
                FailureKind::Denied => Obstacle::Denied,
                _ => Obstacle::NoAnswer,
            }),
        }
    }

    /// Whether the read succeeded, if only to find no ConfigMap.
    pub fn was_read(&self) -> bool {
        !matches!(self, Self::Unreadable(_))
    }
}

impl From<String> for Fingerprint {
    fn from(stored: String) -> Self {
        if let Some(obstacle) = stored.strip_prefix(UNREADABLE_PREFIX) {
            Self::Unreadable(Obstacle::from(obstacle))
        } else if stored == ABSENT {
            Self::Absent
        } else {
            Self::Digest(stored)
        }
    }
}

impl From<Fingerprint> for String {
    fn from(fingerprint: Fingerprint) -> Self {
        match fingerprint {
            Fingerprint::Digest(digest) => digest,
            Fingerprint::Absent => ABSENT.to_owned(),
            Fingerprint::Unreadable(obstacle) => format!("{UNREADABLE_PREFIX}{obstacle}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_fingerprint_is_read_and_written_in_its_stored_form() {
        let unreadable = Fingerprint::Unreadable;
        let later = Obstacle::Other("new reason".into());
        for (stored, fingerprint) in [
            ("e3b0c44298fc1c14", Fingerprint::Digest(digest(&[]))),
            ("absent", Fingerprint::Absent),
            ("failed: 401", unreadable(Obstacle::Unauthorized)),
            ("failed: 403", unreadable(Obstacle::Denied)),
            ("failed: no answer", unreadable(Obstacle::NoAnswer)),
            ("failed: DescribeCluster", Fingerprint::NOT_DESCRIBED),
            ("failed: new reason", unreadable(later)),
        ] {
            let read: Fingerprint = serde_json::from_value(json!(stored)).unwrap();
            assert_eq!(read, fingerprint);
            assert_eq!(json!(fingerprint), json!(stored));
        }
    }
}
