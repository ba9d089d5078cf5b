//! The watch, which reads the aws-auth of each cluster in the index every minute.
//!
//! An edit of aws-auth goes to the Kubernetes API, so CloudTrail sends no event for it.

use jiff::Timestamp;

use super::error::first_error;
use super::{Error, Invocation, look, sweep};
use crate::core::concurrent::each;
use crate::core::finding::Cause;
use crate::core::ledger;
use crate::core::ledger::index::{ClusterRecord, Fingerprint};
use crate::core::model::{FailureKind, Scope};
use crate::core::trigger::Work;
use crate::io::collect::eks;

const CLUSTERS_AT_ONCE: usize = 32;

pub(super) async fn run(invocation: &Invocation<'_>) -> Result<(), Error> {
    let monitor = invocation.monitor;
    let index = invocation.whole_index().await?;
    // A new deployment should not wait an hour for its first sweep.
    let has_swept = index.accounts().next().is_some();
    if !has_swept && monitor.table.is_some() && monitor.queue.is_some() {
        return sweep::everything(invocation).await;
    }
    let watched = index
        .clusters()
        .filter(|cluster| is_watched(invocation, cluster));
    let results = each(watched, CLUSTERS_AT_ONCE, |cluster| {
        look_if_changed(invocation, cluster)
    })
    .await;
    first_error(results)
}

fn is_watched(invocation: &Invocation, cluster: &ClusterRecord) -> bool {
    cluster.has_answered
        && cluster.aws_auth.is_some()
        && invocation.admits_account(&cluster.account)
        && invocation.admits_region(&cluster.region)
        && invocation.reach().cluster_globs.admits(&cluster.name)
}

async fn look_if_changed(
    invocation: &Invocation<'_>,
    cluster: &ClusterRecord,
) -> Result<(), Error> {
    let present = invocation
        .in_time(read_fingerprint(invocation, cluster))
        .await?;
    if present == cluster.aws_auth {
        return Ok(());
    }
    let mut scope = Scope::within(&invocation.reach().cluster_globs);
    scope.add_cluster(&cluster.region, &cluster.name);
    let work = Work {
        account: cluster.account.clone(),
        scope: Some(scope.clone()),
        cause: cause_of_change(cluster.aws_auth.as_ref(), present.as_ref()),
        ..Work::default()
    };
    match Box::pin(look::run(invocation, &work, scope)).await {
        Ok(_) => Ok(()),
        // The index still has the old fingerprint, so the next watch tries again.
        Err(Error::Ledger(ledger::Error::Busy)) => Ok(()),
        Err(error) => Err(error),
    }
}

/// `None` if the cluster is gone, or no longer uses aws-auth.
async fn read_fingerprint(
    invocation: &Invocation<'_>,
    cluster: &ClusterRecord,
) -> Option<Fingerprint> {
    let session = invocation.monitor.accounts.session(&cluster.account);
    let reader = eks::Reader::new(&session, &cluster.region);
    match reader.aws_auth(&cluster.name).await {
        Ok(aws_auth) => aws_auth.as_ref().map(Fingerprint::of),
        Err(failure) if failure.kind == FailureKind::NotFound => None,
        Err(_) => Some(Fingerprint::NOT_DESCRIBED),
    }
}

/// A change of fingerprint proves an edit only if aws-auth could be read both times.
fn cause_of_change(before: Option<&Fingerprint>, after: Option<&Fingerprint>) -> Option<Cause> {
    if !before?.was_read() || !after?.was_read() {
        return None;
    }
    let this_second = Timestamp::from_second(Timestamp::now().as_second()).ok();
    Some(Cause::aws_auth_edit("change", this_second))
}
