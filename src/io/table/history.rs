//! The items that hold a cluster's history. None expires by itself, since the last good version
//! must stay for as long as the cluster does.

use aws_sdk_dynamodb::types::AttributeValue;
use serde::Serialize;

use super::{Table, number, read_body, string_attribute};
use crate::core::ledger::history::{
    History, KnownAccess, RoleId, TextId, VersionStore, VersionText, Versions,
};
use crate::core::ledger::{ItemKey, KeyRange, Place, text_id_in};
use crate::core::model::{Failure, RoleDefinition};

impl Table {
    /// It is empty for a cluster that no look has entered one for.
    pub async fn history(&self, place: &Place) -> Result<History, Failure> {
        let mut history = History::default();
        for item in self.query(KeyRange::HistoryLists(place)).await? {
            let sort_key = string_attribute(&item, "sk");
            if sort_key == Some(&ItemKey::Versions(place).sort_key()) {
                history.versions = read_body(&item)?;
            } else if sort_key == Some(&ItemKey::KnownAccess(place).sort_key()) {
                history.access = read_body(&item)?;
            }
        }
        Ok(history)
    }

    /// Writes it if the stored one is its predecessor, and says whether it was.
    pub async fn advance_access(
        &self,
        place: &Place,
        access: &KnownAccess,
    ) -> Result<bool, Failure> {
        self.put_revision(ItemKey::KnownAccess(place), access, access.revision)
            .await
    }

    pub async fn role_definition(
        &self,
        place: &Place,
        id: &RoleId,
    ) -> Result<Option<RoleDefinition>, Failure> {
        self.get(ItemKey::RoleDefinition(place, id)).await
    }

    pub async fn put_role_definition(
        &self,
        place: &Place,
        id: &RoleId,
        definition: &RoleDefinition,
    ) -> Result<(), Failure> {
        let request = self.put_request(ItemKey::RoleDefinition(place, id), definition);
        self.write(request).await?;
        Ok(())
    }

    pub async fn delete_role_definition(&self, place: &Place, id: &RoleId) -> Result<(), Failure> {
        self.delete(self.delete_request(ItemKey::RoleDefinition(place, id)))
            .await
    }

    pub(super) async fn forget_history(&self, place: &Place) -> Result<(), Failure> {
        for sort_key in self.sort_keys(KeyRange::History(place)).await? {
            // Every item of the history has the same partition key as this one.
            let request = self.delete_request(ItemKey::Versions(place));
            self.delete(request.key("sk", AttributeValue::S(sort_key)))
                .await?;
        }
        Ok(())
    }

    async fn sort_keys(&self, range: KeyRange<'_>) -> Result<Vec<String>, Failure> {
        let request = self.query_request(range).projection_expression("sk");
        let items = self.send_query(request).await?;
        let keys = items.iter().filter_map(|item| string_attribute(item, "sk"));
        Ok(keys.cloned().collect())
    }

    async fn put_revision(
        &self,
        key: ItemKey<'_>,
        body: &impl Serialize,
        revision: u64,
    ) -> Result<bool, Failure> {
        let request = self
            .put_request(key, body)
            .item("revision", number(revision))
            .condition_expression("attribute_not_exists(pk) OR revision = :before")
            .expression_attribute_values(":before", number(revision.saturating_sub(1)));
        self.write(request).await
    }
}

impl VersionStore for Table {
    async fn versions(&self, place: &Place) -> Result<Versions, Failure> {
        Ok(self.history(place).await?.versions)
    }

    async fn advance_versions(&self, place: &Place, versions: &Versions) -> Result<bool, Failure> {
        self.put_revision(ItemKey::Versions(place), versions, versions.revision)
            .await
    }

    async fn text(&self, place: &Place, id: &TextId) -> Result<Option<VersionText>, Failure> {
        self.get(ItemKey::VersionText(place, id)).await
    }

    async fn put_text(
        &self,
        place: &Place,
        id: &TextId,
        text: &VersionText,
    ) -> Result<(), Failure> {
        self.write(self.put_request(ItemKey::VersionText(place, id), text))
            .await?;
        Ok(())
    }

    async fn text_ids(&self, place: &Place) -> Result<Vec<TextId>, Failure> {
        let keys = self.sort_keys(KeyRange::VersionTexts(place)).await?;
        Ok(keys.iter().filter_map(|key| text_id_in(key)).collect())
    }

    async fn delete_text(&self, place: &Place, id: &TextId) -> Result<(), Failure> {
        self.delete(self.delete_request(ItemKey::VersionText(place, id)))
            .await
    }
}
