//! CloudFormation stacks, as far as they hold node roles.

use std::collections::BTreeSet;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::{Blocker, Failure, Read, RoleName};

/// One stack. A read that is `None` was not needed, and so was not made.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Stack {
    pub id: String,
    pub name: String,
    /// In CloudFormation's words, such as `DELETE_FAILED`.
    pub status: String,
    /// The id of the stack in which it is nested.
    pub parent: Option<String>,
    /// The id of the stack at the top of its tree, if it is nested.
    pub root: Option<String>,
    /// The cluster that its tags name.
    pub cluster: Option<String>,
    /// Whether its tags name a node group or a node pool.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub tagged_for_nodes: bool,
    /// Only the exports that name a role.
    #[serde(default)]
    pub exports: Vec<Export>,
    pub resources: Option<Read<StackResources>>,
    /// The logical ids of the resources that deleting the stack may leave behind.
    pub retained: Option<Read<BTreeSet<String>>>,
    /// Those of `retained` whose `DeletionPolicy` is an expression, so that it is not certain.
    #[serde(default)]
    pub conditional: BTreeSet<String>,
    /// Why its last operation failed, where a role could be the reason.
    pub blockers: Option<Read<Vec<Blocker>>>,
}

impl Stack {
    /// Whether it is being deleted, or a deletion stopped partway.
    pub fn is_deleting(&self) -> bool {
        self.status == "DELETE_IN_PROGRESS" || self.failed_to_delete()
    }

    pub fn failed_to_delete(&self) -> bool {
        self.status == "DELETE_FAILED"
    }

    /// Whether its last operation failed or was rolled back.
    pub fn has_failed(&self) -> bool {
        self.status.ends_with("_FAILED") || self.status.contains("ROLLBACK")
    }

    pub fn is_changing(&self) -> bool {
        self.status.ends_with("_IN_PROGRESS")
    }

    pub fn has_name_or_id(&self, text: &str) -> bool {
        self.name == text || self.id == text
    }

    /// Its resources, if they were read.
    pub fn found_resources(&self) -> Option<&StackResources> {
        self.resources.as_ref()?.found()
    }

    /// Its resources that bear on nodes, or none if they were not read.
    pub fn resources(&self) -> &[StackResource] {
        self.found_resources()
            .map_or(&[], |resources| &resources.items)
    }

    pub fn blockers(&self) -> &[Blocker] {
        self.blockers
            .as_ref()
            .and_then(Read::found)
            .map_or(&[], Vec::as_slice)
    }

    pub fn failures(&self) -> impl Iterator<Item = &Failure> {
        self.exports
            .iter()
            .filter_map(|export| export.importers.as_ref()?.failure())
            .chain(self.resources.iter().filter_map(Read::failure))
            .chain(self.retained.iter().filter_map(Read::failure))
            .chain(self.blockers.iter().filter_map(Read::failure))
    }

    /// This stack and all that are nested in it. `stacks` are those of its region.
    pub fn tree<'a>(&'a self, stacks: &'a [Stack]) -> Vec<&'a Stack> {
        self.descend(stacks, |_, _| true)
    }

    /// The resources that deleting this stack deletes, each with the stack that holds it, or
    /// `None` if some of that was not read.
    pub fn doomed<'a>(
        &'a self,
        stacks: &'a [Stack],
    ) -> Option<Vec<(&'a Stack, &'a StackResource)>> {
        let mut doomed = Vec::new();
        for stack in self.descend(stacks, |parent, child| !parent.retains_nested(child)) {
            if !stack.knows_what_it_retains() {
                return None;
            }
            for resource in stack.resources() {
                if !stack.retains(resource) {
                    doomed.push((stack, resource));
                }
            }
        }
        Some(doomed)
    }

    fn found_retained(&self) -> Option<&BTreeSet<String>> {
        self.retained.as_ref()?.found()
    }

    fn retains(&self, resource: &StackResource) -> bool {
        resource.status == "DELETE_SKIPPED"
            || self
                .found_retained()
                .is_some_and(|ids| ids.contains(&resource.logical_id))
    }

    fn retains_nested(&self, child: &Stack) -> bool {
        self.resources()
            .iter()
            .any(|resource| resource.physical_id == child.id && self.retains(resource))
    }

    fn knows_what_it_retains(&self) -> bool {
        let has_resources_listed = self
            .resources
            .as_ref()
            .is_some_and(|read| read.failure().is_none());
        has_resources_listed && (self.resources().is_empty() || self.found_retained().is_some())
    }

    /// This stack and those below it, breadth first, as far as `follows(parent, child)` holds.
    fn descend<'a>(
        &'a self,
        stacks: &'a [Stack],
        follows: impl Fn(&Stack, &Stack) -> bool,
    ) -> Vec<&'a Stack> {
        let mut tree = vec![self];
        let mut next = 0;
        while let Some(&parent) = tree.get(next) {
            for child in stacks
                .iter()
                .filter(|stack| stack.parent.as_ref() == Some(&parent.id))
            {
                // A saved snapshot could hold a cycle.
                if follows(parent, child) && !tree.iter().any(|seen| seen.id == child.id) {
                    tree.push(child);
                }
            }
            next += 1;
        }
        tree
    }
}

/// An export whose value is a role's name or ARN.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Export {
    pub name: String,
    pub role: RoleName,
    /// The names of the stacks that import it.
    pub importers: Option<Read<Vec<String>>>,
}

impl Export {
    /// The stacks that import it, or none if they were not read.
    pub fn importers(&self) -> &[String] {
        self.importers
            .as_ref()
            .and_then(Read::found)
            .map_or(&[], Vec::as_slice)
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct StackResources {
    /// Those of a [`ResourceKind`].
    pub items: Vec<StackResource>,
    /// How many others there are, apart from IAM's and CDK's metadata.
    pub others: u32,
    /// The logical ids of the others that could bear on identity. See [`is_opaque_type`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub opaque: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StackResource {
    pub kind: ResourceKind,
    /// Its name in the template.
    pub logical_id: String,
    /// Its name, ARN or id in AWS.
    pub physical_id: String,
    /// In CloudFormation's words, such as `DELETE_COMPLETE`.
    pub status: String,
}

impl StackResource {
    pub fn is_deleted(&self) -> bool {
        self.status == "DELETE_COMPLETE"
    }

    pub fn is_cluster(&self, name: &str) -> bool {
        self.kind == ResourceKind::Cluster && self.physical_id == name
    }

    /// The cluster and the id of a Pod Identity association, whose ARN ends in them.
    pub fn as_association(&self) -> Option<(&str, &str)> {
        if self.kind != ResourceKind::PodIdentityAssociation {
            return None;
        }
        let (_, cluster_and_id) = self.physical_id.split_once(":podidentityassociation/")?;
        cluster_and_id.split_once('/')
    }

    /// Whether this is the node group or Fargate profile of that cluster and name.
    pub fn is_workers(&self, cluster: &str, name: &str) -> bool {
        match self.physical_id.split_once(['/', '|']) {
            Some(parts) => parts == (cluster, name),
            // CDK's custom resources go by the name alone.
            None => self.physical_id == name,
        }
    }
}

/// The types of stack resource that bear on nodes.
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
    OidcProvider,
    Addon,
    PodIdentityAssociation,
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
            "AWS::IAM::OIDCProvider" | "Custom::AWSCDKOpenIdConnectProvider" => Self::OidcProvider,
            "AWS::EKS::Addon" => Self::Addon,
            "AWS::EKS::PodIdentityAssociation" => Self::PodIdentityAssociation,
            _ => return None,
        })
    }
}

/// The custom resources of the CDK that are known to have nothing to do with identity.
const HARMLESS_CUSTOM_TYPES: [&str; 8] = [
    "Custom::AWSCDK-EKS-KubernetesObjectValue",
    "Custom::AWSCDKCfnJson",
    "Custom::CDKBucketDeployment",
    "Custom::ECRAutoDeleteImages",
    "Custom::LogRetention",
    "Custom::S3AutoDeleteObjects",
    "Custom::S3BucketNotifications",
    "Custom::VpcRestrictDefaultSG",
];

/// Whether a resource of this type could do anything, since it runs code or a template that is not
/// read.
pub fn is_opaque_type(resource_type: &str) -> bool {
    let is_aws_own = resource_type.starts_with("AWS::")
        && resource_type != "AWS::CloudFormation::CustomResource"
        && resource_type != "AWS::CloudFormation::StackSet"
        && resource_type != "AWS::ServiceCatalog::CloudFormationProvisionedProduct";
    !is_aws_own && !HARMLESS_CUSTOM_TYPES.contains(&resource_type)
}
