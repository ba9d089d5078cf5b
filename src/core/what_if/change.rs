//! The changes that a user can ask about, and the edits that each comes to.

use super::apply::Refusal;
use super::edits::{
    AccountEdit, AwsAuthEdit, ClusterEdit, ClusterTarget, RoleEdit, WorkersEdit, WorkersKind,
};
use super::locate::Site;
use super::mentions::Mentions;
use super::reading::Reading;
use super::{change_set, manifest, stack, terraform};
use crate::core::model::{AuthMode, ConfigMap, OwnedClusterId, RoleName, stack_name};
use crate::core::text::{code, codes};

pub enum Change {
    DeleteNodegroup {
        cluster: String,
        name: String,
    },
    /// By name or id.
    DeleteStack(String),
    /// By name or ARN.
    DeleteRole(String),
    AuthMode {
        cluster: String,
        mode: AuthMode,
    },
    AwsAuth {
        cluster: String,
        map: ConfigMap,
    },
    /// `cluster` says whose aws-auth the plan writes, where the plan does not.
    Terraform {
        plan: terraform::Plan,
        cluster: Option<String>,
    },
    Manifest {
        cluster: String,
        objects: manifest::Objects,
    },
    CloudFormation(Box<change_set::ChangeSet>),
}

impl Change {
    /// Whether it can change IAM, and so reach nodes in any region.
    pub fn is_global(&self) -> bool {
        matches!(
            self,
            Self::DeleteRole(_)
                | Self::DeleteStack(_)
                | Self::Terraform { .. }
                | Self::CloudFormation(_)
        )
    }

    /// What it names that no node may use yet.
    pub fn mentions(&self) -> Mentions {
        match self {
            Self::Terraform { plan, .. } => plan.mentions(),
            Self::CloudFormation(set) => Mentions::of(&set.read().edits),
            Self::Manifest { cluster, objects } => {
                Mentions::of(&[in_cluster("", cluster, objects.edits())])
            }
            Self::DeleteRole(role) => Mentions {
                roles: [RoleName::in_arn(role)].into(),
                ..Mentions::default()
            },
            // A CNI that loses its association may fall back on IRSA.
            Self::DeleteStack(_) => Mentions {
                may_move_a_cni: true,
                ..Mentions::default()
            },
            Self::DeleteNodegroup { .. } | Self::AuthMode { .. } | Self::AwsAuth { .. } => {
                Mentions::default()
            }
        }
    }

    /// Whether it is written down in a file or a template, which is then the place to mend it.
    pub(super) fn is_declared(&self) -> bool {
        matches!(
            self,
            Self::AwsAuth { .. }
                | Self::Terraform { .. }
                | Self::Manifest { .. }
                | Self::CloudFormation(_)
        )
    }

    pub(super) fn description(&self) -> String {
        match self {
            Self::DeleteNodegroup { cluster, name } => {
                format!("Deleting node group {} of {}", code(name), code(cluster))
            }
            Self::DeleteStack(name) => format!("Deleting stack {}", code(stack_name(name))),
            Self::DeleteRole(name) => format!("Deleting role {}", code(name)),
            Self::AuthMode { cluster, mode } => {
                format!("Switching {} to `{}`", code(cluster), mode.name())
            }
            Self::AwsAuth { cluster, .. } => format!("Applying this aws-auth to {}", code(cluster)),
            Self::Terraform { .. } => "Applying this plan".to_owned(),
            Self::Manifest { cluster, .. } => {
                format!("Applying this manifest to {}", code(cluster))
            }
            Self::CloudFormation(set) => {
                format!(
                    "Executing change set {} of {}",
                    code(&set.name),
                    code(&set.root.name)
                )
            }
        }
    }

    /// What it does to the account in which its target was found.
    pub(super) fn read(&self, site: Site) -> Reading {
        let edits = match (self, site.region) {
            (Self::DeleteRole(role), _) => {
                vec![AccountEdit::Role(RoleName::in_arn(role), RoleEdit::Delete)]
            }
            (Self::Terraform { plan, cluster }, _) => {
                return plan.read_for(site.account.address(), cluster.as_deref());
            }
            (Self::CloudFormation(set), _) => return set.read(),
            (Self::DeleteStack(name), Some(region)) => return stack::deletion(region, name),
            (Self::Manifest { cluster, objects }, Some(region)) => {
                vec![in_cluster(&region.name, cluster, objects.edits())]
            }
            (Self::DeleteNodegroup { cluster, name }, Some(region)) => {
                let edit = ClusterEdit::workers(WorkersKind::Nodegroup, name, WorkersEdit::Delete);
                vec![AccountEdit::in_cluster(&region.name, cluster, edit)]
            }
            (Self::AuthMode { cluster, mode }, Some(region)) => {
                let edit = ClusterEdit::SwitchMode(*mode);
                vec![AccountEdit::in_cluster(&region.name, cluster, edit)]
            }
            (Self::AwsAuth { cluster, map }, Some(region)) => {
                let edit = ClusterEdit::AwsAuth(AwsAuthEdit::Put(map.clone()));
                vec![AccountEdit::in_cluster(&region.name, cluster, edit)]
            }
            // A stack or a cluster is always found in a region.
            (_, None) => Vec::new(),
        };
        Reading::from(edits)
    }
}

fn in_cluster(region: &str, name: &str, edits: Vec<ClusterEdit>) -> AccountEdit {
    AccountEdit::InCluster(ClusterTarget::At(OwnedClusterId::new(region, name)), edits)
}

/// Tells the user why the change cannot be judged, and which option would help.
pub fn explain(refusal: Refusal) -> String {
    match refusal {
        Refusal::ModeGoesBack { cluster, from, to } => format!(
            "cluster {} is in `{}` mode, and EKS cannot go back to `{}`",
            code(&cluster),
            from.name(),
            to.name()
        ),
        Refusal::NoSuchCluster { name } => format!(
            "there is no EKS cluster {} in the account, and the plan creates none",
            code(&name)
        ),
        Refusal::AmbiguousRegion { cluster } => format!(
            "several regions have a cluster {}; choose with --region",
            code(&cluster)
        ),
        Refusal::AmbiguousCluster {
            wanted_by,
            candidates,
        } => format!(
            "say with --cluster which cluster {} writes to; the clusters are: {}",
            code(&wanted_by),
            codes(&candidates)
        ),
    }
}
