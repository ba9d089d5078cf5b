//! Reads one account, in steps, since what each step finds decides what the next one reads.

use std::collections::BTreeSet;

use futures::join;
use jiff::Timestamp;

use super::iam::{WantedRoles, by_name};
use super::stacks::{InUse, Listing};
use super::{ReadRequest, compute, eks, iam, stacks};
use crate::core::concurrent::each;
use crate::core::model::{Account, Failure, Iam, Read, Region, RoleName, Scope};
use crate::io::aws::{Session, deadline};

const REGIONS_AT_ONCE: usize = 6;

// Where there is a deadline, each step gets a part of the time that is left. So a service that does
// not answer leaves time for the steps after it.
const SHARE_FOR_LISTINGS: f64 = 0.85;
/// Of the listings' time. Those of EKS may use all of it, since they are the longest.
const SHARE_FOR_OTHER_LISTINGS: f64 = 0.7;
const SHARE_FOR_PROFILES: f64 = 0.5;
const SHARE_FOR_STACKS: f64 = 0.7;

/// Reads what the request asks for. Whatever fails is recorded in the result.
pub async fn account(session: &Session, mut request: ReadRequest) -> Account {
    let mut account = Account {
        id: session.account.clone(),
        partition: session.partition.clone(),
        scope: request.scope.clone(),
        read_at: Some(Timestamp::now()),
        ..Account::default()
    };
    if let Err(failure) = session.credentials().await {
        account.failure = Some(failure);
        return account;
    }
    let iam_reader = iam::Reader(session);

    // First come the listings, which do not depend on each other.
    let given_iam = request.iam.take();
    let listings = async {
        let iam = list_iam(&iam_reader, given_iam, &request.scope);
        join!(
            deadline::share(SHARE_FOR_OTHER_LISTINGS, iam),
            list_regions(session, &request)
        )
    };
    let (iam, regions) = deadline::share(SHARE_FOR_LISTINGS, listings).await;
    account.iam = iam;
    let stack_listings = add_regions(&mut account, regions, &request.skippable_regions);
    if request.probe_one_role {
        add_one_role_to_scope(&mut account);
    }

    // Groups and instances name instance profiles, and the profiles name the node roles.
    if request.read_by_name {
        forget_profiles_in_use(&mut account, &request);
    }
    let profiles = by_name::read_profiles(&iam_reader, &mut account, &request.more_profiles);
    deadline::share(SHARE_FOR_PROFILES, profiles).await;
    let mut wanted = WantedRoles::new(&account, &request);

    // The node roles decide which stacks matter, and blocked stacks name further roles.
    let stacks = add_stacks(&mut account, stack_listings, &request, &wanted);
    deadline::share(SHARE_FOR_STACKS, stacks).await;
    wanted.add_roles_of_blocked_stacks(&account);
    by_name::read_blocking_profiles(&iam_reader, &mut account).await;

    // Only now are all the roles known that must be read.
    if request.read_by_name {
        let in_scope = account.scope.roles.iter().cloned();
        wanted.with_policies.extend(in_scope);
        forget_roles(&mut account.iam, &wanted.with_policies);
    }
    by_name::read_roles(&iam_reader, &mut account.iam, &wanted).await;
    by_name::read_policies(
        &iam_reader,
        &mut account.iam,
        &wanted,
        &request.more_policies,
    )
    .await;
    Box::pin(iam::chain::read(
        &iam_reader,
        &mut account,
        &wanted.of_chain,
        request.every_provider,
    ))
    .await;
    by_name::read_successors(&iam_reader, &mut account.iam, &wanted).await;
    account
}

/// The bulk listing is made only when every role is in scope. Otherwise roles are read by name.
async fn list_iam(reader: &iam::Reader<'_>, given: Option<Iam>, scope: &Scope) -> Iam {
    match given {
        Some(iam) => iam,
        None if scope.all_names => reader.everything().await,
        None => Iam::default(),
    }
}

/// A region that has been read, except that its stacks have only been listed.
struct ListedRegion {
    region: Region,
    stacks: Result<Listing, Failure>,
}

/// The regions of the scope, in order of name.
async fn list_regions(session: &Session, request: &ReadRequest) -> Vec<ListedRegion> {
    let mut regions = each(request.scope.regions.keys(), REGIONS_AT_ONCE, |name| {
        // A region's future is large, so it is kept on the heap.
        Box::pin(list_region(session, name, request))
    })
    .await;
    regions.sort_by(|left, right| left.region.name.cmp(&right.region.name));
    regions
}

async fn list_region(session: &Session, name: &str, request: &ReadRequest) -> ListedRegion {
    let scope = &request.scope;
    let eks = eks::Reader::new(session, name).reading_classes(request.classes);
    let compute = compute::Reader::new(session, name);
    let stacks = stacks::Reader::new(session, name);
    let (clusters, groups, instances, stacks) = join!(
        eks.clusters(scope),
        deadline::share(SHARE_FOR_OTHER_LISTINGS, compute.groups(scope)),
        deadline::share(SHARE_FOR_OTHER_LISTINGS, compute.instances(scope)),
        deadline::share(SHARE_FOR_OTHER_LISTINGS, stacks.list())
    );
    let region = Region {
        name: name.to_owned(),
        clusters: never_absent(clusters),
        groups: never_absent(groups),
        instances: never_absent(instances),
        // `add_stacks` fills this in.
        stacks: Read::Found(Vec::new()),
    };
    ListedRegion { region, stacks }
}

/// A region's listings always exist, so for them "not found" is a failure like any other.
fn never_absent<T>(listing: Result<T, Failure>) -> Read<T> {
    match listing {
        Ok(items) => Read::Found(items),
        Err(failure) => Read::Unreadable(failure),
    }
}

/// Adds the regions to the account, except the skippable ones that a service control policy closes.
/// Returns the listings of their stacks, in the order of `account.regions`.
fn add_regions(
    account: &mut Account,
    regions: Vec<ListedRegion>,
    skippable: &BTreeSet<String>,
) -> Vec<Result<Listing, Failure>> {
    let mut stack_listings = Vec::new();
    for ListedRegion { region, stacks } in regions {
        let is_closed = region
            .clusters
            .failure()
            .is_some_and(Failure::is_scp_denial);
        if is_closed && skippable.contains(&region.name) {
            account.scope.regions.remove(&region.name);
            account.skipped_regions.push(region.name);
        } else {
            account.regions.push(region);
            stack_listings.push(stacks);
        }
    }
    stack_listings
}

fn add_one_role_to_scope(account: &mut Account) {
    if let Some(name) = account.iam.roles.keys().next() {
        account.scope.roles.insert(name.clone());
    }
}

/// Drops these profiles from the bulk listing, so that they are read by name. The others stay,
/// because a profile that nothing uses can still hold a role that blocks a stack.
fn forget_profiles_in_use(account: &mut Account, request: &ReadRequest) {
    let in_use = account.regions.iter().flat_map(Region::profiles);
    for name in in_use.chain(&request.more_profiles) {
        account.iam.profiles.remove(name);
    }
}

/// Drops these roles from the bulk listing, so that they are read by name.
fn forget_roles(iam: &mut Iam, names: &BTreeSet<RoleName>) {
    iam.roles.retain(|name, _| !names.contains(name));
}

/// Reads the details of the stacks that matter, and puts each region's stacks into the account.
async fn add_stacks(
    account: &mut Account,
    listings: Vec<Result<Listing, Failure>>,
    request: &ReadRequest,
    wanted: &WantedRoles,
) {
    let in_use = InUse {
        roles: wanted.with_policies.clone(),
        chain_roles: wanted.of_chain.clone(),
        profiles: account.iam.profiles.keys().cloned().collect(),
    };
    for (region, listing) in account.regions.iter_mut().zip(listings) {
        region.stacks = match listing {
            Ok(listing) => Read::Found(listing.read_details(request, &in_use).await),
            Err(failure) => Read::Unreadable(failure),
        };
    }
}
