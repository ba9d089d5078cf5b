//! Gets the snapshot that a command works on, from AWS or from a file.

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use indicatif::ProgressBar;

use super::args::{ScopeArgs, Source};
use crate::core::input::InputError;
use crate::core::model::{SNAPSHOT_VERSION, Snapshot};
use crate::core::text::code;
use crate::io::aws::Connection;
use crate::io::collect::ReadRequest;
use crate::io::collect::organization::{Choice, Reach};
use crate::io::files;

const MAX_FILE_BYTES: u64 = 256 << 20;

impl ScopeArgs {
    fn reach(&self) -> Result<Reach, String> {
        Ok(Reach {
            accounts: Choice::accounts(&self.account)
                .map_err(|problem| format!("--account: {problem}"))?,
            regions: if self.all_regions {
                Choice::All
            } else {
                Choice::regions(&self.region).map_err(|problem| format!("--region: {problem}"))?
            },
            ..Reach::default()
        })
    }

    pub async fn read(
        &self,
        clusters: &[String],
        plan: &ReadRequest,
    ) -> Result<Snapshot, Box<dyn Error>> {
        let reach = self.reach()?;
        let home = self.region.first().filter(|_| reach.regions != Choice::All);
        let accounts = Connection::open(self.profile.as_deref(), home.map(String::as_str))
            .await?
            .identify(self.member_role.clone())
            .await?;
        // It draws only on a terminal.
        let spinner =
            ProgressBar::new_spinner().with_message("Reading IAM, EKS, EC2 and CloudFormation");
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(Duration::from_millis(100));
        }
        let snapshot = reach.snapshot(&accounts, clusters, plan).await;
        spinner.finish_and_clear();
        snapshot.require_clusters(clusters)?;
        Ok(snapshot)
    }
}

impl Source {
    pub async fn load(
        &self,
        clusters: &[String],
        plan: &ReadRequest,
    ) -> Result<Snapshot, Box<dyn Error>> {
        let Some(path) = &self.snapshot else {
            return self.scope.read(clusters, plan).await;
        };
        let mut snapshot = read_snapshot(path)?;
        narrow(&mut snapshot, &self.scope.reach()?, clusters)?;
        Ok(snapshot)
    }
}

fn read_snapshot(path: &Path) -> Result<Snapshot, InputError> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: u32,
    }
    const WHAT: &str = "a snapshot, as `eks-role-auditor snapshot` prints it";
    let input = files::read(path, MAX_FILE_BYTES)?;
    match input.json::<Versioned>(WHAT)?.version {
        SNAPSHOT_VERSION => input.json::<Snapshot>(WHAT).and_then(|s| {
            if s.accounts.is_empty() {
                Err(input.error("it holds no account"))
            } else {
                Ok(s)
            }
        }),
        other => Err(input.error(format!(
            "it has version {other}, and this release reads version {SNAPSHOT_VERSION}"
        ))),
    }
}

/// Applies the scope flags to a saved snapshot.
fn narrow(snapshot: &mut Snapshot, reach: &Reach, clusters: &[String]) -> Result<(), String> {
    let lacks =
        |what: &str, name: &String| format!("the snapshot does not cover {what} {}", code(name));
    if let Choice::These(ids) = &reach.accounts {
        ids.iter()
            .find(|id| !snapshot.accounts.iter().any(|account| &&account.id == id))
            .map_or(Ok(()), |id| Err(lacks("account", id)))?;
        snapshot
            .accounts
            .retain(|account| ids.contains(&account.id));
    }
    if let Choice::These(names) = &reach.regions {
        let is_covered = |name: &&String| {
            snapshot
                .accounts
                .iter()
                .any(|account| account.scope.regions.contains_key(*name))
        };
        names
            .iter()
            .find(|name| !is_covered(name))
            .map_or(Ok(()), |name| Err(lacks("region", name)))?;
        snapshot.accounts.iter_mut().for_each(|account| {
            account
                .regions
                .retain(|region| names.contains(&region.name))
        });
    }
    for account in snapshot
        .accounts
        .iter_mut()
        .filter(|_| !clusters.is_empty())
    {
        account.scope.limit_to(clusters);
        account.iam.listing_failure = None;
        for region in &mut account.regions {
            region
                .clusters
                .found_mut()
                .into_iter()
                .for_each(|all| all.retain(|name, _| clusters.contains(name)));
            region
                .groups
                .found_mut()
                .into_iter()
                .for_each(|all| all.retain(|group| clusters.contains(&group.cluster)));
            region
                .instances
                .found_mut()
                .into_iter()
                .for_each(|all| all.retain(|instance| clusters.contains(&instance.cluster)));
        }
    }
    snapshot.require_clusters(clusters)
}
