//! Who can get into a cluster: people, nodes and services alike.

mod census;
mod principal;

use std::collections::{BTreeMap, BTreeSet};

use census::Census;
pub use principal::{Principal, PrincipalKind, Shortfall, Standing, is_custom_group};

use super::{ClusterView, Dependency, NodeSource, Unread};
use crate::core::aws_auth::{AwsAuth, FoldedArn, Mapping, RowRef};
use crate::core::model::{Arn, is_service_linked};

/// Everyone whom a cluster maps, as far as that could be read.
#[derive(Debug, Default)]
pub struct Access {
    principals: BTreeMap<FoldedArn, Principal>,
    /// The accounts that `mapAccounts` lets in whole.
    pub accounts: BTreeSet<String>,
    /// Whether every row and every entry that the mode reads could be read.
    lists_everyone: bool,
}

impl Access {
    /// In the order of their ARNs. Those whose identity is unknown are not among them.
    pub fn principals(&self) -> impl Iterator<Item = &Principal> {
        self.principals.values()
    }

    pub fn principal(&self, arn: &str) -> Option<&Principal> {
        self.principals.get(&FoldedArn::of_principal(arn))
    }

    pub fn administrators(&self) -> impl Iterator<Item = &Principal> {
        self.principals().filter(|each| each.is_administrator())
    }

    /// Whether all the people are known, each with their rights.
    pub fn is_complete(&self) -> bool {
        let mut people = self
            .principals()
            .filter(|each| each.kind == PrincipalKind::Person);
        self.lists_everyone && !people.any(Principal::is_in_doubt)
    }
}

impl<'a> ClusterView<'a> {
    /// It is empty and incomplete for a cluster that is not in EKS.
    pub fn access(&self) -> &Access {
        self.note(Dependency::Access);
        self.unrecorded_access()
    }

    fn unrecorded_access(&self) -> &Access {
        self.access
            .get_or_init(|| self.only_to_describe(|| Census::take(self)))
    }

    /// Whether someone is known to be an administrator. No failed read can have made that so, and
    /// so it records nothing.
    pub fn has_administrator(&self) -> bool {
        self.sure_administrators().next().is_some()
    }

    fn sure_administrators(&self) -> impl Iterator<Item = &Principal> {
        let administrators = self.unrecorded_access().administrators();
        administrators.filter(|each| !each.is_in_doubt())
    }

    /// Whether taking full rights from the principal would leave no known administrator. A role
    /// that surely runs nodes is nobody's way in.
    pub fn depends_on_rights_of(&self, arn: &str) -> bool {
        let id = FoldedArn::of_principal(arn);
        let sources = self.sources_meant_for(arn);
        !sources.into_iter().any(NodeSource::is_surely_nodes)
            && self.sure_administrators().all(|each| each.id() == id)
    }

    /// Whether a failed read leaves open who the principal is in this cluster, if anyone.
    pub fn is_in_doubt_of(&self, arn: &str) -> bool {
        let access = self.access();
        match access.principal(arn) {
            Some(principal) => principal.is_in_doubt(),
            None => !access.lists_everyone && Census::hides(self, arn),
        }
    }

    /// For each ARN that a caller can have, the row that decides unless an entry overrides it.
    pub fn matchable_rows(&self) -> impl Iterator<Item = RowRef<'_>> {
        let partition = self.account().partition;
        let winners = self.aws_auth().into_iter().flat_map(AwsAuth::winners);
        winners.filter(move |found| can_match(&found.row.mapping.arn, partition))
    }

    /// Who a row would make its principal, if it were in force.
    pub fn principal_under(&self, row: &Mapping) -> Principal {
        let mut principal = Principal::of_row(self.whole_arn(&row.arn), row);
        principal.kind = census::kind_of(self, &principal);
        principal
    }

    /// The ARN as an access entry needs it: a role's has its path, if the role was read.
    pub fn whole_arn<'s>(&'s self, arn: &'s str) -> &'s str {
        let role = self.unrecorded().account.role_with_arn(arn);
        role.map_or(arn, |role| &role.arn)
    }

    /// A row leaves out the path that says so, so a role that was not read goes by its name.
    pub fn is_service_linked(&self, arn: &str) -> bool {
        match self.unrecorded().account.role_with_arn(arn) {
            Some(role) => is_service_linked(&role.arn),
            None => {
                is_service_linked(arn)
                    || Arn::role(arn).is_some_and(|arn| arn.name().starts_with("AWSServiceRoleFor"))
            }
        }
    }

    /// What is unknown of the entries that the first release did not read.
    pub(super) fn unread_of_access(&self) -> Vec<Unread<'a>> {
        match self.unrecorded().eks() {
            Some(eks) if !eks.mode.reads_entries() => Vec::new(),
            Some(eks) if eks.other_entries.is_none() => vec![Unread::NotInSnapshot],
            Some(eks) => eks.other_entry_failures().map(Unread::Failed).collect(),
            None => Vec::new(),
        }
    }
}

/// Whether a caller in this partition can have the ARN, as the authenticator spells callers.
pub fn can_match(written: &str, partition: &str) -> bool {
    /// No path and name together are nearly as long.
    const LONGEST_ARN: usize = 2048;

    Arn::parse(written).is_some_and(|arn| {
        let is_bare_role = arn.is_iam("role") && !arn.has_path();
        written.len() <= LONGEST_ARN
            && arn.partition.eq_ignore_ascii_case(partition)
            && (is_bare_role || arn.is_caller_other_than_role())
    })
}
