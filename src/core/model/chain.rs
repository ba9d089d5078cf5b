//! What a cluster's nodes depend on beside their own role: the cluster's role, the VPC CNI's role,
//! and the node classes that launch them.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{ProfileName, Read};

/// The name of the VPC CNI's DaemonSet, and usually of its service account.
pub const AWS_NODE: &str = "aws-node";
/// The namespace of the VPC CNI.
pub const KUBE_SYSTEM: &str = "kube-system";
/// The name of the VPC CNI as an EKS add-on.
pub const VPC_CNI_ADDON: &str = "vpc-cni";

/// The first release read none of this. So a failed read here is no `audit-incomplete`, and leaves
/// a check unchecked instead.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Chain {
    /// The role that EKS itself runs as. `None` for a planned cluster whose role is not known yet.
    pub role_arn: Option<String>,
    /// The issues that EKS reports on the cluster: each one's code and message.
    #[serde(default)]
    pub health: BTreeMap<String, String>,
    #[serde(default)]
    pub is_auto_mode: bool,
    /// It is a local cluster, whose control plane runs on the instances of an Outpost.
    #[serde(default)]
    pub is_on_outpost: bool,
    #[serde(default)]
    pub ip_family: IpFamily,
    /// The cluster's OIDC issuer, without `https://`.
    pub issuer: Option<String>,
    /// Absent if it is not installed as an add-on, or is being deleted.
    pub cni_addon: Read<CniAddon>,
    /// The Pod Identity association of the VPC CNI's service account.
    pub cni_association: Read<PodIdentityAssociation>,
    /// `None` while the cluster has no endpoint.
    pub kubernetes: Option<KubernetesObjects>,
}

impl Chain {
    /// The name of the service account that `aws-node` runs as, in `kube-system`.
    pub fn cni_service_account(&self) -> &str {
        let objects = self.kubernetes.as_ref();
        let daemon_set = objects.and_then(|objects| objects.cni_daemon_set.found());
        daemon_set.map_or(AWS_NODE, |daemon_set| &daemon_set.service_account)
    }

    /// Whether the CNI's DaemonSet and service account could be read, if only to find none.
    pub fn shows_cni_objects(&self) -> bool {
        self.kubernetes.as_ref().is_some_and(|objects| {
            objects.cni_daemon_set.failure().is_none()
                && objects.cni_service_account.failure().is_none()
        })
    }

    /// Whether those objects give the CNI another service account, role or audience than AWS's APIs
    /// alone would lead one to think.
    pub fn cni_objects_tell_more_than_aws(&self) -> bool {
        if self.cni_service_account() != AWS_NODE {
            return true;
        }
        // An association overrides the annotations.
        if self.cni_association.found().is_some() {
            return false;
        }
        let objects = self.kubernetes.as_ref();
        let Some(annotated) = objects.and_then(|objects| objects.cni_service_account.found())
        else {
            return false;
        };
        let addon = self.cni_addon.found();
        let addon_role = addon.and_then(|addon| addon.role_arn.as_ref());
        let role = annotated.role_arn.as_ref();
        annotated.audience.is_some() || (role.is_some() && role != addon_role)
    }

    /// The node classes that a node pool refers to, or none if they could not be read.
    pub fn node_classes(&self) -> &[NodeClass] {
        let objects = self.kubernetes.as_ref();
        let classes = objects.and_then(|objects| objects.node_classes.found());
        classes.map_or(&[], Vec::as_slice)
    }

    /// The node classes that no pool refers to, if they were read.
    pub fn idle_node_classes(&self) -> &[NodeClass] {
        let objects = self.kubernetes.as_ref();
        let unpaired = objects.and_then(|objects| objects.unpaired.as_ref());
        unpaired.map_or(&[], |unpaired| &unpaired.classes)
    }

    /// The instance profiles that its node classes name.
    pub fn profiles_of_node_classes(&self) -> impl Iterator<Item = &ProfileName> {
        let classes = self.node_classes().iter().chain(self.idle_node_classes());
        classes.filter_map(NodeClass::profile)
    }

    /// The cluster's own role and each role that is named for the CNI, even one that is overridden.
    pub fn role_arns(&self) -> impl Iterator<Item = &String> {
        let association = self.cni_association.found();
        self.role_arn
            .iter()
            .chain(association.map(|association| &association.role_arn))
            .chain(self.irsa_role_arns())
    }

    /// The roles that the service account's annotation and the add-on name for the CNI.
    pub fn irsa_role_arns(&self) -> impl Iterator<Item = &String> {
        let objects = self.kubernetes.as_ref();
        let service_account = objects.and_then(|objects| objects.cni_service_account.found());
        let annotated = service_account.and_then(|account| account.role_arn.as_ref());
        let of_addon = self
            .cni_addon
            .found()
            .and_then(|addon| addon.role_arn.as_ref());
        annotated.into_iter().chain(of_addon)
    }
}

/// The kind of address that pods get.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum IpFamily {
    #[default]
    Ipv4,
    Ipv6,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CniAddon {
    /// The role that EKS annotates the service account with, for IRSA.
    pub role_arn: Option<String>,
    /// It is being created or updated, so the service account may not have that role yet.
    #[serde(default)]
    pub is_changing: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PodIdentityAssociation {
    pub id: String,
    pub role_arn: String,
    /// A second role that the first one assumes, and that the pods then run under.
    #[serde(default)]
    pub target_role_arn: Option<String>,
    #[serde(default)]
    pub disables_session_tags: bool,
}

/// What only the cluster's Kubernetes API shows.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct KubernetesObjects {
    pub cni_daemon_set: Read<CniDaemonSet>,
    pub cni_service_account: Read<CniServiceAccount>,
    /// Those that a node pool refers to. It is empty in a cluster without their CRDs.
    pub node_classes: Read<Vec<NodeClass>>,
    /// Read only for a what-if and for `snapshot`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unpaired: Option<Unpaired>,
}

/// The classes and pools that launch nothing today, and that a change could pair up.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Unpaired {
    /// Those that no pool refers to.
    pub classes: Vec<NodeClass>,
    /// Those whose class does not exist, by name.
    pub pools: BTreeMap<String, NodeClassId>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NodeClassId {
    pub kind: NodeClassKind,
    pub name: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CniDaemonSet {
    pub service_account: String,
    /// A node selector keeps it off every node, which is how Cilium's guide switches it off.
    #[serde(default)]
    pub is_switched_off: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CniServiceAccount {
    /// The annotation `eks.amazonaws.com/role-arn`, which can be any text.
    pub role_arn: Option<String>,
    /// The annotation `eks.amazonaws.com/audience`.
    #[serde(default)]
    pub audience: Option<String>,
}

/// Karpenter's `EC2NodeClass`, or Auto Mode's `NodeClass`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NodeClass {
    pub kind: NodeClassKind,
    pub name: String,
    pub identity: NodeClassIdentity,
    /// The node pools that refer to it.
    pub pools: Vec<String>,
    /// Its conditions whose status is `False`.
    #[serde(default)]
    pub failed_conditions: Vec<FailedCondition>,
    pub created: Option<Timestamp>,
}

impl NodeClass {
    pub fn id(&self) -> NodeClassId {
        NodeClassId {
            kind: self.kind,
            name: self.name.clone(),
        }
    }

    /// The instance profile that it names, unless it names a role.
    pub fn profile(&self) -> Option<&ProfileName> {
        match &self.identity {
            NodeClassIdentity::Profile(profile) => Some(profile),
            NodeClassIdentity::Role(_) => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeClassKind {
    Karpenter,
    AutoMode,
}

impl NodeClassKind {
    pub const ALL: [Self; 2] = [Self::Karpenter, Self::AutoMode];

    /// Its API group in Kubernetes.
    pub fn group(self) -> &'static str {
        match self {
            Self::Karpenter => "karpenter.k8s.aws",
            Self::AutoMode => "eks.amazonaws.com",
        }
    }

    /// Its `kind` in Kubernetes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Karpenter => "EC2NodeClass",
            Self::AutoMode => "NodeClass",
        }
    }

    /// The kind that a pool's reference means, or `None` for another provider's class.
    ///
    /// In `v1beta1` a reference has no group, and needs no kind. One that says nothing is to
    /// Karpenter's, since Auto Mode never had that version.
    pub fn of_reference(group: &str, kind: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| {
            (group.is_empty() || group == known.group())
                && (kind.is_empty() || kind == known.name())
        })
    }
}

/// A class names either a role or an instance profile.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NodeClassIdentity {
    /// The ARN that a role of the name in `spec.role` has in the cluster's account.
    Role(String),
    Profile(ProfileName),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FailedCondition {
    /// Its `type`, such as `ValidationSucceeded`.
    pub kind: String,
    pub reason: String,
    #[serde(default)]
    pub message: String,
}
