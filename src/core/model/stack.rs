//! CloudFormation stacks, as far as they hold node roles.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Failure, Read};

/// A field that is `None` was not needed, and so not read.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Stack {
    pub id: String,
    pub name: String,
    pub status: String,
    pub parent: Option<String>,
    pub root: Option<String>,
    /// The cluster that its tags name.
    pub cluster: Option<String>,
    /// Only exports that name a role.
    #[serde(default)]
    pub exports: Vec<Export>,
    pub resources: Option<Read<Resources>>,
    /// Logical ids that deleting the stack leaves behind.
    pub retained: Option<Read<BTreeSet<String>>>,
    /// Those of them whose `DeletionPolicy` is an expression.
    #[serde(default)]
    pub conditional: BTreeSet<String>,
    /// Why its last operation failed, where a role could be the reason.
    pub blockers: Option<Read<Vec<Blocker>>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Export {
    pub name: String,
    pub role: String,
    pub importers: Option<Read<Vec<String>>>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Resources {
    pub items: Vec<Resource>,
    /// How many resources are neither in `items` nor IAM policies.
    pub others: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Resource {
    pub kind: ResourceKind,
    pub logical_id: String,
    pub physical_id: String,
    pub status: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ResourceKind {
    Role,
    Profile,
    Policy,
    AccessEntry,
    Stack,
    Cluster,
    Nodegroup,
    FargateProfile,
    Group,
    Instance,
}

impl ResourceKind {
    pub fn parse(resource_type: &str) -> Option<Self> {
        Some(match resource_type {
            "AWS::IAM::Role" => Self::Role,
            "AWS::IAM::InstanceProfile" => Self::Profile,
            "AWS::IAM::ManagedPolicy" => Self::Policy,
            "AWS::EKS::AccessEntry" => Self::AccessEntry,
            "AWS::CloudFormation::Stack" => Self::Stack,
            "AWS::EKS::Cluster" | "Custom::AWSCDK-EKS-Cluster" => Self::Cluster,
            "AWS::EKS::Nodegroup" => Self::Nodegroup,
            "AWS::EKS::FargateProfile" | "Custom::AWSCDK-EKS-FargateProfile" => {
                Self::FargateProfile
            }
            "AWS::AutoScaling::AutoScalingGroup" => Self::Group,
            "AWS::EC2::Instance" => Self::Instance,
            _ => return None,
        })
    }
}

impl Resource {
    /// Whether this is the node group or Fargate profile of that cluster and name.
    pub fn is_workers(&self, cluster: &str, name: &str) -> bool {
        self.physical_id
            .split_once(['/', '|'])
            .map_or(self.physical_id == name, |parts| parts == (cluster, name))
    }
}

impl Stack {
    pub fn is_deleting(&self) -> bool {
        self.status == "DELETE_IN_PROGRESS" || self.status == "DELETE_FAILED"
    }

    pub fn has_failed(&self) -> bool {
        self.status.ends_with("_FAILED") || self.status.contains("ROLLBACK")
    }

    pub fn resources(&self) -> &[Resource] {
        self.resources
            .as_ref()
            .and_then(Read::found)
            .map_or(&[], |resources| &resources.items)
    }

    pub fn blockers(&self) -> &[Blocker] {
        self.blockers
            .as_ref()
            .and_then(Read::found)
            .map_or(&[], Vec::as_slice)
    }

    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        let importers = self
            .exports
            .iter()
            .filter_map(|export| export.importers.as_ref()?.failure());
        importers
            .chain(self.resources.iter().filter_map(Read::failure))
            .chain(self.retained.iter().filter_map(Read::failure))
            .chain(self.blockers.iter().filter_map(Read::failure))
    }

    /// This stack and all that are nested in it.
    pub fn tree<'a>(&'a self, stacks: &'a [Stack]) -> Vec<&'a Stack> {
        self.descend(stacks, |_, _| true)
    }

    /// What deleting this stack deletes, or `None` if part of that is unknown.
    pub fn doomed<'a>(&'a self, stacks: &'a [Stack]) -> Option<Vec<(&'a Stack, &'a Resource)>> {
        let keeps = |stack: &Stack, resource: &Resource| {
            resource.status == "DELETE_SKIPPED"
                || stack
                    .retained
                    .as_ref()
                    .and_then(Read::found)
                    .is_some_and(|ids| ids.contains(&resource.logical_id))
        };
        let tree = self.descend(stacks, |parent, child| {
            !parent
                .resources()
                .iter()
                .any(|resource| resource.physical_id == child.id && keeps(parent, resource))
        });
        let known = |stack: &&Stack| {
            stack
                .resources
                .as_ref()
                .is_some_and(|read| read.failure().is_none())
                && (stack.resources().is_empty()
                    || stack.retained.as_ref().and_then(Read::found).is_some())
        };
        let resources = tree.iter().flat_map(|&stack| {
            stack
                .resources()
                .iter()
                .map(move |resource| (stack, resource))
        });
        tree.iter().all(known).then(|| {
            resources
                .filter(|(stack, resource)| !keeps(stack, resource))
                .collect()
        })
    }

    fn descend<'a>(
        &'a self,
        stacks: &'a [Stack],
        follow: impl Fn(&Stack, &Stack) -> bool,
    ) -> Vec<&'a Stack> {
        let (mut tree, mut next) = (vec![self], 0);
        while let Some(&parent) = tree.get(next) {
            for child in stacks
                .iter()
                .filter(|stack| stack.parent.as_ref() == Some(&parent.id))
            {
                if follow(parent, child) && !tree.iter().any(|seen| seen.id == child.id) {
                    tree.push(child);
                }
            }
            next += 1;
        }
        tree
    }
}

/// A reason for a failed stack operation. The reason's own text is not kept: it can hold parameter values.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Blocker {
    ExportInUse {
        export: String,
    },
    ExportMissing {
        export: String,
    },
    InProfile {
        logical_id: String,
        role: String,
    },
    NameTaken {
        logical_id: String,
        role: String,
    },
    NameTooLong {
        logical_id: String,
        role: Option<String>,
    },
}

impl Blocker {
    /// Reads a status reason. `role` is the logical and physical id, if the reason is an IAM role's.
    pub fn parse(reason: &str, role: Option<(&str, &str)>) -> Option<Self> {
        let word_after = |mark: &str| {
            Some(
                reason
                    .split_once(mark)?
                    .1
                    .split_whitespace()
                    .next()?
                    .to_owned(),
            )
        };
        if reason.contains("as it is in use by") {
            return word_after("Export ")
                .or_else(|| word_after("export "))
                .map(|export| Self::ExportInUse { export });
        }
        if let Some(export) = word_after("No export named ") {
            return Some(Self::ExportMissing { export });
        }
        let (logical_id, physical_id) = role?;
        let logical_id = logical_id.to_owned();
        let physical = Some(physical_id.to_owned()).filter(|id| !id.is_empty());
        let quoted = || {
            reason
                .split('\'')
                .nth(1)
                .filter(|text| text.len() > 64)
                .map(str::to_owned)
        };
        if reason.contains("from instance profile") {
            Some(Self::InProfile {
                logical_id,
                role: physical?,
            })
        } else if let Some((before, _)) = reason.split_once(" already exists") {
            let named = before
                .rsplit([' ', '"', '\''])
                .find(|word| !word.is_empty());
            let role = named
                .filter(|name| super::is_iam_name(name))
                .map(str::to_owned)
                .or(physical)?;
            Some(Self::NameTaken { logical_id, role })
        } else if reason.contains("length less than or equal to 64")
            || reason.contains("expected maxLength: 64")
        {
            Some(Self::NameTooLong {
                logical_id,
                role: quoted().or(physical),
            })
        } else {
            None
        }
    }

    /// The existing role that it is about.
    pub fn role(&self) -> Option<&str> {
        match self {
            Self::InProfile { role, .. } | Self::NameTaken { role, .. } => Some(role),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_wording_of_a_held_export_is_read() {
        for reason in [
            "Export net-Role cannot be deleted as it is in use by pool",
            "Delete canceled. Cannot delete export net-Role as it is in use by a and b.",
            "Export net-Role cannot be updated as it is in use by pool",
        ] {
            assert_eq!(
                Blocker::parse(reason, None),
                Some(Blocker::ExportInUse {
                    export: "net-Role".into()
                })
            );
        }
    }

    #[test]
    fn a_taken_name_blocks_only_when_it_is_a_role() {
        let reason =
            "Resource handler returned message: \"node already exists in stack arn:aws:…\"";
        assert_eq!(
            Blocker::parse(reason, Some(("Role", ""))).unwrap().role(),
            Some("node")
        );
        assert_eq!(Blocker::parse(reason, None), None);
    }
}
