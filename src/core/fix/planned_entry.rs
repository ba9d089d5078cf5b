//! The access entry that EKS takes and that comes closest to a row, or to an entry that is gone.

use super::identity;
use super::obstacle::Obstacle;
use crate::core::aws_auth::{EVERYONE_GROUP, MASTERS_GROUP, Mapping, NODES_GROUP};
use crate::core::commands::{Command, Commands, NewEntry};
use crate::core::coverage::{ClusterView, NodeKind, NodeName, Principal, PrincipalKind};
use crate::core::model::{
    ADMIN_POLICY, AUTO_NODE_POLICY, AccessPolicy, Arn, EntryType, Service, permission_set,
};
use crate::core::text::{code, codes};

/// EKS refuses a username that starts with one of these. For a group it is sure to refuse only the
/// first, and the others are taken to be refused too.
const RESERVED_PREFIXES: [&str; 6] = ["system:", "eks:", "aws:", "amazon:", "iam:", "arn:"];
/// The only templates that EKS fills in, and only in a username.
const SESSION_TEMPLATES: [&str; 2] = ["{{SessionName}}", "{{SessionNameRaw}}"];
/// A node's entry gives those of these that its type needs.
const GROUPS_OF_NODES: [&str; 4] = [
    "system:bootstrappers",
    NODES_GROUP,
    "system:node-proxier",
    "eks:kube-proxy-windows",
];

#[derive(Debug, Clone)]
pub struct PlannedEntry {
    /// With its path.
    pub principal: String,
    pub kind: EntryType,
    /// `None` leaves it to EKS.
    pub username: Option<String>,
    pub groups: Vec<String>,
    pub policies: Vec<AccessPolicy>,
    /// One sentence for each thing that the principal has and that the entry cannot hold.
    pub differences: Vec<String>,
}

/// Why a principal can have no access entry, as a sentence.
pub type NoEntry = &'static str;

impl PlannedEntry {
    pub fn like(cluster: &ClusterView, principal: &Principal) -> Result<Self, NoEntry> {
        let arn = cluster.whole_arn(&principal.arn);
        if cluster.is_service_linked(arn) {
            return Err("EKS lets no customer make an access entry for a service-linked role.");
        }
        if !Arn::parse(arn).is_some_and(|arn| arn.is_iam("role") || arn.is_iam("user")) {
            return Err("An access entry can be only for an IAM role or an IAM user.");
        }
        if Arn::role(arn).is_some_and(|arn| permission_set(arn.name()).is_some() && !arn.has_path())
            && cluster.own_role(arn).is_none()
        {
            return Err(
                "Its entry needs the path of an Identity Center role, which only that \
                        role's own account shows: create the entry yourself.",
            );
        }
        match principal.kind {
            PrincipalKind::Node => Self::for_nodes(cluster, arn, principal),
            PrincipalKind::Person | PrincipalKind::Service => {
                Ok(Self::standard(cluster, arn, principal))
            }
        }
    }

    /// An entry that has nothing but its type.
    pub fn bare(arn: &str, kind: EntryType) -> Self {
        Self {
            principal: arn.to_owned(),
            kind,
            username: None,
            groups: Vec::new(),
            policies: Vec::new(),
            differences: Vec::new(),
        }
    }

    fn standard(cluster: &ClusterView, arn: &str, principal: &Principal) -> Self {
        let mut entry = Self::bare(arn, EntryType::Standard);
        entry.policies.clone_from(&principal.policies);
        if principal.has_entry() {
            entry.username = principal.custom_username().map(str::to_owned);
        } else if let Some(username) = &principal.username {
            entry.take_username(username);
        }

        let mut refused = Vec::new();
        for group in &principal.groups {
            let group = fill_in_account(group, arn);
            if group == MASTERS_GROUP {
                let partition = cluster.account().partition;
                entry.policies = vec![AccessPolicy::for_cluster(partition, ADMIN_POLICY)];
            } else if entry_can_hold_group(&group) {
                if !entry.groups.contains(&group) {
                    entry.groups.push(group);
                }
            } else if !group.is_empty() && group != EVERYONE_GROUP {
                refused.push(group);
            }
        }
        if !refused.is_empty() {
            entry.differences.push(format!(
                "It loses {}, since an entry takes no reserved group and no template in a group.",
                codes(refused)
            ));
        }
        entry
    }

    fn take_username(&mut self, written: &str) {
        let username = fill_in_account(written, &self.principal);
        // A user's ARN is the username that EKS gives it anyway.
        if username == self.principal && Arn::role(&username).is_none() {
            return;
        }
        match flaw_in_username(&username) {
            None => self.username = Some(username),
            Some(flaw) => self.differences.push(format!(
                "EKS refuses the username {}, which {flaw}. It gets EKS's default one, so bind \
                 its groups and not its name.",
                code(written)
            )),
        }
    }

    fn for_nodes(cluster: &ClusterView, arn: &str, principal: &Principal) -> Result<Self, NoEntry> {
        if cluster.own_role(arn).is_none() {
            return Err("A node's access entry can be only for a role of the cluster's account.");
        }
        if let Some(entry_type) = &principal.entry_type
            && *entry_type != EntryType::Standard
        {
            let mut entry = Self::bare(arn, entry_type.clone());
            entry.policies.clone_from(&principal.policies);
            entry
                .policies
                .retain(|policy| !policy.is_for_cluster(ADMIN_POLICY));
            return Ok(entry);
        }
        let row = principal.as_row();
        let kind = node_kind(cluster, arn, &row);
        let mut entry = Self::for_node_kind(cluster, arn, kind)?;
        let mut others = row.groups.clone();
        others
            .retain(|group| !GROUPS_OF_NODES.contains(&group.as_str()) && group != EVERYONE_GROUP);
        if !others.is_empty() {
            entry.differences.push(format!(
                "It loses {}, since a node's entry takes no groups.",
                codes(others)
            ));
        }
        if !kind.accepts_username(&row.username) {
            entry.differences.push(format!(
                "It gets a node's username in place of {}.",
                code(&row.username)
            ));
        }
        Ok(entry)
    }

    pub fn for_node_kind(
        cluster: &ClusterView,
        arn: &str,
        kind: NodeKind,
    ) -> Result<Self, NoEntry> {
        match Obstacle::to_mapping(cluster, arn) {
            Some(Obstacle::MadeForPods) => {
                return Err("Only pods may assume the role, so it must get no node's entry.");
            }
            Some(Obstacle::MixedNodes) => {
                return Err("The role serves kinds of node that no one type of entry suits.");
            }
            None => {}
        }
        if kind == NodeKind::WindowsById {
            return Err("No type of entry suits Windows nodes that go by their instance id.");
        }
        let mut entry = Self::bare(arn, kind.entry_type());
        if kind == NodeKind::AutoMode {
            let partition = cluster.account().partition;
            entry.policies = vec![AccessPolicy::for_cluster(partition, AUTO_NODE_POLICY)];
        }
        Ok(entry)
    }

    /// The ARN of the stale entry that stands in this one's way, if there is one.
    pub fn stale_predecessor<'a>(&self, cluster: &ClusterView<'a>) -> Option<&'a str> {
        let listed = cluster.entry_of(&self.principal)?;
        cluster
            .has_stale_entry(&self.principal)
            .then_some(listed.principal)
    }

    /// Creates it and gives it its policies. An entry that exists stays, unless it is stale.
    pub fn commands(&self, cluster: &ClusterView) -> Vec<Command> {
        let new = NewEntry {
            kind: (self.kind != EntryType::Standard).then(|| self.kind.clone()),
            username: self.username.as_deref(),
            groups: &self.groups,
        };
        let stale = self.stale_predecessor(cluster);
        let present = cluster.access().principal(&self.principal);
        let mut steps = Vec::new();
        if stale.is_some() || !present.is_some_and(Principal::has_entry) {
            steps.push(identity::create_entry(
                cluster,
                stale,
                &self.principal,
                &new,
            ));
        }
        let commands = Commands::new(cluster.account());
        for policy in &self.policies {
            steps.push(commands.associate(cluster.id(), &self.principal, policy));
        }
        steps
    }
}

pub fn entry_can_hold_group(group: &str) -> bool {
    !group.is_empty() && !is_reserved(group) && !group.contains("{{")
}

fn is_reserved(name: &str) -> bool {
    RESERVED_PREFIXES
        .iter()
        .any(|prefix| name.starts_with(prefix))
}

/// EKS does not know this template, and for one principal it always gives the same.
fn fill_in_account(text: &str, principal: &str) -> String {
    let account = Arn::parse(principal).map_or("", |arn| arn.account);
    text.replace("{{AccountID}}", account)
}

/// Why EKS refuses the username, to follow "which".
fn flaw_in_username(username: &str) -> Option<&'static str> {
    if is_reserved(username) {
        return Some("has a reserved prefix");
    }
    let mut rest = username.to_owned();
    for template in SESSION_TEMPLATES {
        if let Some((before, _)) = username.split_once(template)
            && !before.contains(':')
        {
            return Some("has no colon before the session's name");
        }
        rest = rest.replace(template, "");
    }
    rest.contains("{{")
        .then_some("has a template that only aws-auth fills in")
}

/// The kind of node that runs under the role or, if none does, that its row was written for.
fn node_kind(cluster: &ClusterView, arn: &str, row: &Mapping) -> NodeKind {
    let name = NodeName::in_username(&row.username);
    let mut sources = cluster.sources_using_arn(arn);
    sources.retain(|source| source.is_surely_nodes());
    if !sources.is_empty() {
        let name = name.or_else(|| NodeName::of_role(cluster, arn));
        return NodeKind::of_all(&sources).named_by(name);
    }

    let has_group_of =
        |kind: NodeKind| kind.extra_group().is_some_and(|group| row.has_group(group));
    let on_ec2 = if has_group_of(NodeKind::Windows) {
        NodeKind::Windows.named_by(name)
    } else {
        NodeKind::Linux.named_by(name)
    };
    // The username comes first, since nodes cannot register under another.
    if name == Some(NodeName::PrivateDns) {
        return on_ec2;
    }
    // Nodes on EC2, on Fargate and outside AWS can all go by the session's name.
    let role = cluster.role_with_arn(arn);
    let trusts = |service| role.is_some_and(|role| role.is_made_for(service));
    let is_for_fargate = match (trusts(Service::Ec2), trusts(Service::Fargate)) {
        (true, false) => false,
        (false, true) => true,
        _ => has_group_of(NodeKind::Fargate),
    };
    if is_for_fargate {
        NodeKind::Fargate
    } else if trusts(Service::Hybrid) && !trusts(Service::Ec2) {
        NodeKind::Hybrid
    } else {
        on_ec2
    }
}
