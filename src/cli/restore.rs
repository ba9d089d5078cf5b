//! `restore`: prints the way back to an earlier version of a cluster's aws-auth. It runs nothing.

use std::collections::BTreeSet;
use std::rc::Rc;

use jiff::Timestamp;

use super::args::{RestoreArgs, TextOrJson};
use super::ledger::{self, KnownCluster};
use super::one_cluster::{eks_cluster, read_request};
use super::{CliError, Exit, console};
use crate::core::aws_auth::{AwsAuth, MASTERS_GROUP, NODES_GROUP};
use crate::core::commands::{Profiles, RestoreLine};
use crate::core::coverage::{ClusterView, Coverage, Memory};
use crate::core::ledger::history::{self, History, Version, VersionStore};
use crate::core::model::{Account, ConfigMap, Read, RoleName};
use crate::core::report;
use crate::core::restore::rows::{self, Earlier};
use crate::core::restore::{self, Plan, entries};
use crate::core::text::code;
use crate::io::aws::{Connection, Session};
use crate::io::collect;

pub async fn run(args: &RestoreArgs) -> Result<Exit, CliError> {
    let known = ledger::find(&args.cluster, args.member_role.as_deref()).await?;
    let id = known.record.id();
    let session = cluster_session(&known, args).await?;
    let mut account = collect::account(&session, read_request(id)).await;
    if let Some(failure) = &account.failure {
        return Err(format!(
            "account {} could not be entered; pass --cluster-profile with a profile for it. \
             {failure}",
            code(&account.id)
        )
        .into());
    }

    let eks = account.eks_cluster(id);
    let History { versions, access } = known.history.clone().of(eks);
    let present = eks.and_then(|eks| eks.aws_auth.clone());
    let now = Timestamp::now();
    let version = match args.to {
        Some(number) => Some(restore::chosen_version(&versions, number)?),
        None => restore::default_version(&versions, present.as_ref(), now),
    };
    let text = match version {
        Some(version) => rows_to_bring_back(&known, version, now).await?,
        None => None,
    };
    let rows = text.as_ref().map(AwsAuth::parse);
    if args.without_kubectl {
        let known_arns = access.principals().map(|(principal, _)| &principal.arn);
        let roles = roles_to_admit(&account, known_arns, rows.as_ref());
        collect::iam::look_up(&session, &mut account.iam, roles).await;
    }

    let mut memory = Memory::default();
    memory.set_past(id, access.past());
    let coverage = Coverage::new(&account, &memory);
    let cluster = eks_cluster(&coverage, id)?;
    let line = RestoreLine {
        ledger: known.table.address(),
        account: &account.id,
        cluster: id,
        to: version.map(|version| version.number),
        profiles: Profiles {
            ledger: args.cluster.profile.as_deref(),
            cluster: args.cluster_profile.as_deref(),
        },
    };
    let mut exit = Exit::Clean;
    let plan = match (&present, version) {
        _ if args.without_kubectl => entries::plan(cluster, &access, rows.as_ref(), line),
        (None, _) => rows::in_api_mode(line),
        (Some(Read::Unreadable(failure)), _) => {
            exit = Exit::Incomplete;
            rows::when_unreadable(failure, line)
        }
        (Some(_), Some(version)) => put_rows_back(&known, cluster, version, text).await?,
        (Some(_), None) if versions.last_good().is_some() => rows::when_nothing_broke(),
        (Some(_), None) => return Err("the ledger has no good version of this aws-auth".into()),
    };
    console::print(&match args.cluster.format {
        TextOrJson::Text => report::restore::for_terminal(&plan),
        TextOrJson::Json => report::json(&plan),
    })?;
    Ok(exit)
}

/// The ledger may be in another account than the cluster.
async fn cluster_session(
    known: &KnownCluster,
    args: &RestoreArgs,
) -> Result<Rc<Session>, CliError> {
    let record = &known.record;
    let Some(profile) = &args.cluster_profile else {
        return Ok(known.accounts.session(&record.account));
    };
    let connection = Connection::open(Some(profile), Some(&record.region)).await?;
    let session = connection.identify(None).await?.own;
    if session.account != record.account {
        return Err(format!(
            "profile {} is for account {}, and the cluster is in {}",
            code(profile),
            code(&session.account),
            code(&record.account)
        )
        .into());
    }
    Ok(session)
}

/// `None` if the version was too large to store.
async fn rows_to_bring_back(
    known: &KnownCluster,
    version: &Version,
    now: Timestamp,
) -> Result<Option<ConfigMap>, CliError> {
    let KnownCluster {
        table,
        place,
        history,
        ..
    } = known;
    let goal = history::goal(table, place, &history.versions, version, now).await?;
    // If the monitor is locked out, the edit that did that may have dropped the newest rows too.
    let is_locked_out = known
        .record
        .aws_auth
        .as_ref()
        .is_some_and(|it| !it.was_read());
    if let (Some(goal), Some(newest)) = (&goal, history.versions.newest())
        && is_locked_out
        && newest.number > version.number
        && let Some(newest) = table.config_map(place, newest).await?
    {
        return Ok(Some(history::with_rows_added_in(goal.clone(), &newest)));
    }
    Ok(goal)
}

/// The roles that may get an access entry. That needs their paths, and they must still exist.
fn roles_to_admit<'a>(
    account: &Account,
    known_arns: impl Iterator<Item = &'a String>,
    rows: Option<&'a AwsAuth>,
) -> BTreeSet<RoleName> {
    let of_rows = rows
        .into_iter()
        .flat_map(AwsAuth::winners)
        .map(|found| &found.row.mapping)
        .filter(|row| row.has_group(MASTERS_GROUP) || row.has_group(NODES_GROUP))
        .map(|row| &row.arn);
    known_arns
        .chain(of_rows)
        .filter_map(|arn| account.own_role(arn))
        .collect()
}

async fn put_rows_back(
    known: &KnownCluster,
    cluster: &ClusterView<'_>,
    version: &Version,
    text: Option<ConfigMap>,
) -> Result<Plan, CliError> {
    let Some(config_map) = text else {
        return Err(format!(
            "version {} was too large to store; choose another with --to, or use --without-kubectl",
            version.number
        )
        .into());
    };
    let mut sections = cluster
        .aws_auth()
        .into_iter()
        .flat_map(|it| it.sections.values());
    let mut since = Vec::new();
    if sections.any(|section| section.broken.is_some()) {
        let newest_first = known.history.versions.all().iter().rev();
        for later in newest_first.take_while(|later| later.number > version.number) {
            since.extend(known.table.config_map(&known.place, later).await?);
        }
    }
    Ok(rows::plan(
        cluster,
        &Earlier {
            version,
            config_map,
        },
        &since,
    )?)
}
