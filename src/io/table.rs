//! The ledger in DynamoDB. `docs/formats.md` describes the items.

use std::collections::HashMap;

use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::operation::put_item::builders::PutItemFluentBuilder;
use aws_sdk_dynamodb::types::AttributeValue::{self, N, S};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::core::ledger::known::Known;
use crate::core::ledger::{Entry, Head, Place, Store};
use crate::core::model::{Call, Failure, FailureKind};
use crate::io::aws::Gate;

const VERSION: u32 = 1;
/// Sorts before every finding, so that a query reads it first.
const HEAD: &str = "#head";
const KNOWN: &str = "known";

type Item = HashMap<String, AttributeValue>;

pub struct Table {
    client: Client,
    name: String,
    gate: Gate,
}

fn partition(place: &Place) -> String {
    match &place.cluster {
        Some((region, name)) => format!("cluster#{}#{region}#{name}", place.account),
        None => format!("account#{}", place.account),
    }
}

fn known_key(known: &Known) -> String {
    format!("{}#{}#{}", known.account, known.region, known.cluster)
}

/// An item that cannot be read stops the work: writing over it would lose what a newer release stored.
fn body<T: DeserializeOwned>(item: &Item) -> Result<T, Failure> {
    let version = item
        .get("version")
        .and_then(|value| value.as_n().ok()?.parse::<u32>().ok());
    let text = item
        .get("body")
        .and_then(|value| value.as_s().ok())
        .filter(|_| version == Some(VERSION));
    let problem = || {
        format!(
            "the ledger item {:?} is not of version {VERSION}",
            item.get("sk").and_then(|key| key.as_s().ok())
        )
    };
    text.and_then(|text| serde_json::from_str(text).ok())
        .ok_or_else(|| Failure::new(Call::Query, FailureKind::Other, problem()))
}

impl Table {
    pub fn new(config: &aws_config::SdkConfig, name: &str) -> Self {
        Self {
            client: Client::new(config),
            name: name.to_owned(),
            gate: Gate::new(16),
        }
    }

    async fn query(&self, partition: String, prefix: Option<String>) -> Result<Vec<Item>, Failure> {
        let mut query = self
            .client
            .query()
            .table_name(&self.name)
            .consistent_read(true)
            .expression_attribute_values(":pk", S(partition));
        query = match prefix {
            Some(prefix) => query
                .key_condition_expression("pk = :pk AND begins_with(sk, :sk)")
                .expression_attribute_values(":sk", S(prefix)),
            None => query.key_condition_expression("pk = :pk"),
        };
        self.gate
            .list(Call::Query, query.into_paginator().send(), |page| {
                page.items.unwrap_or_default()
            })
            .await
    }

    fn item(
        &self,
        partition: String,
        key: String,
        body: &impl Serialize,
        keep: Option<SignedDuration>,
    ) -> PutItemFluentBuilder {
        let put = self
            .client
            .put_item()
            .table_name(&self.name)
            .item("pk", S(partition))
            .item("sk", S(key));
        let put = put
            .item("version", N(VERSION.to_string()))
            .item("body", S(serde_json::to_string(body).unwrap_or_default()));
        keep.into_iter().fold(put, |put, keep| {
            put.item(
                "expires",
                N((Timestamp::now() + keep).as_second().to_string()),
            )
        })
    }

    /// Says whether the item's condition held.
    async fn write(&self, put: PutItemFluentBuilder) -> Result<bool, Failure> {
        match self.gate.call(Call::PutItem, || put.send()).await {
            Err(failure) if failure.message.starts_with("ConditionalCheckFailed") => Ok(false),
            result => result.map(|_| true),
        }
    }

    /// Of one account, or of all.
    pub async fn known(&self, account: Option<&str>) -> Result<Vec<Known>, Failure> {
        self.query(KNOWN.to_owned(), account.map(|id| format!("{id}#")))
            .await?
            .iter()
            .map(body)
            .collect()
    }

    /// Does nothing if a newer look has written.
    pub async fn remember(&self, known: &Known) -> Result<(), Failure> {
        let looked = N(known.looked.as_millisecond().to_string());
        let put = self
            .item(KNOWN.to_owned(), known_key(known), known, None)
            .item("looked", looked.clone());
        let put = put
            .condition_expression("attribute_not_exists(pk) OR looked <= :looked")
            .expression_attribute_values(":looked", looked);
        self.write(put).await.map(drop)
    }

    pub async fn forget(&self, known: &Known) -> Result<(), Failure> {
        let delete = self
            .client
            .delete_item()
            .table_name(&self.name)
            .key("pk", S(KNOWN.to_owned()))
            .key("sk", S(known_key(known)));
        self.gate
            .call(Call::DeleteItem, || delete.send())
            .await
            .map(drop)
    }
}

/// With no table nothing is remembered, so every finding opens every time.
impl Store for Option<Table> {
    async fn load(&self, place: &Place) -> Result<(Head, Vec<Entry>), Failure> {
        let Some(table) = self else {
            return Ok(Default::default());
        };
        let items = table.query(partition(place), None).await?;
        let (heads, entries): (Vec<_>, Vec<_>) = items
            .iter()
            .partition(|item| item.get("sk") == Some(&S(HEAD.to_owned())));
        Ok((
            heads
                .first()
                .map_or(Ok(Head::default()), |item| body(item))?,
            entries.into_iter().map(body).collect::<Result<_, _>>()?,
        ))
    }

    async fn advance(&self, place: &Place, head: &Head) -> Result<bool, Failure> {
        let Some(table) = self else { return Ok(true) };
        // The token lets the SDK repeat a write whose answer was lost, without the repeat losing to the original.
        let token = S(format!("{:032x}", fastrand::u128(..)));
        let put = table
            .item(
                partition(place),
                HEAD.to_owned(),
                head,
                Some(SignedDuration::from_hours(30 * 24)),
            )
            .item("revision", N(head.revision.to_string()))
            .item("writer", token.clone())
            .condition_expression(
                "attribute_not_exists(pk) OR revision = :before OR writer = :writer",
            )
            .expression_attribute_values(":before", N(head.revision.saturating_sub(1).to_string()))
            .expression_attribute_values(":writer", token);
        table.write(put).await
    }

    async fn put(&self, place: &Place, entry: &Entry) -> Result<(), Failure> {
        let Some(table) = self else { return Ok(()) };
        let keep = entry.is_spent().then_some(SignedDuration::from_hours(25));
        table
            .write(table.item(
                partition(place),
                format!("finding#{}", entry.finding.id),
                entry,
                keep,
            ))
            .await
            .map(drop)
    }
}
