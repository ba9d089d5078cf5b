//! One look: read a scope, judge it, enter the result in the ledger, and arrange the next look if one is needed.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use tokio::time::{Instant, sleep, sleep_until};

use super::{Error, Run, add, index, witness};
use crate::core::audit::{AccountAudit, Findings};
use crate::core::concurrent::each;
use crate::core::coverage::{Coverage, Memory};
use crate::core::finding::Finding;
use crate::core::ledger::known::Known;
use crate::core::ledger::{self, Look, Outcome, Place, Store};
use crate::core::model::{Account, Call, ClusterId, Failure, RoleName, Scope};
use crate::core::trigger::Work;
use crate::core::{packed, rules};
use crate::io::collect::organization::Choice;
use crate::io::collect::{self, ReadRequest, stacks::StackDepth};

impl Run<'_> {
    /// Gives the account as it was read, and when the reading began.
    pub(super) async fn look(
        &self,
        work: &Work,
        scope: Scope,
    ) -> Result<(Account, Timestamp), Error> {
        let known = self.in_time(self.known(Some(&work.account))).await??;
        let memory = index::memory(&known, Timestamp::now());
        let plan = self
            .in_time(self.plan(&work.account, scope, &known, &memory))
            .await??;
        let (account, started) = self.in_time(self.read(work, plan)).await?;
        self.enter(work, &account, started, &known, &memory).await?;
        // Each region of a sweep has its own look, and a stack in one can own a role whose nodes are in another.
        if let Some((queue, scope)) = self
            .queue
            .as_ref()
            .zip(index::endangered_elsewhere(&account, &known))
        {
            let across = Work {
                scope: Some(scope),
                iam: None,
                follow: false,
                ..work.clone()
            };
            self.in_time(queue.send(across, SignedDuration::ZERO))
                .await??;
        }
        Ok((account, started))
    }

    async fn plan(
        &self,
        account: &str,
        mut scope: Scope,
        known: &[Known],
        memory: &Memory,
    ) -> Result<ReadRequest, Failure> {
        let reach = &self.settings.reach;
        let was_read = |region: &String| {
            known
                .iter()
                .any(|k| &k.region == region && (k.read_before || k.is_cluster()))
        };
        let skippable_regions = scope
            .regions
            .keys()
            .filter(|region| reach.regions == Choice::All && !was_read(region))
            .cloned()
            .collect();
        let in_scope = known
            .iter()
            .filter(|known| scope.has_cluster(&known.region, &known.cluster));
        for (region, stack) in in_scope.flat_map(|known| &known.stacks).collect::<Vec<_>>() {
            if reach.regions.admits(region, self.accounts.own.region()) {
                scope.add_stack(region, stack);
            }
        }
        // A sweep that skipped the call that fails would report it mended.
        let is_sweep = scope.all_names
            || scope
                .regions
                .keys()
                .any(|region| scope.has_whole_region(region));
        let entries = if is_sweep {
            self.table
                .load(&Place {
                    account: account.to_owned(),
                    cluster: None,
                })
                .await?
                .1
        } else {
            Vec::new()
        };
        // A role that counted as a node's when it was new goes on counting.
        let misnamed = entries.iter().filter(|entry| {
            scope.all_names
                && entry.open
                && rules::behaviour_of(&entry.finding).keeps_its_role_in_scope
        });
        let misnamed: Vec<RoleName> = misnamed
            .filter_map(|entry| entry.finding.role.clone())
            .collect();
        scope.roles.extend(misnamed);
        let failing = || {
            entries.iter().filter(|entry| {
                entry.open
                    && rules::failed_call(&entry.finding)
                        .is_some_and(Call::is_replaced_by_bulk_listing)
            })
        };
        Ok(ReadRequest {
            read_by_name: failing().next().is_some(),
            probe_one_role: scope.all_names
                && failing().any(|entry| entry.finding.region.is_none()),
            more_profiles: memory
                .lingering
                .iter()
                .flat_map(|(region, instances)| {
                    instances
                        .iter()
                        .filter(|instance| scope.has_cluster(region, &instance.cluster))
                })
                .filter_map(|instance| instance.profile.clone())
                .collect(),
            scope,
            skippable_regions,
            stacks: StackDepth::InScope,
            exported_roles: memory.node_roles.clone(),
            ..ReadRequest::default()
        })
    }

    async fn read(&self, work: &Work, plan: ReadRequest) -> (Account, Timestamp) {
        let (iam, read_at) = work
            .iam
            .as_ref()
            .and_then(|(iam, read_at)| Some((packed::unpack(iam)?, *read_at)))
            .unzip();
        let plan = ReadRequest { iam, ..plan };
        let session = self.accounts.session(&work.account);
        let is_recent = work
            .cause
            .as_ref()
            .and_then(|cause| cause.time)
            .is_some_and(|time| time.duration_until(Timestamp::now()).as_secs() < 60);
        let mut waits = [1, 2].into_iter().filter(|_| is_recent);
        loop {
            let started = read_at.unwrap_or_else(Timestamp::now);
            let account = collect::account(&session, plan.clone()).await;
            // IAM is eventually consistent.
            match waits.next().filter(|_| {
                work.awaited_role
                    .as_ref()
                    .is_some_and(|role| account.iam.lacks_role(role))
            }) {
                Some(seconds) => sleep(Duration::from_secs(seconds)).await,
                None => return (account, started),
            }
        }
    }

    /// One place's failure does not keep the others from being told.
    pub(super) async fn enter(
        &self,
        work: &Work,
        account: &Account,
        started: Timestamp,
        known: &[Known],
        memory: &Memory,
    ) -> Result<(), Error> {
        add(&self.tally.looks, 1);
        let audit = AccountAudit::new(account, memory, &self.settings.config, started);
        let AccountAudit {
            coverage, findings, ..
        } = &audit;
        tracing::info!(
            account = account.id,
            clusters = coverage.clusters().len(),
            findings = findings.active.len(),
            "looked"
        );
        let places = places(coverage, findings, known);
        let enter = async |(place, seen): (Place, Vec<Finding>)| {
            let before = place.cluster.as_ref().and_then(|(region, name)| {
                known
                    .iter()
                    .find(|k| (&k.region, &k.cluster) == (region, name))
            });
            // A cluster is listed before it has findings, so that no finding is left where no sweep would close it.
            if let (Some(table), Some((region, name)), None) = (&self.table, &place.cluster, before)
                && !seen.is_empty()
            {
                self.in_time(table.remember(&Known {
                    uses_everything: true,
                    ..Known::new(&account.id, region, name)
                }))
                .await??;
            }
            let look = Look {
                started,
                cause: work.cause.as_ref(),
                seen: &seen,
                whole: witness::wholly_covers(&audit, &place),
                witness: &audit,
            };
            Ok::<_, ledger::Error>((self.record(&place, &look).await?, place, before))
        };
        let (done, failed): (Vec<_>, Vec<_>) = each(places, 4, enter)
            .await
            .into_iter()
            .partition(Result::is_ok);
        let done: Vec<_> = done.into_iter().flatten().collect();

        // The watch compares with what is stored next, so that waits until the second look is safely on its way.
        self.follow_up(
            work,
            account,
            done.iter()
                .filter_map(|(outcome, place, _)| Some((place, outcome.again?)))
                .collect(),
        )
        .await?;
        if let Some(table) = &self.table {
            let remember = async |(outcome, place, before): (Outcome, Place, Option<&Known>)| {
                let Some((region, name)) = &place.cluster else {
                    return Ok(());
                };
                let before = before
                    .cloned()
                    .unwrap_or_else(|| Known::new(&account.id, region, name));
                match coverage.cluster(ClusterId { region, name }) {
                    Some(cluster) => {
                        table
                            .remember(&index::of_cluster(
                                &audit,
                                cluster,
                                before,
                                started,
                                outcome.troubled,
                            ))
                            .await
                    }
                    // So that the watch does not audit it every minute while the account is closed.
                    None if account.failure.is_some() => {
                        let aws_auth = before
                            .aws_auth
                            .as_ref()
                            .map(|_| index::UNDESCRIBED.to_owned());
                        table
                            .remember(&Known {
                                aws_auth,
                                looked: started,
                                ..before
                            })
                            .await
                    }
                    None if !outcome.troubled
                        && witness::knows_to_be_gone(&audit, ClusterId { region, name }) =>
                    {
                        table.forget(&before).await
                    }
                    None => Ok(()),
                }
            };
            self.in_time(each(done, 8, remember))
                .await?
                .into_iter()
                .collect::<Result<(), _>>()?;
            for marker in index::of_regions(account, known, started)
                .iter()
                .filter(|_| failed.is_empty())
            {
                self.in_time(table.remember(marker)).await??;
            }
        }
        failed
            .into_iter()
            .find_map(Result::err)
            .map_or(Ok(()), |error| Err(error.into()))
    }

    /// Waits a little for another worker's claim, then hands the work back.
    pub(super) async fn record(
        &self,
        place: &Place,
        look: &Look<'_>,
    ) -> Result<Outcome, ledger::Error> {
        if let Some(all) = &self.tally.seen {
            all.borrow_mut()
                .extend(look.seen.iter().map(|finding| Finding {
                    cause: look.cause.cloned(),
                    ..finding.clone()
                }));
        }
        let mut waits = [50, 150, 400, 1000].into_iter();
        loop {
            if Instant::now() >= self.stop_at {
                return Err(ledger::Error::OutOfTime);
            }
            let give_up = sleep_until(
                self.stop_at
                    .min(Instant::now() + ledger::LEASE.unsigned_abs() * 2 / 3),
            );
            match (
                ledger::record(
                    (&self.table, &self.topics),
                    place,
                    look,
                    &self.policy,
                    Timestamp::now(),
                    give_up,
                )
                .await,
                waits.next(),
            ) {
                (Err(ledger::Error::Busy), Some(wait)) => {
                    sleep(Duration::from_millis(wait + fastrand::u64(..wait))).await
                }
                (result, _) => {
                    return result.inspect(|outcome| add(&self.tally.opened, outcome.opened));
                }
            }
        }
    }

    async fn follow_up(
        &self,
        work: &Work,
        account: &Account,
        unsettled: Vec<(&Place, Timestamp)>,
    ) -> Result<(), Error> {
        let Some(queue) = self.queue.as_ref().filter(|_| self.table.is_some()) else {
            return Ok(());
        };
        let growing =
            self.policy.settle.max(SignedDuration::from_secs(5)) * (1 << work.hops.min(8));
        let in_progress = (work.follow && is_in_progress(account)).then_some(growing);
        let Some(delay) = unsettled
            .iter()
            .map(|(_, due)| Timestamp::now().duration_until(*due))
            .chain(in_progress)
            .min()
        else {
            return Ok(());
        };
        let mut scope = work.scope.clone();
        if in_progress.is_none() && unsettled.iter().all(|(place, _)| place.cluster.is_some()) {
            let mut narrow = Scope {
                cluster_globs: account.scope.cluster_globs.clone(),
                ..Scope::default()
            };
            unsettled
                .iter()
                .filter_map(|(place, _)| place.cluster.as_ref())
                .for_each(|(region, name)| narrow.add_cluster(region, name));
            for (name, region) in &account.scope.regions {
                region
                    .stacks
                    .iter()
                    .for_each(|stack| narrow.add_stack(name, stack));
            }
            scope = Some(narrow);
        }
        Ok(self
            .in_time(queue.send(
                Work {
                    scope,
                    iam: None,
                    awaited_role: None,
                    ..work.clone()
                },
                delay,
            ))
            .await??)
    }
}

/// Every place that the look can speak of, with what it saw there.
fn places(
    coverage: &Coverage,
    findings: &Findings,
    known: &[Known],
) -> BTreeMap<Place, Vec<Finding>> {
    let account = coverage.unrecorded_account();
    let in_scope = |k: &&Known| {
        k.is_cluster()
            && (account.scope.has_whole_region(&k.region)
                || account.scope.has_cluster(&k.region, &k.cluster))
    };
    let remembered = known
        .iter()
        .filter(in_scope)
        .map(|known| (known.region.as_str(), known.cluster.as_str()));
    let clusters: BTreeSet<_> = coverage
        .clusters()
        .iter()
        .map(|cluster| (cluster.id().region, cluster.id().name))
        .chain(remembered)
        .collect();
    let clusters = clusters
        .into_iter()
        .map(|(region, name)| Some((region.to_owned(), name.to_owned())))
        .chain([None]);
    let mut places: BTreeMap<_, Vec<_>> = clusters
        .map(|cluster| {
            (
                Place {
                    account: account.id.clone(),
                    cluster,
                },
                Vec::new(),
            )
        })
        .collect();
    for finding in &findings.active {
        places
            .entry(Place::of(finding))
            .or_default()
            .push(finding.clone());
    }
    places
}

/// Whether a cluster or stack that the event named is still being created, updated or deleted.
fn is_in_progress(account: &Account) -> bool {
    account.regions.iter().any(|region| {
        let Some(scope) = account.scope.regions.get(&region.name) else {
            return false;
        };
        region
            .stacks()
            .iter()
            .any(|stack| scope.stacks.contains(&stack.name) && stack.is_changing())
            || region
                .groups()
                .iter()
                .any(|group| group.deleting && scope.names_cluster(&group.cluster))
            || region
                .clusters()
                .any(|(name, cluster)| scope.names_cluster(name) && cluster.is_changing())
    })
}
