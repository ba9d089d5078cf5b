//! Enters what a look saw of one cluster in that cluster's history.

use jiff::Timestamp;

use super::error::first_error;
use crate::core::audit::AccountAudit;
use crate::core::aws_auth::{AwsAuth, row_changes};
use crate::core::concurrent::each;
use crate::core::coverage::ClusterView;
use crate::core::finding::Cause;
use crate::core::ledger::history::{
    self, Differences, Harm, History, KnownAccess, LastEdit, Sighting, Versions,
};
use crate::core::ledger::{Error, Place};
use crate::core::model::{AuthMode, Failure};
use crate::io::table::Table;

/// Each attempt that fails means that another worker has succeeded.
const MOST_ATTEMPTS: usize = 4;
const ROLES_AT_ONCE: usize = 4;

/// One look at one cluster, and the table that holds its history.
pub(super) struct Remembering<'r, 'a> {
    pub table: &'r Table,
    pub place: &'r Place,
    pub audit: &'r AccountAudit<'a>,
    pub cluster: &'r ClusterView<'a>,
    /// As the look read it.
    pub history: &'r History,
    pub started: Timestamp,
    pub follows_an_event: bool,
}

impl Remembering<'_, '_> {
    /// Enters the version of aws-auth, and gives the edit that the look's news would follow.
    pub async fn aws_auth(&self, cause: Option<&Cause>) -> Result<Option<LastEdit>, Error> {
        let Some(eks) = self.cluster.unrecorded().eks() else {
            return Ok(None);
        };
        if eks.aws_auth.is_none() && eks.mode != AuthMode::Api {
            return Ok(None);
        }
        let read_at = self.audit.coverage.read_at().unwrap_or(self.started);
        let mut access = self.history.access.clone().of_cluster_created(eks.created);
        access.learn_from(
            self.audit,
            self.cluster,
            self.started,
            self.follows_an_event,
        );
        let sighting = Sighting {
            read_at,
            cluster_created: eks.created,
            aws_auth: eks.aws_auth.as_ref(),
            cause,
            harm: access.harm(self.audit, self.cluster, read_at),
        };
        let stored = self.history.versions.clone();
        let versions = history::record(self.table, self.place, stored, &sighting).await?;
        Ok(self.last_edit(&versions, &sighting).await?)
    }

    async fn last_edit(
        &self,
        versions: &Versions,
        sighting: &Sighting<'_>,
    ) -> Result<Option<LastEdit>, Failure> {
        let (Some(present), Some(newest), Some(earlier)) = (
            self.cluster.aws_auth(),
            versions.newest(),
            LastEdit::version_to_compare(versions, sighting.read_at),
        ) else {
            return Ok(None);
        };
        let now = sighting.read_at;
        let text = history::goal(self.table, self.place, versions, earlier, now).await?;
        let changes = text.map(|text| row_changes(&AwsAuth::parse(&text), present));
        Ok(Some(LastEdit {
            version: newest.number,
            earlier: earlier.number,
            is_harmful: sighting.harm != Harm::None,
            broke: newest.broke,
            rows: changes.map(|changes| Differences::new(changes, &self.place.account)),
            ledger: self.table.address().clone(),
        }))
    }

    /// Enters who gets in, and what the roles are.
    pub async fn access(&self) -> Result<(), Error> {
        let mut stored = self.history.access.clone();
        for _ in 0..MOST_ATTEMPTS {
            if self.try_to_advance(&stored).await? {
                return Ok(());
            }
            stored = self.table.history(self.place).await?.access;
        }
        Err(Error::Busy)
    }

    /// False if another worker has written since `stored` was read.
    async fn try_to_advance(&self, stored: &KnownAccess) -> Result<bool, Failure> {
        let created = self.cluster.unrecorded().eks().and_then(|eks| eks.created);
        let mut next = stored.clone().of_cluster_created(created);
        let definitions = next.learn_from(
            self.audit,
            self.cluster,
            self.started,
            self.follows_an_event,
        );
        if next.revision == stored.revision {
            return Ok(true);
        }
        let written = each(&definitions, ROLES_AT_ONCE, |(id, definition)| {
            self.table.put_role_definition(self.place, id, definition)
        });
        first_error(written.await)?;
        if !self.table.advance_access(self.place, &next).await? {
            return Ok(false);
        }
        for id in stored.roles().filter_map(|role| role.id()) {
            if !next.names(&id) {
                self.table.delete_role_definition(self.place, &id).await?;
            }
        }
        Ok(true)
    }
}
