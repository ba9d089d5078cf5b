//! Finds the clusters, stacks and roles that an event could affect.
//!
//! It asks the index first, so an event that concerns no node leads to no call to EKS, EC2 or
//! Kubernetes. The exception is a region that no sweep has indexed yet, which is looked at whole.

use super::{Error, Invocation};
use crate::core::ledger::index::{ClusterRecord, Index, Use};
use crate::core::model::{
    ClusterId, Failure, FailureKind, ResourceKind, Scope, Stack, cluster_api_twin, is_iam_name,
    is_region, permission_set, stack_name,
};
use crate::core::trigger::{IamChange, Target};
use crate::io::aws::Session;
use crate::io::collect::organization::Choice;
use crate::io::collect::{compute, iam, stacks};

/// For a tree of more stacks than this, the whole region is looked at.
const MOST_NESTED_STACKS: usize = 200;

/// Builds the scope of one event.
pub(super) struct Router<'a> {
    invocation: &'a Invocation<'a>,
    /// The session with the event's account.
    session: &'a Session,
    /// The event's region.
    region: &'a str,
    /// The account's index. It stays empty for an event that needs none.
    index: Index,
    scope: Scope,
}

impl<'a> Router<'a> {
    pub fn new(invocation: &'a Invocation<'a>, session: &'a Session, region: &'a str) -> Self {
        Self {
            invocation,
            session,
            region,
            index: Index::default(),
            scope: Scope::within(&invocation.reach().cluster_globs),
        }
    }

    pub fn into_scope(self) -> Scope {
        self.scope
    }

    pub async fn add_target(&mut self, target: &Target) -> Result<(), Error> {
        let invocation = self.invocation;
        match target {
            Target::Refusal(_) => {}
            Target::Cluster(name) => self.add_cluster_here(name),
            Target::Iam(change) => {
                self.load_index().await?;
                invocation.in_time(self.add_iam_change(change)).await?;
            }
            Target::Association {
                cluster,
                service_account,
            } => {
                self.load_index().await?;
                let region = self.region;
                self.add_indexed(|record| {
                    record.region == region
                        && record.name == *cluster
                        && record.depends_on(Use::ServiceAccount(service_account))
                });
            }
            Target::OidcProvider(issuer) => {
                self.load_index().await?;
                self.add_indexed(|record| record.depends_on(Use::Issuer(issuer)));
                if let Some(region) = region_of_eks_issuer(issuer)
                    && invocation.admits_region(region)
                    && !self.index.covers_region(region)
                {
                    self.scope.add_region(region);
                }
            }
            Target::Group {
                name,
                cluster,
                resized_only,
            } => {
                self.load_index().await?;
                let region = self.region;
                self.add_indexed(|record| {
                    record.region == region
                        && record.depends_on(Use::Group(name))
                        && (!resized_only || record.depends_on_size_of(name))
                });
                invocation
                    .in_time(self.add_cluster_of_group(name, cluster.as_deref()))
                    .await?;
            }
            Target::RefusedLaunch(group) => {
                self.load_index().await?;
                // Auto Scaling keeps trying, and a group that is known to be faulty is no news.
                let region = self.region;
                self.add_indexed(|record| {
                    record.region == region
                        && record.depends_on(Use::Group(group))
                        && !record.depends_on_size_of(group)
                });
            }
            Target::Stack(name_or_id) => {
                self.load_index().await?;
                invocation.in_time(self.add_stack(name_or_id)).await??;
            }
        }
        Ok(())
    }

    async fn load_index(&mut self) -> Result<(), Error> {
        self.index = self.invocation.index_of(&self.session.account).await?;
        Ok(())
    }

    /// Adds a cluster of the event's region.
    fn add_cluster_here(&mut self, name: &str) {
        let region = self.region;
        add_if_configured(&mut self.scope, ClusterId { region, name }, self.invocation);
    }

    /// Adds the clusters of the index that pass the test.
    fn add_indexed(&mut self, test: impl Fn(&ClusterRecord) -> bool) {
        for record in self.index.clusters() {
            if test(record) {
                add_if_configured(&mut self.scope, record.id(), self.invocation);
            }
        }
    }

    /// A role can be in use in any region, so those that the index does not cover are added whole.
    async fn add_unindexed_regions(&mut self) {
        for region in self.audited_regions().await {
            if !self.index.covers_region(&region) {
                self.scope.add_region(&region);
            }
        }
    }

    async fn audited_regions(&self) -> Vec<String> {
        let reach = self.invocation.reach();
        if reach.regions == Choice::All
            && let Some(last_sweep) = self.index.accounts().next()
        {
            return last_sweep.regions.clone();
        }
        match reach.scope(self.session).await {
            Ok(scope) => scope.regions.into_keys().collect(),
            // The look at the home region, or else the sweep, will meet this failure and report it.
            Err(_) => vec![self.session.region().to_owned()],
        }
    }

    async fn add_iam_change(&mut self, change: &IamChange) {
        let mut changed = Vec::new();
        if let Some(role) = &change.role
            && is_iam_name(role)
        {
            changed.push(Use::Role(role));
            if change.created {
                changed.extend(permission_set(role).map(Use::PermissionSet));
            }
            if change.naming {
                self.scope.roles.insert(role.clone());
                self.scope.roles.extend(cluster_api_twin(role));
            }
        }
        if let Some(profile) = &change.profile {
            changed.push(Use::Profile(profile));
        }
        if let Some(policy) = &change.policy {
            changed.push(Use::Policy(policy));
        }
        self.add_indexed(|record| record.depends_on_any(&changed));
        self.add_indexed(|record| change.cluster.as_ref() == Some(&record.name));

        // No node can use a role that did not exist a moment ago, unless the index says that one is
        // waiting for it.
        if !change.created {
            self.add_unindexed_regions().await;
        }
        if let Some(profile) = &change.profile
            && !self.is_any_in_use(&changed)
        {
            self.add_cluster_of_profile(profile).await;
        }
    }

    fn is_any_in_use(&self, resources: &[Use]) -> bool {
        self.index
            .clusters()
            .any(|record| record.depends_on_any(resources))
    }

    /// The tags or the path of an instance profile can name a cluster that does not use it yet.
    async fn add_cluster_of_profile(&mut self, name: &str) {
        let Ok((profile, tagged_cluster)) = iam::Reader(self.session).profile(name).await else {
            return;
        };
        self.add_indexed(|record| tagged_cluster.as_ref() == Some(&record.name));
        if let Some((region, name)) = profile.karpenter_cluster() {
            add_if_configured(&mut self.scope, ClusterId { region, name }, self.invocation);
        }
    }

    /// Adds the cluster that an Auto Scaling group's tags name, in the event or else in AWS.
    async fn add_cluster_of_group(&mut self, group: &str, cluster_in_event: Option<&str>) {
        if let Some(cluster) = cluster_in_event {
            self.add_cluster_here(cluster);
        } else if !self.index.covers_region(self.region) {
            let reader = compute::Reader::new(self.session, self.region);
            match reader.clusters_of_group(group).await {
                Ok(clusters) => {
                    for cluster in &clusters {
                        self.add_cluster_here(cluster);
                    }
                }
                Err(_) => self.scope.add_region(self.region),
            }
        }
    }

    /// Adds the clusters that depend on the stack, and the stack itself if it could have findings.
    async fn add_stack(&mut self, name_or_id: &str) -> Result<(), Failure> {
        let name = stack_name(name_or_id);
        let account = &self.session.account;
        let open_entries = self.invocation.open_entries_of(account).await?;
        let has_open_finding = open_entries
            .iter()
            .any(|entry| entry.finding.stack.as_deref() == Some(name));

        self.add_indexed(|record| {
            record.depends_on(Use::Stack(name))
                || record.stacks.iter().any(|stack| stack.name == name)
        });
        let mut has_failed = false;
        match self.add_users_of_stack(name_or_id).await {
            Ok(Some(stack)) => has_failed = stack.has_failed() || !stack.blockers().is_empty(),
            Ok(None) => {}
            // Without knowing what the stack holds, the whole region is the only safe scope.
            Err(_) => self.scope.add_region(self.region),
        }
        if has_failed || has_open_finding || !self.scope.is_empty() {
            self.scope.add_stack(self.region, name);
        }
        Ok(())
    }

    /// Adds the clusters that use a resource of the stack or of the stacks nested in it. Gives the
    /// stack, if it exists.
    async fn add_users_of_stack(&mut self, name_or_id: &str) -> Result<Option<Stack>, Failure> {
        let reader = stacks::Reader::new(self.session, self.region);
        let Some(stack) = reader.find(name_or_id).await? else {
            return Ok(None);
        };
        let mut unread_stacks = vec![stack.id.clone()];
        let mut stacks_read = 0;
        let mut holds_role_or_profile = false;
        while let Some(stack_id) = unread_stacks.pop() {
            stacks_read += 1;
            if stacks_read > MOST_NESTED_STACKS {
                self.scope.add_region(self.region);
                break;
            }
            let resources = match reader.resources(&stack_id).await {
                Err(failure) if failure.kind == FailureKind::NotFound => continue,
                result => result?,
            };
            // Node groups and the like are left out, since EKS sends its own events for them.
            for resource in resources.items {
                if resource.kind == ResourceKind::Stack {
                    unread_stacks.push(resource.physical_id);
                } else if let Some(used) = Use::of_resource(&resource) {
                    holds_role_or_profile |= used.is_role_or_profile();
                    self.add_indexed(|record| record.depends_on(used));
                }
            }
        }
        if holds_role_or_profile {
            self.add_unindexed_regions().await;
        }
        Ok(Some(stack))
    }
}

/// The region in the host name of an EKS cluster's issuer, such as
/// `oidc.eks.eu-west-1.amazonaws.com/id/…`. `None` for any other issuer.
fn region_of_eks_issuer(issuer: &str) -> Option<&str> {
    let rest = issuer
        .strip_prefix("oidc.eks.")
        .or_else(|| issuer.strip_prefix("oidc-eks."))?;
    let (region, _) = rest.split_once('.')?;
    is_region(region).then_some(region)
}

fn add_if_configured(scope: &mut Scope, cluster: ClusterId, invocation: &Invocation) {
    if invocation.admits_region(cluster.region) && scope.cluster_globs.admits(cluster.name) {
        scope.add_cluster(cluster.region, cluster.name);
    }
}
