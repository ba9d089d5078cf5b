//! Finds the scope of an event. One that concerns no node ends here, with no call to EKS, EC2 or Kubernetes.

use jiff::Timestamp;

use super::witness::Decree;
use super::{Error, Run};
use crate::core::audit;
use crate::core::ledger::known::{Known, Use};
use crate::core::ledger::{Look, Place, Store};
use crate::core::model::{
    Failure, FailureKind, ResourceKind, Scope, cluster_api_twin, is_iam_name, stack_name,
};
use crate::core::trigger::{Event, IamChange, Target, Work};
use crate::io::aws::Session;
use crate::io::collect::organization::Choice;
use crate::io::collect::{compute, iam, stacks};

const MOST_NESTED_STACKS: usize = 200;

struct Router<'a> {
    run: &'a Run<'a>,
    session: &'a Session,
    region: &'a str,
    known: Vec<Known>,
    scope: Scope,
}

impl Run<'_> {
    pub(super) async fn route(&self, event: Event) -> Result<Option<Work>, Error> {
        let (own, reach) = (&self.accounts.own, &self.settings.reach);
        let mut refusal = audit::Findings::default();
        if let Target::Refusal(request) = &event.target {
            let account = event.account.as_deref().unwrap_or_default();
            refusal =
                audit::refused_role(account, request, &self.settings.config, Timestamp::now());
            if refusal.all().next().is_none() {
                return Ok(None);
            }
        }
        let account = event.account.unwrap_or_else(|| own.account.clone());
        let region = event.region.as_deref().unwrap_or(own.region());
        let is_global = matches!(
            event.target,
            Target::Iam(IamChange {
                by_stack: false,
                ..
            }) | Target::Refusal(_)
        );
        if !is_global && !reach.regions.admits(region, own.region())
            || !self.in_time(self.is_configured(&account)).await??
        {
            tracing::info!(account, region, "ignored: not configured");
            return Ok(None);
        }
        let session = self.accounts.session(&account);
        let scope = Scope {
            cluster_globs: reach.cluster_globs.clone(),
            ..Scope::default()
        };
        let mut router = Router {
            run: self,
            session: &session,
            region,
            known: Vec::new(),
            scope,
        };
        let mut work = Work {
            account,
            cause: Some(event.cause.clone()),
            follow: true,
            ..Work::default()
        };
        if !matches!(event.target, Target::Cluster(_) | Target::Refusal(_)) {
            router.known = self.in_time(self.known(Some(&work.account))).await??;
        }
        match event.target {
            Target::Refusal(_) => {
                let (started, witness, seen) = (Timestamp::now(), &Decree::NONE, &refusal.active);
                let look = Look {
                    started,
                    cause: Some(&event.cause),
                    seen,
                    whole: Vec::new(),
                    witness,
                };
                self.record(
                    &Place {
                        account: work.account,
                        cluster: None,
                    },
                    &look,
                )
                .await?;
                return Ok(None);
            }
            Target::Cluster(name) => router.add_cluster(region, &name),
            Target::Iam(change) => {
                work.awaited_role = change.role.clone().filter(|_| change.created);
                self.in_time(router.iam(&change)).await?;
            }
            Target::Group {
                name,
                cluster,
                resized_only,
            } => {
                self.in_time(router.group(&name, cluster, resized_only))
                    .await?
            }
            Target::Stack(stack) => self.in_time(router.stack(&stack)).await??,
        }
        Ok((!router.scope.is_empty()).then_some(Work {
            scope: Some(router.scope),
            ..work
        }))
    }

    /// An account that no sweep has met may be new to the organization, or may have left it.
    async fn is_configured(&self, account: &str) -> Result<bool, Failure> {
        let (own, reach) = (&self.accounts.own, &self.settings.reach);
        if reach.accounts != Choice::All
            || account == own.account
            || self.members.borrow().contains(account)
        {
            return Ok(reach.accounts.admits(account, &own.account));
        }
        if self.known(Some(account)).await?.is_empty() {
            self.members.replace(reach.list_accounts(own).await?);
            return Ok(self.members.borrow().contains(account));
        }
        Ok(true)
    }
}

impl Router<'_> {
    fn add_cluster(&mut self, region: &str, name: &str) {
        if self
            .run
            .settings
            .reach
            .regions
            .admits(region, self.run.accounts.own.region())
            && self.scope.cluster_globs.admits(name)
        {
            self.scope.add_cluster(region, name);
        }
    }

    /// Adds the known clusters that pass the test, and says whether there were any.
    fn add_known(&mut self, test: impl Fn(&Known) -> bool) -> bool {
        let found: Vec<_> = self
            .known
            .iter()
            .filter(|k| k.is_cluster() && test(k))
            .map(|k| (k.region.clone(), k.cluster.clone()))
            .collect();
        found
            .iter()
            .for_each(|(region, name)| self.add_cluster(region, name));
        !found.is_empty()
    }

    fn is_indexed(&self, region: &str) -> bool {
        self.known
            .iter()
            .any(|known| known.region == region && !known.is_cluster())
    }

    /// A role can be in use in any region, so those that no sweep has indexed are looked at whole.
    async fn add_unindexed_regions(&mut self) {
        let reach = &self.run.settings.reach;
        let swept = self
            .known
            .iter()
            .find(|known| known.region.is_empty() && reach.regions == Choice::All);
        let regions = match swept {
            Some(account) => account.regions.clone(),
            // If this fails, the look at the home region meets the same failure or the sweep does.
            None => reach
                .scope(self.session)
                .await
                .map_or(vec![self.session.region().to_owned()], |s| {
                    s.regions.into_keys().collect()
                }),
        };
        for region in regions {
            if !self.is_indexed(&region) {
                self.scope.add_region(&region);
            }
        }
    }

    async fn iam(&mut self, change: &IamChange) {
        let role = change.role.as_ref().filter(|name| is_iam_name(name));
        if let Some(role) = role.filter(|_| change.naming) {
            self.scope
                .roles
                .extend([role.to_owned()].into_iter().chain(cluster_api_twin(role)));
        }
        let uses = [
            role.map(|name| Use::Role(name)),
            change.profile.as_deref().map(Use::Profile),
            change.policy.as_deref().map(Use::Policy),
        ];
        let is_used =
            self.add_known(|known| uses.iter().flatten().any(|&what| known.depends_on(what)));
        self.add_known(|known| change.cluster.as_ref() == Some(&known.cluster));
        // No node can use a role that did not exist a moment ago, unless the index says that one is waiting for it.
        if !change.created {
            self.add_unindexed_regions().await;
        }
        if let Some(name) = change.profile.as_deref().filter(|_| !is_used)
            && let Ok((profile, tagged)) = iam::Reader(self.session).profile(name).await
        {
            self.add_known(|known| tagged.as_ref() == Some(&known.cluster));
            profile
                .karpenter_cluster()
                .into_iter()
                .for_each(|(region, cluster)| self.add_cluster(region, cluster));
        }
    }

    async fn group(&mut self, name: &str, cluster: Option<String>, resized_only: bool) {
        let region = self.region;
        // Autoscalers resize all day, and size changes only the severity of what is already wrong.
        self.add_known(|known| {
            known.region == region
                && known.depends_on(Use::Group(name))
                && (known.troubled || !resized_only)
        });
        match cluster {
            Some(cluster) => self.add_cluster(region, &cluster),
            None if self.is_indexed(region) => {}
            None => match compute::Reader::new(self.session, region)
                .cluster_of_group(name)
                .await
            {
                Ok(cluster) => cluster
                    .into_iter()
                    .for_each(|cluster| self.add_cluster(region, &cluster)),
                Err(_) => self.scope.add_region(region),
            },
        }
    }

    async fn stack(&mut self, name_or_id: &str) -> Result<(), Failure> {
        let (region, name) = (self.region, stack_name(name_or_id));
        let (_, entries) = self
            .run
            .table
            .load(&Place {
                account: self.session.account.clone(),
                cluster: None,
            })
            .await?;
        let is_open = entries
            .iter()
            .any(|entry| entry.open && entry.finding.stack.as_deref() == Some(name));
        self.add_known(|known| {
            known.depends_on(Use::Stack(name))
                || known.stacks.iter().any(|(_, stack)| stack == name)
        });
        // Without knowing what the stack holds, the whole region is the only safe scope.
        let has_failed = self
            .add_users_of_stack(name_or_id)
            .await
            .unwrap_or_else(|_| {
                self.scope.add_region(region);
                true
            });
        if has_failed || is_open || !self.scope.is_empty() {
            self.scope.add_stack(region, name);
        }
        Ok(())
    }

    /// Says whether the stack's last operation failed.
    async fn add_users_of_stack(&mut self, name_or_id: &str) -> Result<bool, Failure> {
        let (region, reader) = (self.region, stacks::Reader::new(self.session, self.region));
        let Some(stack) = reader.find(name_or_id).await? else {
            return Ok(false);
        };
        let (mut ids, mut read, mut holds_roles) = (vec![stack.id.clone()], 0, false);
        while let Some(id) = ids.pop() {
            read += 1;
            if read > MOST_NESTED_STACKS {
                self.scope.add_region(region);
                break;
            }
            let resources = match reader.resources(&id).await {
                Err(failure) if failure.kind == FailureKind::NotFound => continue,
                result => result?,
            };
            for resource in resources.items {
                let name = resource.physical_id.as_str();
                let used = match resource.kind {
                    ResourceKind::Role => Use::Role(name),
                    ResourceKind::Profile => Use::Profile(name),
                    ResourceKind::Policy => Use::Policy(name),
                    ResourceKind::Group => Use::Group(name),
                    ResourceKind::Stack => {
                        ids.push(resource.physical_id);
                        continue;
                    }
                    // EKS sends its own events for the rest.
                    _ => continue,
                };
                holds_roles |= matches!(used, Use::Role(_) | Use::Profile(_));
                self.add_known(|known| known.depends_on(used));
            }
        }
        if holds_roles {
            self.add_unindexed_regions().await;
        }
        Ok(stack.has_failed() || !stack.blockers().is_empty())
    }
}
