//! The edits to an account that every kind of change is translated into.
//!
//! An edit is plain data. It says what is asked of AWS, and neither who asks nor what AWS does in
//! response. Edits are applied in order, so a reader must list them in the order in which its tool
//! would make them.
//!
//! Where a reader cannot tell what a change does, it gives one of the `Unknown` edits. The thing
//! then counts as unreadable, and the rules treat it as they treat any failed read.

use std::collections::{BTreeMap, BTreeSet};

use crate::core::model::{
    AWS_NODE, AuthMode, Call, ClusterId, ConfigMap, EntryType, Failure, FailureKind, IpFamily,
    NodeClassId, OwnedClusterId, PodIdentityAssociation, PolicyDocument, ProfileName, Read,
    RoleName, Stall,
};

#[derive(Debug, PartialEq)]
pub enum AccountEdit {
    Role(RoleName, RoleEdit),
    /// An edit to the policies that a role has.
    Grants(RoleName, GrantsEdit),
    Profile(ProfileName, ProfileEdit),
    /// An edit to a managed policy.
    Policy {
        arn: String,
        edit: PolicyEdit,
    },
    /// An edit to the OIDC provider of this issuer, which is without `https://`.
    OidcProvider {
        issuer: String,
        edit: ProviderEdit,
    },
    /// An OIDC provider is created, and it is not known for which issuer.
    UnknownOidcProvider(Failure),
    /// Edits to the CNI of a cluster that is looked for. If the search fails, the change is not
    /// refused, and the CNI of each cluster that could be meant is left unchecked.
    Cni(ClusterSearch, Vec<CniEdit>),
    /// Without a region, the cluster is created in the account's first.
    CreateCluster {
        region: Option<String>,
        name: String,
        settings: NewCluster,
    },
    /// Edits nothing, and refuses the change if the account surely has no such cluster by now.
    RequireCluster {
        name: String,
    },
    /// The cluster is looked for even if the list is empty, so that a missing one is reported.
    InCluster(ClusterTarget, Vec<ClusterEdit>),
    /// An edit to a launch template or a launch configuration.
    Launch {
        region: Option<String>,
        target: LaunchTarget,
        edit: LaunchEdit,
    },
    /// Creates an Auto Scaling group, or overwrites it.
    PutScalingGroup(GroupSettings),
    /// Deletes an Auto Scaling group and its instances. Without a region, it does so in all.
    DeleteScalingGroup {
        region: Option<String>,
        name: String,
    },
    TerminateInstance {
        region: String,
        id: String,
    },
    /// Removes only the stacks themselves. Each of their resources needs an edit of its own.
    RemoveStacks {
        region: String,
        ids: BTreeSet<String>,
    },
    /// A step that the reader knows to fail, from the order in which its tool works.
    Stall(Stall),
    /// An edit that counts only if a text, such as an export's value, is the name of a role.
    IfRoleExists(RoleName, Box<AccountEdit>),
    /// A part of the change of which not even the target is known.
    Unknown(Failure),
}

#[derive(Debug, PartialEq)]
pub enum RoleEdit {
    /// The new role trusts nobody and has no policies. `by` is the resource that asks for it.
    Create {
        arn: String,
        by: String,
    },
    /// Takes the role out of every instance profile.
    LeaveProfiles,
    SetTrust(PolicyDocument),
    /// Sets the permissions boundary to the policy with this ARN, or removes it.
    SetBoundary(Option<String>),
    Delete,
    Unknown(Failure),
}

#[derive(Debug, PartialEq)]
pub enum GrantsEdit {
    Attach {
        arn: String,
    },
    Detach {
        arn: String,
    },
    /// Attaches these managed policies, and detaches all others.
    AttachOnly {
        arns: Vec<String>,
    },
    PutInline {
        name: String,
        document: PolicyDocument,
    },
    DeleteInline {
        name: String,
    },
    /// Puts these inline policies, by name, and deletes all others.
    PutOnlyInline(BTreeMap<String, PolicyDocument>),
    /// Deletes every inline policy but these.
    KeepOnlyInline {
        names: BTreeSet<String>,
    },
    Unknown(Failure),
}

#[derive(Debug, PartialEq)]
pub enum ProfileEdit {
    /// Creates the instance profile, or overwrites it. `by` is the resource that asks for it.
    Put {
        path: String,
        role: Option<RoleName>,
        by: String,
    },
    Delete,
    Unknown(Failure),
}

#[derive(Debug, PartialEq)]
pub enum PolicyEdit {
    /// Creates the managed policy, or overwrites it.
    Put(PolicyDocument),
    /// The change relies on the policy. If the account lacks it, what it allows is unknown.
    Require {
        if_missing: Failure,
    },
    Delete,
    Unknown(Failure),
}

#[derive(Debug, PartialEq)]
pub enum ProviderEdit {
    /// Creates the provider, or overwrites its audiences.
    Put {
        audiences: Vec<String>,
    },
    Delete,
    Unknown(Failure),
}

#[derive(Debug, PartialEq)]
pub enum LaunchTarget {
    /// A group may know its template by either.
    Template {
        id: Option<String>,
        name: Option<String>,
    },
    Configuration(String),
}

/// The instance profile that a launch template or configuration names, if any.
pub type LaunchProfile = Read<Option<ProfileName>>;

#[derive(Debug, PartialEq)]
pub enum LaunchEdit {
    /// Makes `$Latest` or `$Default` stand for a version with another profile.
    Repoint {
        alias: &'static str,
        profile: LaunchProfile,
    },
    Delete,
}

#[derive(Debug, PartialEq)]
pub struct GroupSettings {
    /// Without one, a new group is put beside its cluster.
    pub region: Option<String>,
    pub name: String,
    /// The clusters that its tags name.
    pub clusters: Vec<String>,
    /// `None` keeps the size that it has.
    pub desired: Option<u32>,
    pub least_size: u32,
    pub launches: Vec<LaunchProfile>,
    /// It goes on with the launch templates that it has, so `launches` counts only if the group was
    /// not known before.
    pub keeps_launches: bool,
    /// The change also replaces its running instances.
    pub replaces_instances: bool,
}

#[derive(Debug, PartialEq)]
pub struct NewCluster {
    pub mode: AuthMode,
    /// `None` if it is not known yet.
    pub role_arn: Option<String>,
    pub ip_family: IpFamily,
    pub is_auto_mode: bool,
    pub is_on_outpost: bool,
}

/// Says which cluster an edit is for.
#[derive(Debug, PartialEq)]
pub enum ClusterTarget {
    /// The reader knows where the cluster is. If it is not there, that is not reported.
    At(OwnedClusterId),
    /// The cluster is looked for when the edit's turn comes, since an earlier edit may create it.
    Search(ClusterSearch),
}

/// As much as a change says about the cluster that it means.
#[derive(Debug, PartialEq)]
pub struct ClusterSearch {
    /// Without a name, the account's only cluster is meant.
    pub name: Option<String>,
    /// It decides between clusters of the same name.
    pub region: Option<String>,
    /// What to call this part of the change if the search fails.
    pub wanted_by: String,
}

impl ClusterSearch {
    /// Whether nothing that the change says rules this cluster out.
    pub fn could_mean(&self, cluster: ClusterId) -> bool {
        self.name.as_ref().is_none_or(|name| name == cluster.name)
            && self
                .region
                .as_ref()
                .is_none_or(|name| name == cluster.region)
    }
}

#[derive(Debug, PartialEq)]
pub enum ClusterEdit {
    SwitchMode(AuthMode),
    Workers {
        kind: WorkersKind,
        name: String,
        edit: WorkersEdit,
    },
    /// An edit to the access entry of the principal with this ARN.
    Entry {
        principal: String,
        edit: EntryEdit,
    },
    AwsAuth(AwsAuthEdit),
    Cni(CniEdit),
    /// Turns Auto Mode on or off.
    SetAutoMode(bool),
    /// Sets the role of Auto Mode's built-in node pools, or removes it.
    SetAutoRole(Option<String>),
    NodeClass(NodeClassId, ClassEdit),
    /// Makes the node pool of this name use a class. `None` deletes the pool.
    NodePool(String, Option<NodeClassId>),
    Delete,
    Unknown(Failure),
}

#[derive(Debug, PartialEq)]
pub enum ClassEdit {
    /// Creates the class, or overwrites it, with the text of its `spec.role`.
    PutWithRole(String),
    PutWithProfile(ProfileName),
    Delete,
}

/// The two kinds of nodes that EKS itself manages.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WorkersKind {
    Nodegroup,
    FargateProfile,
}

#[derive(Debug, PartialEq)]
pub enum WorkersEdit {
    Create(NewWorkers),
    Resize {
        desired: u32,
    },
    Delete,
    /// Deletes them at a time when their replacement already runs under the same role.
    DeleteOnceReplaced,
    Unknown(Failure),
}

#[derive(Debug, PartialEq)]
pub struct NewWorkers {
    pub role_arn: String,
    pub desired: Option<u32>,
    pub windows: bool,
}

#[derive(Debug, PartialEq)]
pub enum EntryEdit {
    Create(EntryType),
    SetGroups(Vec<String>),
    SetUsername(String),
    /// With no namespaces, the access policy applies to the whole cluster.
    Associate {
        policy_arn: String,
        namespaces: Vec<String>,
    },
    Disassociate {
        policy_arn: String,
    },
    Delete,
    /// The entry is created, and its type is not known.
    UnknownType(Failure),
    /// An access policy is associated with it, and it is not known which.
    UnknownPolicy(Failure),
    /// Some entry is written, and it may be this one.
    UnknownPrincipal(Failure),
}

/// An edit to the way in which the VPC CNI comes by its role.
#[derive(Debug, PartialEq)]
pub enum CniEdit {
    /// Creates the `vpc-cni` add-on, or overwrites the role that it names for IRSA.
    PutAddon {
        role_arn: Option<String>,
    },
    /// With `preserve`, `aws-node` stays in the cluster.
    DeleteAddon {
        preserve: bool,
    },
    /// Sets the role in the annotation of the CNI's service account, or removes it.
    Annotate {
        role_arn: Option<String>,
    },
    UnknownAnnotation(Failure),
    /// An edit to the association of a service account in `kube-system`, which may be the CNI's.
    Association {
        service_account: String,
        edit: AssociationEdit,
    },
    /// Deletes the association with this id, which may be the CNI's.
    DeleteAssociation {
        id: String,
    },
}

impl CniEdit {
    /// Whether it is for the association of another service account than the CNI's usual one. Only
    /// the cluster can show that its `aws-node` runs as that account.
    pub fn is_likely_unrelated(&self) -> bool {
        matches!(self, Self::Association { service_account, .. } if service_account != AWS_NODE)
    }
}

#[derive(Debug, PartialEq)]
pub enum AssociationEdit {
    Put(PodIdentityAssociation),
    Delete,
    Unknown(Failure),
}

/// The keys of a ConfigMap, with their values.
pub type ConfigMapData = BTreeMap<String, String>;

#[derive(Debug, PartialEq)]
pub enum AwsAuthEdit {
    /// Creates the whole ConfigMap, or overwrites it.
    Put(ConfigMap),
    /// Removes some keys and then sets some, and leaves the others as they are.
    /// Without a ConfigMap, it fails.
    Patch {
        remove: BTreeSet<String>,
        set: ConfigMapData,
    },
    Delete,
    Unknown(Failure),
}

impl AccountEdit {
    /// One edit to a cluster whose region is known.
    pub fn in_cluster(region: &str, name: &str, edit: ClusterEdit) -> Self {
        let address = OwnedClusterId::new(region, name);
        Self::InCluster(ClusterTarget::At(address), vec![edit])
    }

    /// Says that the change relies on this managed policy.
    pub fn require_policy(arn: String) -> Self {
        let if_missing = Failure::new(
            Call::Other(arn.clone()),
            FailureKind::NotFound,
            "the change attaches this policy, and it could not be found",
        );
        let edit = PolicyEdit::Require { if_missing };
        Self::Policy { arn, edit }
    }
}

impl ClusterEdit {
    pub fn workers(kind: WorkersKind, name: &str, edit: WorkersEdit) -> Self {
        Self::Workers {
            kind,
            name: name.to_owned(),
            edit,
        }
    }

    pub fn entry(principal: &str, edit: EntryEdit) -> Self {
        Self::Entry {
            principal: principal.to_owned(),
            edit,
        }
    }
}
