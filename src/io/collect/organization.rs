//! Which accounts and regions there are to audit.

use std::collections::BTreeSet;

use super::ReadRequest;
use crate::core::concurrent::each;
use crate::core::model::{
    Account, Call, ClusterGlobs, Failure, SNAPSHOT_VERSION, Scope, Snapshot, is_account_id,
    is_region,
};
use crate::core::text::code;
use crate::io::aws::{Accounts, Gate, Session};

/// Everything that the auditor is set to cover.
#[derive(Debug, Clone, Default)]
pub struct Reach {
    pub accounts: Choice,
    pub regions: Choice,
    pub cluster_globs: ClusterGlobs,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Choice {
    /// The auditor's own account or region.
    #[default]
    Own,
    These(BTreeSet<String>),
    All,
}

impl Choice {
    pub fn accounts(words: &[String]) -> Result<Self, String> {
        Self::parse(
            words,
            "organization",
            is_account_id,
            "a 12-digit account id",
        )
    }

    pub fn regions(words: &[String]) -> Result<Self, String> {
        Self::parse(words, "all", is_region, "a region")
    }

    fn parse(
        words: &[String],
        all: &str,
        is_valid: fn(&str) -> bool,
        what: &str,
    ) -> Result<Self, String> {
        match (words, words.iter().find(|word| !is_valid(word))) {
            ([], _) => Ok(Self::Own),
            ([word], _) if word == all => Ok(Self::All),
            (_, Some(word)) => Err(format!(
                "{} is not {what}; give a list of those, or `{all}` alone",
                code(word)
            )),
            _ => Ok(Self::These(words.iter().cloned().collect())),
        }
    }

    pub fn admits(&self, name: &str, own: &str) -> bool {
        match self {
            Self::Own => name == own,
            Self::These(names) => names.contains(name),
            Self::All => true,
        }
    }
}

impl Reach {
    pub async fn list_accounts(&self, own: &Session) -> Result<BTreeSet<String>, Failure> {
        match &self.accounts {
            Choice::Own => Ok([own.account.clone()].into()),
            Choice::These(ids) => Ok(ids.clone()),
            Choice::All => {
                let pages = aws_sdk_organizations::Client::new(own.config())
                    .list_accounts()
                    .into_paginator()
                    .send();
                let accounts = Gate::new(1)
                    .list(Call::ListAccounts, pages, |page| {
                        page.accounts.unwrap_or_default()
                    })
                    .await?;
                let is_active = |state: Option<&str>| state.is_none_or(|state| state == "ACTIVE");
                let active = accounts.into_iter().filter(|a| {
                    is_active(
                        a.state()
                            .map(|s| s.as_str())
                            .or(a.status().map(|s| s.as_str())),
                    )
                });
                Ok(active.filter_map(|account| account.id).collect())
            }
        }
    }

    /// The whole of one account.
    pub async fn scope(&self, session: &Session) -> Result<Scope, Failure> {
        session.credentials().await?;
        let regions = match &self.regions {
            Choice::Own => vec![session.region().to_owned()],
            Choice::These(names) => names.iter().cloned().collect(),
            Choice::All => {
                let client = aws_sdk_ec2::Client::new(session.config());
                let enabled = Gate::new(1)
                    .call(Call::DescribeRegions, || client.describe_regions().send())
                    .await?;
                enabled
                    .regions
                    .unwrap_or_default()
                    .into_iter()
                    .filter_map(|region| region.region_name)
                    .collect()
            }
        };
        Ok(Scope {
            all_names: true,
            cluster_globs: self.cluster_globs.clone(),
            ..Scope::whole_regions(regions)
        })
    }

    /// Reads every account, or in each only the named clusters. `plan` says what to read beyond the scope.
    pub async fn snapshot(
        &self,
        accounts: &Accounts,
        clusters: &[String],
        plan: &ReadRequest,
    ) -> Snapshot {
        let read = async |id: String| {
            let session = accounts.session(&id);
            let mut scope = match self.scope(&session).await {
                Ok(scope) => scope,
                Err(failure) => return closed(&session, failure),
            };
            if !clusters.is_empty() {
                scope.limit_to(clusters);
            }
            let skippable_regions = scope
                .regions
                .keys()
                .filter(|_| self.regions == Choice::All)
                .cloned()
                .collect();
            Box::pin(super::account(
                &session,
                ReadRequest {
                    scope,
                    skippable_regions,
                    ..plan.clone()
                },
            ))
            .await
        };
        let taken_at = jiff::Timestamp::now();
        let mut accounts = match self.list_accounts(&accounts.own).await {
            Ok(ids) => each(ids, 4, read).await,
            Err(failure) => vec![closed(&accounts.own, failure)],
        };
        accounts.sort_by(|a, b| a.id.cmp(&b.id));
        Snapshot {
            version: SNAPSHOT_VERSION,
            taken_at,
            accounts,
        }
    }
}

/// An account of which nothing could be read.
pub fn closed(session: &Session, failure: Failure) -> Account {
    Account {
        id: session.account.clone(),
        partition: session.partition.clone(),
        failure: Some(failure),
        ..Account::default()
    }
}
