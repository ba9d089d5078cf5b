//! The sweep of everything, which mends whatever events missed. With a queue it fans out by account, then by region.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};

use super::witness::Decree;
use super::{Error, Run, add};
use crate::core::audit::AccountAudit;
use crate::core::concurrent::each;
use crate::core::coverage::Memory;
use crate::core::finding::{Finding, Resolution};
use crate::core::ledger::known::Known;
use crate::core::ledger::{Look, Place};
use crate::core::model::{Call, Failure, Iam, Read, Scope};
use crate::core::trigger::Work;
use crate::core::{packed, rules};
use crate::io::collect::organization::{Choice, closed};

/// Leaves room in an SQS message of 256 KiB.
const MOST_IAM_BYTES: usize = 200_000;

impl Run<'_> {
    pub(super) async fn sweep(&self) -> Result<(), Error> {
        let (own, reach, now) = (&self.accounts.own, &self.settings.reach, Timestamp::now());
        let known = self.in_time(self.known(None)).await??;
        let remembered: BTreeSet<String> =
            known.iter().map(|known| known.account.clone()).collect();
        let listed = self.in_time(reach.list_accounts(own)).await?;
        let mut results = Vec::new();
        if reach.accounts == Choice::All {
            results.push(self.report_listing(listed.as_ref().err(), now).await);
        }
        // Without a listing, the accounts of the last one are still swept.
        let accounts =
            listed.unwrap_or_else(|_| remembered.iter().chain([&own.account]).cloned().collect());
        self.members.replace(accounts.clone());
        let reason = if reach.accounts == Choice::All {
            Resolution::Gone
        } else {
            Resolution::OutOfScope
        };
        for account in remembered.difference(&accounts) {
            results.push(self.close(account, &known, &|_| true, reason).await);
        }
        let one = async |account: String| {
            let work = Work {
                account,
                ..Work::default()
            };
            match &self.queue {
                Some(queue) => Ok(self
                    .in_time(queue.send(work, SignedDuration::ZERO))
                    .await??),
                None => Box::pin(self.sweep_account(&work)).await,
            }
        };
        results.extend(each(accounts, if self.queue.is_some() { 16 } else { 4 }, one).await);
        results.into_iter().collect()
    }

    /// Announces that the organization's accounts could not be listed, or that they can again.
    async fn report_listing(
        &self,
        failure: Option<&Failure>,
        started: Timestamp,
    ) -> Result<(), Error> {
        let (own, config) = (&self.accounts.own, &self.settings.config);
        let account = failure.map(|failure| closed(own, failure.clone()));
        let findings = account
            .as_ref()
            .map(|account| AccountAudit::new(account, Memory::NONE, config, started).findings);
        let seen = &findings.unwrap_or_default().active;
        let witness = &Decree {
            ends: &|finding| rules::failed_call(finding) == Some(&Call::ListAccounts),
            reason: Resolution::Fixed,
        };
        let look = Look {
            started,
            cause: None,
            seen,
            whole: Vec::new(),
            witness,
        };
        Ok(self
            .record(
                &Place {
                    account: own.account.clone(),
                    cluster: None,
                },
                &look,
            )
            .await
            .map(drop)?)
    }

    pub(super) async fn sweep_account(&self, work: &Work) -> Result<(), Error> {
        let session = self.accounts.session(&work.account);
        let known = self.in_time(self.known(Some(&work.account))).await??;
        let whole = match self.in_time(self.settings.reach.scope(&session)).await? {
            Ok(scope) => scope,
            Err(failure) => {
                // It is listed all the same, so that its finding closes if the account leaves.
                if let Some(table) = self.table.as_ref().filter(|_| known.is_empty()) {
                    self.in_time(table.remember(&Known::new(&work.account, "", "")))
                        .await??;
                }
                return self
                    .enter(
                        work,
                        &closed(&session, failure),
                        Timestamp::now(),
                        &known,
                        Memory::NONE,
                    )
                    .await;
            }
        };
        let regions: Vec<String> = whole.regions.keys().cloned().collect();
        let scope = if self.queue.is_some() {
            Scope {
                regions: Default::default(),
                ..whole.clone()
            }
        } else {
            whole.clone()
        };
        let looked = self
            .look(
                &Work {
                    scope: Some(scope.clone()),
                    ..work.clone()
                },
                scope,
            )
            .await;
        if let Some(queue) = &self.queue {
            let iam = looked
                .as_ref()
                .ok()
                .and_then(|(account, started)| Some((pack(&account.iam)?, *started)));
            let send = |region: &String| {
                let scope = Scope {
                    cluster_globs: whole.cluster_globs.clone(),
                    ..Scope::whole_regions([region.clone()])
                };
                queue.send(
                    Work {
                        scope: Some(scope),
                        iam: iam.clone(),
                        ..work.clone()
                    },
                    SignedDuration::ZERO,
                )
            };
            self.in_time(each(&regions, 8, send))
                .await?
                .into_iter()
                .collect::<Result<(), _>>()?;
        }
        let (_, started) = looked?;
        let is_dropped = |region: &str| !region.is_empty() && !whole.regions.contains_key(region);
        if known.iter().any(|known| is_dropped(&known.region)) {
            self.close(&work.account, &known, &is_dropped, Resolution::OutOfScope)
                .await?;
        }
        if let Some(table) = &self.table {
            self.in_time(table.remember(&Known {
                looked: started,
                regions,
                ..Known::new(&work.account, "", "")
            }))
            .await??;
        }
        add(&self.tally.sweeps, 1);
        Ok(())
    }

    /// Closes the findings in the account's regions that pass the test, and forgets their clusters.
    async fn close(
        &self,
        account: &str,
        known: &[Known],
        in_region: &dyn Fn(&str) -> bool,
        reason: Resolution,
    ) -> Result<(), Error> {
        let Some(table) = &self.table else {
            return Ok(());
        };
        let ends = |finding: &Finding| {
            rules::failed_call(finding) != Some(&Call::ListAccounts)
                && in_region(finding.region.as_deref().unwrap_or_default())
        };
        let witness = &Decree {
            ends: &ends,
            reason,
        };
        let look = Look {
            started: Timestamp::now(),
            cause: None,
            seen: &[],
            whole: Vec::new(),
            witness,
        };
        let records: Vec<&Known> = known
            .iter()
            .filter(|known| known.account == account && in_region(&known.region))
            .collect();
        let clusters = records
            .iter()
            .filter(|known| known.is_cluster())
            .map(|known| Some((known.region.clone(), known.cluster.clone())));
        for cluster in clusters.chain([None]) {
            self.record(
                &Place {
                    account: account.to_owned(),
                    cluster,
                },
                &look,
            )
            .await?;
        }
        for record in records {
            self.in_time(table.forget(record)).await??;
        }
        Ok(())
    }
}

/// As much of IAM as fits a message: all of it, or else all with partial policies, or else only the roles that could
/// run nodes. What is left out is read singly.
fn pack(iam: &Iam) -> Option<String> {
    if !iam.complete {
        return None;
    }
    if let Some(packed) = pack_if_it_fits(iam) {
        return Some(packed);
    }
    let mut part = iam.clone();
    part.make_policies_partial();
    if let Some(packed) = pack_if_it_fits(&part) {
        return Some(packed);
    }
    part.complete = false;
    part.roles
        .retain(|_, role| matches!(role, Read::Found(role) if role.grants.is_some()));
    let used: BTreeSet<&String> = part
        .roles
        .values()
        .filter_map(Read::found)
        .flat_map(|role| role.policy_arns())
        .collect();
    part.policies.retain(|arn, _| used.contains(arn));
    pack_if_it_fits(&part)
}

fn pack_if_it_fits(iam: &Iam) -> Option<String> {
    packed::pack(iam).filter(|text| text.len() <= MOST_IAM_BYTES)
}
