//! The edits that AWS or Kubernetes would refuse, in the account as the edits before have left it.

use std::collections::{BTreeMap, BTreeSet};

use crate::core::model::{
    Account, Arn, AuthMode, Cluster, LONGEST_ROLE_NAME, OwnedClusterId, Read, RoleName, Stall,
    StallCause,
};
use crate::core::what_if::edits::{
    AccountEdit, AwsAuthEdit, ClusterEdit, EntryEdit, ProfileEdit, RoleEdit,
};

/// Whether to make an edit. Some that are refused are still made, so that what they are meant to do
/// is judged too.
#[derive(PartialEq)]
pub enum Verdict {
    Make,
    Skip,
}

/// Records a [`Stall`] in the account for each edit that would be refused.
#[derive(Default)]
pub struct Gatekeeper {
    /// The change means a role of its own by these names, so its edits are not for the one that is
    /// there.
    taken_names: BTreeSet<RoleName>,
    /// The resource that created each entry, by cluster and principal.
    entry_makers: BTreeMap<(OwnedClusterId, String), String>,
}

impl Gatekeeper {
    pub fn vet(&mut self, account: &mut Account, edit: &mut AccountEdit) -> Verdict {
        match edit {
            AccountEdit::Role(name, RoleEdit::Create { by, .. }) => {
                self.vet_new_role(account, name, by)
            }
            AccountEdit::Role(name, _) | AccountEdit::Grants(name, _)
                if self.taken_names.contains(name) =>
            {
                Verdict::Skip
            }
            AccountEdit::Profile(
                _,
                ProfileEdit::Put {
                    role: Some(role),
                    by,
                    ..
                },
            ) => {
                if Arn::parse(role).is_some() {
                    let cause = StallCause::ProfileGivenArn(role.to_string());
                    account.stalls.push(Stall::new(by, cause));
                    *role = RoleName::in_arn(role);
                }
                Verdict::Make
            }
            _ => Verdict::Make,
        }
    }

    fn vet_new_role(&mut self, account: &mut Account, name: &RoleName, by: &str) -> Verdict {
        if name.chars().count() > LONGEST_ROLE_NAME {
            let cause = StallCause::RoleNameTooLong(name.clone());
            account.stalls.push(Stall::new(by, cause));
            return Verdict::Make;
        }
        match account.iam.role(name) {
            Some(Read::Found(_)) => {
                let cause = StallCause::RoleNameTaken(name.clone());
                account.stalls.push(Stall::new(by, cause));
                self.taken_names.insert(name.clone());
                Verdict::Skip
            }
            Some(Read::Unreadable(failure)) => {
                account.unknowns.push(failure.clone());
                Verdict::Make
            }
            Some(Read::Absent) | None => Verdict::Make,
        }
    }

    /// `resource` is the one that asks for the edit.
    pub fn vet_in_cluster(
        &mut self,
        account: &mut Account,
        address: &OwnedClusterId,
        resource: &str,
        edit: &ClusterEdit,
    ) -> Verdict {
        let Some(cluster) = account.eks_cluster(address.id()) else {
            return Verdict::Make;
        };
        let (cause, verdict) = match edit {
            ClusterEdit::SwitchMode(mode @ AuthMode::Api)
                if cluster.mode == AuthMode::ConfigMap =>
            {
                (StallCause::ModeSkipped(*mode), Verdict::Make)
            }
            ClusterEdit::AwsAuth(AwsAuthEdit::Patch { set, .. })
                if cluster.aws_auth == Some(Read::Absent) && !set.is_empty() =>
            {
                (StallCause::NoAwsAuthToPatch, Verdict::Skip)
            }
            ClusterEdit::Entry {
                principal,
                edit: EntryEdit::Create(_),
            } => {
                let key = (address.clone(), principal.clone());
                if !has_entry(cluster, principal) {
                    self.entry_makers.insert(key, resource.to_owned());
                    return Verdict::Make;
                }
                let cause = StallCause::EntryExists {
                    principal: principal.clone(),
                    made_by: self.entry_makers.get(&key).cloned(),
                };
                (cause, Verdict::Skip)
            }
            _ => return Verdict::Make,
        };
        account.stalls.push(Stall {
            cluster: Some(address.clone()),
            ..Stall::new(resource, cause)
        });
        verdict
    }
}

/// An entry that was listed exists, even if it could not be described.
fn has_entry(cluster: &Cluster, principal: &str) -> bool {
    let mut listings = cluster
        .entries
        .found()
        .into_iter()
        .chain(&cluster.other_entries);
    listings.any(|entries| {
        entries
            .get(principal)
            .is_some_and(|entry| !entry.is_absent())
    })
}
