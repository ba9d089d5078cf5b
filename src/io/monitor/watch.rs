//! CloudTrail never sees an edit of aws-auth, so the watch reads each known cluster's every minute.

use jiff::Timestamp;

use super::{Error, Run, index};
use crate::core::concurrent::each;
use crate::core::finding::Cause;
use crate::core::ledger::known::Known;
use crate::core::model::{FailureKind, Scope};
use crate::core::trigger::Work;
use crate::io::collect::eks;

impl Run<'_> {
    pub(super) async fn watch(&self) -> Result<(), Error> {
        let (own, reach) = (&self.accounts.own, &self.settings.reach);
        let known = self.in_time(self.known(None)).await??;
        // A new deployment should not wait an hour for its first sweep.
        if !known.iter().any(|known| known.region.is_empty())
            && self.table.is_some()
            && self.queue.is_some()
        {
            return self.sweep().await;
        }
        let is_watched = |known: &&Known| {
            known.answered
                && known.aws_auth.is_some()
                && reach.accounts.admits(&known.account, &own.account)
                && reach.regions.admits(&known.region, own.region())
                && reach.cluster_globs.admits(&known.cluster)
        };
        let check = async |known: &Known| {
            let now = self.in_time(self.fingerprint(known)).await?;
            if now == known.aws_auth {
                return Ok(());
            }
            let mut scope = Scope {
                cluster_globs: reach.cluster_globs.clone(),
                ..Scope::default()
            };
            scope.add_cluster(&known.region, &known.cluster);
            let time = Timestamp::from_second(Timestamp::now().as_second()).ok();
            let was_read = |state: &Option<String>| {
                state
                    .as_ref()
                    .is_some_and(|state| !state.starts_with(index::FAILED))
            };
            let cause = (was_read(&now) && was_read(&known.aws_auth))
                .then(|| Cause::aws_auth_edit("change", time));
            let work = Work {
                account: known.account.clone(),
                scope: Some(scope),
                cause,
                ..Work::default()
            };
            match Box::pin(self.work(work)).await {
                // The stored version is still the old one, so the next watch tries again.
                Err(Error::Ledger(crate::core::ledger::Error::Busy)) => Ok(()),
                result => result,
            }
        };
        each(known.iter().filter(is_watched), 32, check)
            .await
            .into_iter()
            .collect()
    }

    async fn fingerprint(&self, known: &Known) -> Option<String> {
        let session = self.accounts.session(&known.account);
        match eks::Reader::new(&session, &known.region)
            .aws_auth(&known.cluster)
            .await
        {
            Ok(read) => read.as_ref().map(index::fingerprint),
            Err(failure) if failure.kind == FailureKind::NotFound => None,
            Err(_) => Some(index::UNDESCRIBED.to_owned()),
        }
    }
}
