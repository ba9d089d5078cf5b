//! Why a stack's operation failed, as read from CloudFormation's English status reasons.

use serde::{Deserialize, Serialize};

use super::{RoleName, is_iam_name};

/// A reason for a failed stack operation that may have to do with a role.
///
/// The reason's own text is not kept, because it can hold parameter values.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Blocker {
    /// An export cannot be changed or removed while another stack imports it.
    ExportInUse {
        export: String,
    },
    /// The stack imports something that no stack exports.
    ExportMissing {
        export: String,
    },
    /// A role cannot be deleted while an instance profile holds it.
    InProfile {
        logical_id: String,
        role: RoleName,
    },
    NameTaken {
        logical_id: String,
        role: RoleName,
    },
    NameTooLong {
        logical_id: String,
        role: Option<RoleName>,
    },
}

impl Blocker {
    /// Reads a status reason. If the reason is an IAM role's, `role` holds that resource's logical
    /// id and its physical id, which is empty until the role has been made.
    pub fn parse(reason: &str, role: Option<(&str, &str)>) -> Option<Self> {
        if reason.contains("as it is in use by") {
            let export = word_after(reason, "Export ").or_else(|| word_after(reason, "export "))?;
            return Some(Self::ExportInUse { export });
        }
        if let Some(export) = word_after(reason, "No export named ") {
            return Some(Self::ExportMissing { export });
        }
        let (logical_id, physical_id) = role?;
        Self::parse_for_role(reason, logical_id.to_owned(), physical_id)
    }

    fn parse_for_role(reason: &str, logical_id: String, physical_id: &str) -> Option<Self> {
        let made = if physical_id.is_empty() {
            None
        } else {
            Some(RoleName::new(physical_id))
        };
        if reason.contains("from instance profile") {
            return Some(Self::InProfile {
                logical_id,
                role: made?,
            });
        }
        if let Some((before, _)) = reason.split_once(" already exists") {
            let last_word = before
                .rsplit([' ', '"', '\''])
                .find(|word| !word.is_empty());
            let named = last_word
                .filter(|word| is_iam_name(word))
                .map(RoleName::new);
            return Some(Self::NameTaken {
                logical_id,
                role: named.or(made)?,
            });
        }
        if reason.contains("length less than or equal to 64")
            || reason.contains("expected maxLength: 64")
        {
            let quoted = reason.split('\'').nth(1).filter(|text| text.len() > 64);
            return Some(Self::NameTooLong {
                logical_id,
                role: quoted.map(RoleName::new).or(made),
            });
        }
        None
    }

    /// The existing role that it is about.
    pub fn role(&self) -> Option<&RoleName> {
        match self {
            Self::InProfile { role, .. } | Self::NameTaken { role, .. } => Some(role),
            _ => None,
        }
    }
}

fn word_after(text: &str, mark: &str) -> Option<String> {
    let (_, rest) = text.split_once(mark)?;
    rest.split_whitespace().next().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_wording_of_a_held_export_is_read() {
        let held = Blocker::ExportInUse {
            export: "net-Role".into(),
        };
        for reason in [
            "Export net-Role cannot be deleted as it is in use by pool",
            "Delete canceled. Cannot delete export net-Role as it is in use by a and b.",
            "Export net-Role cannot be updated as it is in use by pool",
        ] {
            assert_eq!(Blocker::parse(reason, None).unwrap(), held);
        }
    }

    #[test]
    fn a_taken_name_blocks_only_when_it_is_a_role() {
        let reason = "Resource handler returned message: \"node already exists in stack arn:…\"";
        let blocker = Blocker::parse(reason, Some(("Role", ""))).unwrap();
        assert_eq!(blocker.role(), Some(&RoleName::new("node")));
        assert_eq!(Blocker::parse(reason, None), None);
    }
}
