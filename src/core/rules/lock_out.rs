//! A cluster that the monitor could read, and that now answers 401.
//!
//! An overwritten aws-auth drops the auditor's row with the others, so this is how the commonest
//! outage looks. What is at stake can be told only from the version that was last read.

use std::collections::BTreeSet;

use super::wording;
use crate::core::aws_auth::AwsAuth;
use crate::core::commands::{Commands, Profiles, RestoreLine};
use crate::core::coverage::{ClusterView, Coverage, Gap, Identity, Principal, PrincipalKind};
use crate::core::finding::Fix;
use crate::core::fix;
use crate::core::model::{AuthMode, FailureKind, RoleName, role_arn};
use crate::core::text::codes;

pub(super) struct LockOut<'v, 'a> {
    cluster: &'v ClusterView<'a>,
    /// `None` if the ledger holds no text of it.
    last_rows: Option<AwsAuth>,
}

impl<'v, 'a> LockOut<'v, 'a> {
    /// `None` unless the gap is such a refusal.
    pub fn of(coverage: &'v Coverage<'a>, gap: &Gap) -> Option<Self> {
        let id = gap.cluster_id()?;
        let is_refusal = gap.failure.kind == FailureKind::Unauthorized;
        if !is_refusal || !coverage.memory().has_read_aws_auth(id) {
            return None;
        }
        let cluster = coverage.cluster(id).filter(|cluster| cluster.is_eks())?;
        let last_version = cluster.past().last_aws_auth.as_ref();
        Some(Self {
            cluster,
            last_rows: last_version.map(|version| AwsAuth::parse(&version.config_map)),
        })
    }

    /// The node roles that have no working access entry, and that had a row or may have had one.
    pub fn node_roles_at_risk(&self) -> BTreeSet<RoleName> {
        let cluster = self.cluster;
        let of_sources = cluster
            .sources()
            .iter()
            .filter(|source| source.is_surely_nodes())
            .filter_map(|source| source.role());
        let account = cluster.account();
        of_sources
            .chain(cluster.remembered_class_roles().iter().cloned())
            .filter(|role| {
                let arn = role_arn(account.partition, account.number, role);
                let had_row = self
                    .last_rows
                    .as_ref()
                    .is_none_or(|rows| rows.winner(&arn).is_some());
                had_row && matches!(cluster.identity(&arn), Identity::Unknown)
            })
            .collect()
    }

    /// One line that says who depended on a row. `None` if nobody is known to have.
    pub fn rows_at_stake(&self) -> Option<String> {
        let cluster = self.cluster;
        let node_roles = self.node_roles_at_risk();
        let mut holders: Vec<Principal> = self
            .last_rows
            .iter()
            .flat_map(AwsAuth::winners)
            .map(|found| cluster.principal_under(&found.row.mapping))
            .filter(|holder| cluster.access().principal(&holder.arn).is_none())
            .collect();
        holders.retain(|holder| {
            holder.kind != PrincipalKind::Node
                || !node_roles.contains(&RoleName::in_arn(&holder.arn))
        });
        let (administrators, others): (Vec<&Principal>, Vec<&Principal>) =
            holders.iter().partition(|each| each.is_administrator());

        let mut parts = Vec::new();
        if !node_roles.is_empty() {
            parts.push(format!("node roles {}", codes(&node_roles)));
        }
        for (noun, principals) in [("administrators", administrators), ("others", others)] {
            if !principals.is_empty() {
                parts.push(format!(
                    "{noun} {}",
                    wording::principals(cluster, principals)
                ));
            }
        }
        if parts.is_empty() {
            return None;
        }
        Some(format!(
            "at stake, if aws-auth was overwritten: {}",
            parts.join("; ")
        ))
    }

    pub fn mend(&self) -> Fix {
        self.restore().unwrap_or_else(|| self.mend_by_hand())
    }

    /// `None` if the ledger holds no version to go back to.
    pub fn restore(&self) -> Option<Fix> {
        let version = self.cluster.past().last_aws_auth.as_ref()?;
        let line = RestoreLine {
            ledger: &version.ledger,
            account: self.cluster.account().number,
            cluster: self.cluster.id(),
            to: Some(version.last_good),
            profiles: Profiles::default(),
        };
        let summary = "If kubectl still lets you in, the first command prints what puts the rows \
                       back. If not, the second prints a way in through AWS's API. These two \
                       change nothing.";
        let runs = [line.with_kubectl(), line.without_kubectl()];
        Some(fix::restore_line::step(summary, line, runs))
    }

    fn mend_by_hand(&self) -> Fix {
        let cluster = self.cluster;
        if cluster.mode() != Some(AuthMode::ConfigMap) {
            return fix::aws_auth::open_editor(
                Some(cluster),
                "Restore aws-auth as an administrator who has an access entry. With those \
                 credentials, `eks-role-auditor audit` prints the missing node rows.",
            );
        }
        let restore = fix::aws_auth::open_editor(
            Some(cluster),
            "The cluster's creator can still get in: restore aws-auth with their credentials, with \
             which `eks-role-auditor audit` prints the missing node rows.",
        );
        // People paste a block whole, and the switch cannot be undone.
        let switch = Commands::new(cluster.account())
            .switch_mode_commented_out(cluster.id(), AuthMode::ApiAndConfigMap);
        restore.followed_by(Fix::new(
            "Only if nobody can get in, uncomment the last command: it turns on access entries, \
             for good, and EKS maps the managed groups again.",
            [switch],
        ))
    }
}
