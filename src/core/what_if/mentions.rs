//! What must be read of an account because a change names it, although no node may use it yet.

use std::collections::BTreeSet;

use super::edits::{
    AccountEdit, AssociationEdit, ClassEdit, ClusterEdit, CniEdit, LaunchEdit, LaunchProfile,
    PolicyEdit, ProfileEdit, RoleEdit, WorkersEdit,
};
use crate::core::model::{Arn, ProfileName, RoleName, is_iam_name, is_stand_in};

#[derive(Debug, Default)]
pub struct Mentions {
    pub roles: BTreeSet<RoleName>,
    pub profiles: BTreeSet<ProfileName>,
    /// The ARNs of managed policies.
    pub policies: BTreeSet<String>,
    /// The change could make a CNI use IRSA, and so need an OIDC provider that none uses yet.
    pub may_move_a_cni: bool,
    /// The change could pair up a node class and a pool that launch nothing today.
    pub has_node_classes: bool,
}

impl Mentions {
    pub(super) fn of(edits: &[AccountEdit]) -> Self {
        let mut mentions = Self::default();
        for edit in edits {
            mentions.add(edit);
        }
        mentions
            .roles
            .retain(|name| is_iam_name(name) && !is_stand_in(name));
        mentions.profiles.retain(|name| !is_stand_in(name));
        mentions
    }

    fn add(&mut self, edit: &AccountEdit) {
        match edit {
            AccountEdit::Role(role, RoleEdit::Create { .. } | RoleEdit::Delete)
            | AccountEdit::IfRoleExists(role, _)
            | AccountEdit::Profile(
                _,
                ProfileEdit::Put {
                    role: Some(role), ..
                },
            ) => {
                self.roles.insert(role.clone());
            }
            AccountEdit::Policy {
                arn,
                edit: PolicyEdit::Require { .. },
            } => {
                self.policies.insert(arn.clone());
            }
            AccountEdit::CreateCluster { settings, .. } => self.add_roles(&settings.role_arn),
            AccountEdit::InCluster(_, edits) => {
                for edit in edits {
                    self.add_in_cluster(edit);
                }
            }
            AccountEdit::Cni(_, edits) => {
                for edit in edits {
                    self.add_of_cni(edit);
                }
            }
            AccountEdit::Launch {
                edit: LaunchEdit::Repoint { profile, .. },
                ..
            } => self.add_profile(profile),
            AccountEdit::PutScalingGroup(group) => {
                for profile in &group.launches {
                    self.add_profile(profile);
                }
            }
            _ => {}
        }
    }

    fn add_in_cluster(&mut self, edit: &ClusterEdit) {
        match edit {
            ClusterEdit::Workers {
                edit: WorkersEdit::Create(new),
                ..
            } => self.add_roles([&new.role_arn]),
            ClusterEdit::Entry { principal, .. } => self.add_roles([principal]),
            ClusterEdit::SetAutoRole(arn) => self.add_roles(arn),
            ClusterEdit::Cni(edit) => self.add_of_cni(edit),
            ClusterEdit::NodePool(..) => self.has_node_classes = true,
            ClusterEdit::NodeClass(_, edit) => {
                self.has_node_classes = true;
                match edit {
                    ClassEdit::PutWithRole(role) => self.roles.extend([RoleName::in_arn(role)]),
                    ClassEdit::PutWithProfile(profile) => self.profiles.extend([profile.clone()]),
                    ClassEdit::Delete => {}
                }
            }
            _ => {}
        }
    }

    fn add_of_cni(&mut self, edit: &CniEdit) {
        self.may_move_a_cni = true;
        match edit {
            CniEdit::PutAddon { role_arn } | CniEdit::Annotate { role_arn } => {
                self.add_roles(role_arn)
            }
            CniEdit::Association {
                edit: AssociationEdit::Put(association),
                ..
            } => self.add_roles([&association.role_arn]),
            _ => {}
        }
    }

    fn add_roles<'a>(&mut self, arns: impl IntoIterator<Item = &'a String>) {
        let roles = arns.into_iter().filter_map(|arn| Arn::role(arn));
        self.roles
            .extend(roles.map(|arn| RoleName::new(arn.name())));
    }

    fn add_profile(&mut self, profile: &LaunchProfile) {
        self.profiles.extend(profile.found().cloned().flatten());
    }
}
