//! Who a role is in a cluster, and who each kind of node needs it to be.

use super::{ClusterView, Source};
use crate::core::aws_auth::{Mapping, NODES_GROUP, RowRef};
use crate::core::model::{ANY_PRINCIPAL, AccessEntry, Arn, EntryType, Read, SourceKind};

#[derive(Debug, Clone, Copy)]
pub enum Identity<'v> {
    /// An access entry, and its principal ARN.
    Entry(&'v AccessEntry, &'v str),
    Row(RowRef<'v>),
    /// `mapAccounts` lets it in under its own ARN, with no groups.
    WholeAccount,
    None,
    Unknown,
}

impl Identity<'_> {
    /// Whether a node on EC2 can register under it; `None` if that is unknown.
    pub fn suits_ec2(self) -> Option<bool> {
        match self {
            Self::Entry(entry, _) => Some(entry.kind.may_suit_ec2()),
            Self::Row(found) => Some(Need::Linux.accepts_row(&found.row.mapping)),
            Self::WholeAccount | Self::None => Some(false),
            Self::Unknown => None,
        }
    }

    pub fn mapped_by(self) -> &'static str {
        match self {
            Self::Entry(..) => "access-entry",
            Self::Row(_) | Self::WholeAccount => "aws-auth",
            Self::None => "none",
            Self::Unknown => "unknown",
        }
    }
}

impl ClusterView<'_> {
    /// The role's access entry if the mode reads entries and there is one, and otherwise what aws-auth makes of it.
    pub fn identity(&self, role_arn: &str) -> Identity<'_> {
        let (Some(cluster), Some(role)) = (self.eks(), Arn::role(role_arn)) else {
            return Identity::Unknown;
        };
        let nothing = match cluster
            .entries
            .found()
            .is_some_and(|entries| entries.contains_key(ANY_PRINCIPAL))
        {
            true => Identity::Unknown,
            false => Identity::None,
        };
        if cluster.mode.reads_entries() {
            let Some(entries) = cluster.entries.found() else {
                return Identity::Unknown;
            };
            let same = |arn: Arn| {
                arn.account == role.account && arn.name().eq_ignore_ascii_case(role.name())
            };
            // A role that was made again under another path can have two entries; its own comes first.
            let other_path = || {
                entries
                    .iter()
                    .find(|(arn, entry)| !entry.is_absent() && Arn::role(arn).is_some_and(same))
            };
            match entries.get_key_value(role_arn).or_else(other_path) {
                Some((arn, Read::Found(entry))) => return Identity::Entry(entry, arn),
                Some((_, Read::Unreadable(_))) => return Identity::Unknown,
                _ if !cluster.mode.reads_aws_auth() => return nothing,
                _ => {}
            }
        }
        let Some(aws_auth) = &self.aws_auth else {
            return Identity::Unknown;
        };
        match aws_auth.winner(&role.without_path()) {
            Some(row) => Identity::Row(row),
            None if aws_auth.admits_account_of(role_arn) => Identity::WholeAccount,
            None => nothing,
        }
    }
}

/// The kinds of node identity. Where a role serves several, the later one is chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Hybrid,
    Fargate,
    Linux,
    Windows,
    AutoMode,
}

impl Need {
    pub fn of(source: &Source) -> Self {
        match source.kind {
            SourceKind::FargateProfile => Self::Fargate,
            SourceKind::Hybrid => Self::Hybrid,
            SourceKind::AutoMode => Self::AutoMode,
            _ if source.windows => Self::Windows,
            _ => Self::Linux,
        }
    }

    pub fn of_all(sources: &[&Source]) -> Self {
        sources
            .iter()
            .map(|source| (source.is_surely_nodes(), Self::of(source)))
            .max()
            .map_or(Self::Linux, |(_, need)| need)
    }

    pub fn entry_type(self) -> EntryType {
        match self {
            Self::Linux => EntryType::Ec2Linux,
            Self::Windows => EntryType::Ec2Windows,
            Self::Fargate => EntryType::FargateLinux,
            Self::Hybrid => EntryType::HybridLinux,
            Self::AutoMode => EntryType::Ec2,
        }
    }

    pub fn username(self) -> &'static str {
        match self {
            Self::Linux | Self::Windows => "system:node:{{EC2PrivateDNSName}}",
            _ => "system:node:{{SessionName}}",
        }
    }

    /// The group without which such nodes join but do not work.
    pub fn extra_group(self) -> Option<&'static str> {
        match self {
            Self::Windows => Some("eks:kube-proxy-windows"),
            Self::Fargate => Some("system:node-proxier"),
            _ => None,
        }
    }

    /// Whether a username becomes `system:node:` and the node's own name. Templates are matched exactly.
    pub fn accepts_username(self, username: &str) -> bool {
        let Some(name) = username.strip_prefix("system:node:") else {
            return false;
        };
        let on_ec2 = matches!(self, Self::Linux | Self::Windows);
        // With resource-based host names, an EC2 node is called after its instance id and the VPC's domain.
        let is_domain = |rest: &str| {
            rest.starts_with('.') && rest.ends_with(".internal") && !rest.contains(['{', ' '])
        };
        match name
            .strip_prefix("{{SessionName}}")
            .or(name.strip_prefix("{{SessionNameRaw}}"))
        {
            Some(rest) => rest.is_empty() || on_ec2 && is_domain(rest),
            None => on_ec2 && name == "{{EC2PrivateDNSName}}",
        }
    }

    pub fn accepts_row(self, row: &Mapping) -> bool {
        self.accepts_username(&row.username) && row.has_group(NODES_GROUP)
    }

    /// The aws-auth row for a role with this need.
    pub fn mapping(self, role_arn: &str) -> Mapping {
        let groups = ["system:bootstrappers", NODES_GROUP]
            .into_iter()
            .chain(self.extra_group());
        let arn = Arn::role(role_arn).map_or_else(|| role_arn.to_owned(), |arn| arn.without_path());
        Mapping {
            arn,
            username: self.username().to_owned(),
            groups: groups.map(str::to_owned).collect(),
        }
    }
}
