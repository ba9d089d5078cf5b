//! Goes through a cluster's entries and rows, and works out who each principal is.

use std::collections::BTreeMap;

use super::{Access, Principal, PrincipalKind, Standing, is_custom_group};
use crate::core::aws_auth::{FoldedArn, NODES_GROUP};
use crate::core::commands::READERS;
use crate::core::coverage::{ClusterView, Identity, NodeSource};
use crate::core::model::{AccessEntry, Arn, Cluster, EntryType, Read, Role, without_path};

pub(super) struct Census<'v, 'a> {
    cluster: &'v ClusterView<'a>,
    eks: &'a Cluster,
    /// [`Cluster::other_entries`], each with the ARN that it was made for.
    other_entries: BTreeMap<FoldedArn, (&'a String, &'a Read<AccessEntry>)>,
}

impl<'v, 'a> Census<'v, 'a> {
    fn new(cluster: &'v ClusterView<'a>) -> Option<Self> {
        let eks = cluster.unrecorded().eks()?;
        let listed = eks.other_entries.iter().flatten();
        let other_entries = listed
            .map(|(arn, entry)| (FoldedArn::of_principal(arn), (arn, entry)))
            .collect();
        Some(Self {
            cluster,
            eks,
            other_entries,
        })
    }

    pub fn take(cluster: &'v ClusterView<'a>) -> Access {
        let Some(census) = Self::new(cluster) else {
            return Access::default();
        };
        let mut principals = BTreeMap::new();
        for arn in census.mapped_arns() {
            if let Some(principal) = census.principal(arn) {
                principals.entry(principal.id()).or_insert(principal);
            }
        }
        let aws_auth = cluster.aws_auth().into_iter();
        Access {
            principals,
            accounts: aws_auth.flat_map(|each| each.accounts()).cloned().collect(),
            lists_everyone: census.lists_everyone(),
        }
    }

    /// Whether a failed read could hide a mapping of a principal that the census does not list.
    pub fn hides(cluster: &ClusterView, arn: &str) -> bool {
        let Some(eks) = cluster.unrecorded().eks() else {
            return true;
        };
        if Arn::role(arn).is_some() && !cluster.is_service_linked(arn) {
            return matches!(cluster.identity(arn), Identity::Unknown);
        }
        !has_all_other_entries(eks) || (eks.mode.reads_aws_auth() && cluster.aws_auth().is_none())
    }

    fn lists_everyone(&self) -> bool {
        let eks = self.eks;
        let has_rows = !eks.mode.reads_aws_auth() || self.cluster.aws_auth().is_some();
        let has_entries = !eks.mode.reads_entries() || eks.entries.failures().next().is_none();
        has_rows && has_entries && has_all_other_entries(eks)
    }

    /// The ARNs that entries and rows name. A principal may come several times.
    fn mapped_arns(&self) -> Vec<&'v str> {
        let mut arns = Vec::new();
        if self.eks.mode.reads_entries() {
            arns.extend(self.cluster.entry_principals());
            arns.extend(self.other_entries.values().map(|(arn, _)| arn.as_str()));
        }
        let rows = self.cluster.matchable_rows();
        arns.extend(rows.map(|found| found.row.mapping.arn.as_str()));
        arns
    }

    /// Like [`ClusterView::identity`], for users and service-linked roles too.
    fn identity(&self, arn: &str) -> Identity<'v> {
        if Arn::role(arn).is_some() && !self.cluster.is_service_linked(arn) {
            return self.cluster.identity(arn);
        }
        if self.eks.mode.reads_entries() {
            if self.eks.entries.found().is_none() || self.eks.other_entries.is_none() {
                return Identity::Unknown;
            }
            match self.other_entries.get(&FoldedArn::of_principal(arn)) {
                Some((principal, Read::Found(entry))) => {
                    return Identity::Entry { entry, principal };
                }
                Some((_, Read::Unreadable(_))) => return Identity::Unknown,
                Some((_, Read::Absent)) | None => {}
            }
        }
        let aws_auth = self.cluster.aws_auth();
        let row = aws_auth.and_then(|aws_auth| aws_auth.winner(&without_path(arn)));
        row.map_or(Identity::None, Identity::Row)
    }

    fn principal(&self, arn: &str) -> Option<Principal> {
        let identity = self.identity(arn);
        let mut principal = match identity {
            Identity::Entry { entry, principal } => {
                Principal::of_entry(self.cluster.whole_arn(principal), entry)
            }
            Identity::Row(found) => {
                let row = &found.row.mapping;
                Principal::of_row(self.cluster.whole_arn(&row.arn), row)
            }
            Identity::WholeAccount | Identity::None | Identity::Unknown => return None,
        };
        principal.kind = kind_of(self.cluster, &principal);
        principal.standing = self.standing_of(&principal, identity);
        Some(principal)
    }

    fn standing_of(&self, principal: &Principal, identity: Identity) -> Standing {
        let account = self.cluster.unrecorded().account;
        let name = account.own_role(&principal.arn);
        let role = match name.and_then(|name| account.iam.role(&name)) {
            // An audit of one cluster does not look these up, so no audit goes by them.
            _ if is_made_by_aws(principal) => None,
            Some(Read::Absent) => return Standing::RoleIsGone,
            Some(Read::Unreadable(_)) => return Standing::RoleIsUnread,
            Some(Read::Found(role)) => Some(role),
            None => None,
        };
        if let Identity::Entry { entry, .. } = identity {
            if role.is_some_and(|role| entry.is_stale_for(role)) {
                return Standing::StaleEntry;
            }
            if entry.policies.failure().is_some() {
                return Standing::RightsInDoubt;
            }
        }
        let is_person = principal.kind == PrincipalKind::Person;
        if is_person && role.is_some_and(|role| self.may_run_unseen_nodes(role)) {
            return Standing::RightsInDoubt;
        }
        Standing::GetsIn
    }

    fn may_run_unseen_nodes(&self, role: &Role) -> bool {
        let instances = &self.cluster.unrecorded().region.instances;
        let sees_all_nodes = self.cluster.knows_every_group() && instances.found().is_some();
        !sees_all_nodes && role.could_run_nodes()
    }
}

pub(super) fn kind_of(cluster: &ClusterView, principal: &Principal) -> PrincipalKind {
    let sources = cluster.sources_using_arn(&principal.arn);
    if cluster.is_service_linked(&principal.arn) {
        PrincipalKind::Service
    } else if is_mapped_as_node(principal) || sources.into_iter().any(NodeSource::is_surely_nodes) {
        PrincipalKind::Node
    } else if is_only_a_reader(principal) {
        PrincipalKind::Service
    } else {
        PrincipalKind::Person
    }
}

/// Whether the entries of users and service-linked roles are all known, if the mode reads them.
fn has_all_other_entries(eks: &Cluster) -> bool {
    let are_read = eks
        .other_entries
        .as_ref()
        .is_some_and(|entries| entries.values().all(|entry| entry.failure().is_none()));
    !eks.mode.reads_entries() || (eks.entries.found().is_some() && are_read)
}

/// Only an AWS service can give a service-linked role an access entry.
fn is_made_by_aws(principal: &Principal) -> bool {
    principal.has_entry() && principal.kind == PrincipalKind::Service && !principal.is_auditor()
}

/// People's rows are often copied from a node's and keep its groups, so the username decides.
fn is_mapped_as_node(principal: &Principal) -> bool {
    if let Some(entry_type) = &principal.entry_type {
        return *entry_type != EntryType::Standard;
    }
    let is_written_for_nodes = match &principal.username {
        Some(name) => name.starts_with("system:node") || name.contains("EC2PrivateDNSName"),
        None => principal.as_row().has_group(NODES_GROUP) && !principal.has_full_rights(),
    };
    is_written_for_nodes && Arn::role(&principal.arn).is_some()
}

/// `grant` also adds the auditor's group to a person's own role, which stays a person's.
fn is_only_a_reader(principal: &Principal) -> bool {
    principal.groups.iter().any(|group| group == READERS)
        && !principal.has_full_rights()
        && !principal.groups.iter().any(|group| is_custom_group(group))
}
