//! The changes that a user can ask about, and the edits that each comes to.

use super::apply::Refusal;
use super::edits::{AccountEdit, AwsAuthEdit, ClusterEdit, RoleEdit, WorkersEdit, WorkersKind};
use super::locate::Site;
use super::{stack, terraform};
use crate::core::model::{AuthMode, ConfigMap, RoleName, stack_name};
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
}

impl Change {
    /// Whether it can change IAM, and so reach nodes in any region.
    pub fn is_global(&self) -> bool {
        matches!(
            self,
            Self::DeleteRole(_) | Self::DeleteStack(_) | Self::Terraform { .. }
        )
    }

    /// The one cluster that it is about.
    pub(super) fn cluster(&self) -> Option<&str> {
        match self {
            Self::DeleteNodegroup { cluster, .. }
            | Self::AuthMode { cluster, .. }
            | Self::AwsAuth { cluster, .. } => Some(cluster),
            Self::DeleteStack(_) | Self::DeleteRole(_) | Self::Terraform { .. } => None,
        }
    }

    /// Whether it can bring an aws-auth of its own.
    pub(super) fn may_write_aws_auth(&self) -> bool {
        matches!(self, Self::AwsAuth { .. } | Self::Terraform { .. })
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
        }
    }

    /// What it does to the account in which its target was found.
    pub(super) fn edits(&self, site: Site) -> Vec<AccountEdit> {
        match (self, site.region) {
            (Self::DeleteRole(role), _) => {
                vec![AccountEdit::Role(RoleName::in_arn(role), RoleEdit::Delete)]
            }
            (Self::Terraform { plan, cluster }, _) => {
                plan.edits(site.account.address(), cluster.as_deref())
            }
            (Self::DeleteStack(name), Some(region)) => stack::deletion(region, name),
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
        }
    }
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
            "say with --cluster whose aws-auth {} writes; the clusters are: {}",
            code(&wanted_by),
            codes(&candidates)
        ),
    }
}
