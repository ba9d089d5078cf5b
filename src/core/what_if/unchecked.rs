//! What a what-if says of the checks that it could not make.
//!
//! Whatever is unknown about a cluster's or a CNI's role is unchecked, and no `audit-incomplete`.
//! That holds even for a value of the change itself. Nearly every plan that creates a cluster has
//! such values, and a pipeline should not fail on them unless it asks to with `--strict`.

use super::Change;
use super::access::has_unread_rows;
use super::compare::Coverages;
use super::edits::ClusterSearch;
use super::footprint::Footprint;
use super::locate::Site;
use crate::core::audit::{Hindrance, UncheckedItem};
use crate::core::coverage::{ChainCheck, ClusterView, Cni, Coverage, NodeSource};
use crate::core::model::{Chain, ClusterId};
use crate::core::text::code;

/// Stands in an item for a name or a region that the change does not give.
const NOT_GIVEN: &str = "unknown";

/// Drops the items on which the change's verdict does not depend.
pub fn keep_what_could_hide_an_effect(
    items: &mut Vec<UncheckedItem>,
    change: &Change,
    site: Site,
    footprint: &Footprint,
) {
    items.retain(|item| {
        let cluster = ClusterId {
            region: &item.region,
            name: &item.cluster,
        };
        item.account == site.account.id
            && (footprint.touches(cluster) || footprint.alters_iam())
            && check_matters(item.check, change)
    });
}

fn check_matters(check: ChainCheck, change: &Change) -> bool {
    match check {
        // These roles need no mapping, so only a change that reaches IAM can break them.
        ChainCheck::ClusterRole | ChainCheck::Cni => change.is_global(),
        ChainCheck::NodeClasses => true,
        // No person's access depends on a node group.
        ChainCheck::Access => !matches!(change, Change::DeleteNodegroup { .. }),
        // It is about attempts that were made before the change.
        ChainCheck::Launches => false,
    }
}

/// Says of each cluster whose aws-auth was not read that it is unknown who loses access, if the
/// change overwrites it, or deletes a role that it may map.
pub fn add_unread_rows(
    items: &mut Vec<UncheckedItem>,
    coverages: &Coverages,
    footprint: &Footprint,
) {
    for before in coverages.before.clusters() {
        let Some(after) = coverages.after.cluster(before.id()) else {
            continue;
        };
        let is_overwritten = after.aws_auth().is_some();
        if has_unread_rows(before) && (is_overwritten || !footprint.deleted_roles.is_empty()) {
            let hindrance = Hindrance::in_words(
                "The present aws-auth could not be read, so it is unknown who loses access.",
                "Check with credentials that may read aws-auth; `eks-role-auditor grant` prints \
                 what allows that.",
            );
            let check = ChainCheck::Access;
            put_item(items, &coverages.after, before.id(), check, hindrance);
        }
    }
}

/// Says of each cluster that may lose its VPC CNI, and keeps its nodes, that no other was checked.
pub fn add_lost_cnis(items: &mut Vec<UncheckedItem>, change: &Change, coverages: &Coverages) {
    for after in coverages.after.clusters() {
        let before = coverages.before.cluster(after.id());
        if before.is_some_and(|before| may_lose_its_cni(change, before, after)) {
            let hindrance = Hindrance::in_words(
                "The change deletes the `vpc-cni` add-on, which removes `aws-node` from the nodes \
                 unless it is preserved.",
                "See that another CNI serves them first, or preserve the add-on's software.",
            );
            put_item(
                items,
                &coverages.after,
                after.id(),
                ChainCheck::Cni,
                hindrance,
            );
        }
    }
}

fn may_lose_its_cni(change: &Change, before: &ClusterView, after: &ClusterView) -> bool {
    let (Some(old), Some(new)) = (chain_of(before), chain_of(after)) else {
        return false;
    };
    let loses_addon = !old.cni_addon.is_absent() && new.cni_addon.is_absent();
    let is_removed = new
        .kubernetes
        .as_ref()
        .is_some_and(|objects| objects.cni_daemon_set.is_absent());
    // Whether a stack preserves it is in the template's properties, which are not read.
    let may_be_removed =
        is_removed || matches!(change, Change::DeleteStack(_) | Change::CloudFormation(_));
    loses_addon
        && may_be_removed
        && !matches!(before.cni(), Cni::DoesNotRun)
        && after.sources().iter().any(NodeSource::could_run_aws_node)
}

fn chain_of<'a>(cluster: &ClusterView<'a>) -> Option<&'a Chain> {
    cluster.unrecorded().eks()?.chain.as_ref()
}

/// Reports the edits to a CNI whose cluster was not found, in each cluster that they could mean.
pub fn add_unplaced_edits(
    items: &mut Vec<UncheckedItem>,
    unplaced: &[ClusterSearch],
    after: &Coverage,
) {
    for search in unplaced {
        let resource = code(&search.wanted_by);
        let mut candidates: Vec<ClusterId> = after
            .clusters()
            .iter()
            .filter(|cluster| cluster.is_eks() && search.could_mean(cluster.id()))
            .map(ClusterView::id)
            .collect();
        let hindrance = if candidates.is_empty() {
            candidates.push(ClusterId {
                region: search.region.as_deref().unwrap_or(NOT_GIVEN),
                name: search.name.as_deref().unwrap_or(NOT_GIVEN),
            });
            Hindrance::in_words(
                format!("{resource} changes the VPC CNI of a cluster that was not read."),
                "Check the credentials, `--account` and `--region`.",
            )
        } else {
            Hindrance::in_words(
                format!("{resource} changes a VPC CNI, and does not say in which cluster."),
                "Name the cluster with `--cluster`, and its region with `--region`.",
            )
        };
        for cluster in candidates {
            put_item(items, after, cluster, ChainCheck::Cni, hindrance.clone());
        }
    }
}

/// A report has one item for each check of a cluster, so this takes the place of the audit's own.
fn put_item(
    items: &mut Vec<UncheckedItem>,
    coverage: &Coverage,
    cluster: ClusterId,
    check: ChainCheck,
    hindrance: Hindrance,
) {
    items.retain(|item| {
        let is_same_cluster = item.region == cluster.region && item.cluster == cluster.name;
        !(is_same_cluster && item.check == check)
    });
    items.push(UncheckedItem::hindered_by(
        coverage.account(),
        cluster,
        check,
        vec![hindrance],
    ));
}
