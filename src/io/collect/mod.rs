//! Fills a snapshot for a scope. A failed read is recorded where it happened, and stops nothing else.

pub mod compute;
pub mod eks;
pub mod iam;
mod kube;
pub mod organization;
pub mod stacks;

use std::collections::BTreeSet;

use aws_smithy_types::DateTime;
use futures::join;
use jiff::Timestamp;

use crate::core::concurrent::each;
use crate::core::coverage::{Binding, Coverage, Memory};
use crate::core::model::{
    Account, Failure, Iam, ProfileName, Read, Region, RoleName, Scope, cluster_api_twin,
};
use crate::io::aws::Session;

#[derive(Debug, Clone, Default)]
pub struct ReadRequest {
    pub scope: Scope,
    /// IAM as another worker has just read it.
    pub iam: Option<Iam>,
    /// Read by name even what the bulk listing has, to learn whether those calls work again.
    pub read_by_name: bool,
    /// Read one role by name even if no node uses any.
    pub probe_one_role: bool,
    /// Roles and policies to read although no node uses them yet.
    pub more_roles: BTreeSet<RoleName>,
    pub more_policies: BTreeSet<String>,
    pub stacks: stacks::StackDepth,
    /// Regions to skip if a service control policy closes them.
    pub skippable_regions: BTreeSet<String>,
    /// Instance profiles to read, with their roles, although no instance may use them now.
    pub more_profiles: BTreeSet<ProfileName>,
    /// Roles whose exports to follow, beside those of the node roles in scope.
    pub exported_roles: BTreeSet<RoleName>,
}

pub async fn account(session: &Session, mut plan: ReadRequest) -> Account {
    let mut account = Account {
        id: session.account.clone(),
        partition: session.partition.clone(),
        scope: plan.scope.clone(),
        read_at: Some(Timestamp::now()),
        failure: session.credentials().await.err(),
        ..Account::default()
    };
    if account.failure.is_some() {
        return account;
    }
    let (reader, given) = (iam::Reader(session), plan.iam.take());
    let iam = async {
        match given {
            Some(iam) => iam,
            None if plan.scope.all_names => reader.everything().await,
            None => Iam::default(),
        }
    };
    let (iam, mut regions) = join!(
        iam,
        each(plan.scope.regions.keys(), 6, |name| Box::pin(region(
            session, name, &plan
        )))
    );
    account.iam = iam;
    regions.sort_by(|a, b| a.0.name.cmp(&b.0.name));
    let mut listings = Vec::new();
    for (region, listing) in regions {
        if plan.skippable_regions.contains(&region.name)
            && region
                .clusters
                .failure()
                .is_some_and(Failure::is_scp_denial)
        {
            account.scope.regions.remove(&region.name);
            account.skipped_regions.push(region.name);
        } else {
            account.regions.push(region);
            listings.push(listing);
        }
    }

    if plan.read_by_name {
        // Profiles that no source names can still hold a role that blocks a stack.
        account.iam.profiles.retain(|name, _| {
            !account
                .regions
                .iter()
                .flat_map(Region::profiles)
                .chain(&plan.more_profiles)
                .any(|used| used == name)
        });
    }
    account.scope.roles.extend(
        account
            .iam
            .roles
            .keys()
            .next()
            .filter(|_| plan.probe_one_role)
            .cloned(),
    );
    reader.profiles(&mut account, &plan.more_profiles).await;
    let mut wanted = wanted_roles(&account, &plan);
    let node_roles = wanted
        .whole
        .iter()
        .chain(&plan.exported_roles)
        .cloned()
        .collect();
    for (region, listing) in account.regions.iter_mut().zip(listings) {
        region.stacks = match listing {
            Ok(listing) => Read::Found(listing.complete(&plan, &node_roles).await),
            Err(failure) => Read::Unreadable(failure),
        };
        for stack in region
            .stacks()
            .iter()
            .filter(|stack| !stack.blockers().is_empty())
        {
            wanted.blocking.extend(
                stack
                    .blockers()
                    .iter()
                    .filter_map(|blocker| blocker.role())
                    .cloned(),
            );
            wanted
                .bare
                .extend(stack.exports.iter().map(|export| export.role.clone()));
        }
    }
    if plan.read_by_name {
        wanted.whole.extend(account.scope.roles.iter().cloned());
        account
            .iam
            .roles
            .retain(|name, _| !wanted.whole.contains(name));
    }
    reader
        .roles(&mut account.iam, &wanted, &plan.more_policies)
        .await;
    account
}

async fn region(
    session: &Session,
    name: &str,
    plan: &ReadRequest,
) -> (Region, Result<stacks::Listing, Failure>) {
    let (eks, compute) = (
        eks::Reader::new(session, name),
        compute::Reader::new(session, name),
    );
    let stacks = stacks::Reader::new(session, name).list();
    let (clusters, groups, instances, stacks) = join!(
        eks.clusters(&plan.scope),
        compute.groups(&plan.scope),
        compute.instances(&plan.scope),
        stacks
    );
    let (clusters, groups, instances) = (required(clusters), required(groups), required(instances));
    (
        Region {
            name: name.to_owned(),
            clusters,
            groups,
            instances,
            stacks: Read::Found(Vec::new()),
        },
        stacks,
    )
}

/// For a listing that cannot be absent, "not found" is a failure like any other.
fn required<T>(result: Result<T, Failure>) -> Read<T> {
    result.map_or_else(Read::Unreadable, Read::Found)
}

fn wanted_roles(account: &Account, plan: &ReadRequest) -> iam::Wanted {
    let mut wanted = iam::Wanted {
        whole: plan.more_roles.clone(),
        bare: plan.scope.roles.clone(),
        blocking: BTreeSet::new(),
    };
    for cluster in Coverage::new(account, Memory::NONE).clusters() {
        for source in cluster.sources() {
            match source.binding {
                Binding::Role(arn) => wanted.whole.extend(account.own_role(arn)),
                // The fix looks for a role of the same name.
                Binding::AbsentProfile(name) | Binding::EmptyProfile(name) => {
                    drop(wanted.bare.insert(RoleName::new(name.as_str())))
                }
                _ => {}
            }
        }
        wanted.bare.extend(cluster.mapped_roles());
    }
    for name in &plan.more_profiles {
        match account
            .iam
            .found_profile(name)
            .and_then(|profile| profile.role_arn.as_ref())
        {
            Some(arn) => wanted.whole.extend(account.own_role(arn)),
            None => drop(wanted.bare.insert(RoleName::new(name.as_str()))),
        }
    }
    wanted
        .bare
        .extend(wanted.whole.iter().filter_map(cluster_api_twin));
    if plan.stacks == stacks::StackDepth::All {
        let roles = account.iam.roles.values().filter_map(Read::found);
        wanted.whole.extend(
            roles
                .filter(|role| role.looks_like_node_role())
                .map(|role| role.name.clone()),
        );
    }
    wanted
}

fn timestamp(time: Option<DateTime>) -> Option<Timestamp> {
    Timestamp::from_millisecond(time?.to_millis().ok()?).ok()
}

fn count(number: Option<i32>) -> Option<u32> {
    number.and_then(|number| u32::try_from(number).ok())
}
