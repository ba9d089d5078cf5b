//! What EKS does when the VPC CNI's add-on, association or service account is changed.

use super::{chain_mut, search};
use crate::core::model::{
    AWS_NODE, Account, Call, Chain, ClusterId, CniAddon, CniDaemonSet, CniServiceAccount, Failure,
    FailureKind, KubernetesObjects, Read, Unpaired,
};
use crate::core::what_if::edits::{AssociationEdit, ClusterSearch, CniEdit};

/// Gives the search back if it does not single out a cluster, and the edits could matter.
pub fn find_and_edit(
    account: &mut Account,
    wanted: ClusterSearch,
    edits: Vec<CniEdit>,
) -> Option<ClusterSearch> {
    if let Ok(Some(address)) = search::find(account, &wanted) {
        let chain = chain_mut(account, address.id())?;
        for cni_edit in edits {
            edit(chain, cni_edit);
        }
        return None;
    }
    if edits.iter().all(CniEdit::is_likely_unrelated) {
        return None;
    }
    doubt_candidates(account, &wanted);
    Some(wanted)
}

/// An association overrides every other way to a role, so with that unknown the CNI's role is too.
fn doubt_candidates(account: &mut Account, wanted: &ClusterSearch) {
    let failure = Failure::new(
        Call::Other(wanted.wanted_by.clone()),
        FailureKind::NotFound,
        "its cluster is not known",
    );
    for region in &mut account.regions {
        for (name, cluster) in region.clusters.found_mut().into_iter().flatten() {
            let id = ClusterId {
                region: &region.name,
                name,
            };
            if wanted.could_mean(id)
                && let Some(cluster) = cluster.found_mut()
                && let Some(chain) = &mut cluster.chain
            {
                chain.cni_association = Read::Unreadable(failure.clone());
            }
        }
    }
}

pub fn edit(chain: &mut Chain, edit: CniEdit) {
    match edit {
        CniEdit::PutAddon { role_arn } => put_addon(chain, role_arn),
        CniEdit::DeleteAddon { preserve: true } => leave_unmanaged(chain),
        CniEdit::DeleteAddon { preserve: false } => remove(chain),
        CniEdit::Annotate { role_arn } => annotate(chain, role_arn),
        CniEdit::UnknownAnnotation(failure) => forget_annotation(chain, failure),
        CniEdit::Association {
            service_account,
            edit,
        } => {
            if service_account == chain.cni_service_account() {
                chain.cni_association = match edit {
                    AssociationEdit::Put(association) => Read::Found(association),
                    AssociationEdit::Delete => Read::Absent,
                    AssociationEdit::Unknown(failure) => Read::Unreadable(failure),
                };
            }
        }
        CniEdit::DeleteAssociation { id } => {
            let association = chain.cni_association.found();
            if association.is_some_and(|association| association.id == id) {
                chain.cni_association = Read::Absent;
            }
        }
    }
}

/// EKS installs `aws-node` if it is not there, and annotates its service account with the add-on's
/// role. Without a role, it leaves an annotation that someone else made.
fn put_addon(chain: &mut Chain, role_arn: Option<String>) {
    let objects = objects_of(chain);
    if objects.cni_daemon_set.is_absent() {
        objects.cni_daemon_set = Read::Found(usual_daemon_set());
    }
    if role_arn.is_some() {
        annotate(chain, role_arn.clone());
    }
    chain.cni_addon = Read::Found(CniAddon {
        role_arn,
        is_changing: false,
    });
}

/// `aws-node` stays as it is. What only the add-on proved of it must therefore be kept.
fn leave_unmanaged(chain: &mut Chain) {
    let Read::Found(addon) = std::mem::replace(&mut chain.cni_addon, Read::Absent) else {
        return;
    };
    let objects = objects_of(chain);
    if objects.cni_daemon_set.found().is_none() {
        objects.cni_daemon_set = Read::Found(usual_daemon_set());
    }
    let service_account = objects.cni_service_account.found();
    let is_annotated = service_account.is_some_and(|found| found.role_arn.is_some());
    if addon.role_arn.is_some() && !is_annotated {
        annotate(chain, addon.role_arn);
    }
}

fn remove(chain: &mut Chain) {
    chain.cni_addon = Read::Absent;
    let objects = objects_of(chain);
    objects.cni_daemon_set = Read::Absent;
    objects.cni_service_account = Read::Absent;
}

fn annotate(chain: &mut Chain, role_arn: Option<String>) {
    let service_account = &mut objects_of(chain).cni_service_account;
    let audience = service_account
        .found()
        .and_then(|found| found.audience.clone());
    *service_account = Read::Found(CniServiceAccount { role_arn, audience });
}

/// The new annotation overrides the role that the add-on names.
fn forget_annotation(chain: &mut Chain, failure: Failure) {
    if let Some(addon) = chain.cni_addon.found_mut() {
        addon.role_arn = None;
    }
    let objects = objects_of(chain);
    // Whatever writes the service account may install `aws-node` with it.
    if objects.cni_daemon_set.is_absent() {
        objects.cni_daemon_set = Read::Unreadable(failure.clone());
    }
    objects.cni_service_account = Read::Unreadable(failure);
}

/// A cluster that has no endpoint yet has only what the change gives it.
pub fn objects_of(chain: &mut Chain) -> &mut KubernetesObjects {
    chain.kubernetes.get_or_insert_with(|| KubernetesObjects {
        cni_daemon_set: Read::Found(usual_daemon_set()),
        cni_service_account: Read::Absent,
        node_classes: Read::Found(Vec::new()),
        unpaired: Some(Unpaired::default()),
    })
}

fn usual_daemon_set() -> CniDaemonSet {
    CniDaemonSet {
        service_account: AWS_NODE.to_owned(),
        is_switched_off: false,
    }
}
