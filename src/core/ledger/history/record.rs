//! Enters what a look saw of aws-auth, in an order that survives a crash or a race.
//!
//! A text is written before the list names it, and deleted after the list has dropped it. So a
//! listed version always has its text, and a text that is left over goes with the next change.

use super::{Harm, Sighting, TextId, Version, VersionText, Versions, goal};
use crate::core::aws_auth::AwsAuth;
use crate::core::ledger::{Error, Place};
use crate::core::model::{ConfigMap, Failure, Read};

/// Each attempt that fails means that another worker has succeeded.
const MOST_ATTEMPTS: usize = 4;

/// Where the versions of aws-auth are kept.
pub trait VersionStore {
    async fn versions(&self, place: &Place) -> Result<Versions, Failure>;
    /// Writes the list if the stored one is its predecessor, and says whether it was.
    async fn advance_versions(&self, place: &Place, versions: &Versions) -> Result<bool, Failure>;
    async fn text(&self, place: &Place, id: &TextId) -> Result<Option<VersionText>, Failure>;
    async fn put_text(&self, place: &Place, id: &TextId, text: &VersionText)
    -> Result<(), Failure>;
    async fn text_ids(&self, place: &Place) -> Result<Vec<TextId>, Failure>;
    async fn delete_text(&self, place: &Place, id: &TextId) -> Result<(), Failure>;

    /// `None` if it was too large to store, or has been dropped since the list was read.
    async fn config_map(
        &self,
        place: &Place,
        version: &Version,
    ) -> Result<Option<ConfigMap>, Failure> {
        let text = self.text(place, &version.text_id()).await?;
        Ok(text.and_then(|text| text.config_map()))
    }
}

/// `stored` is the list as the look read it. Gives the list as it is afterwards.
pub async fn record(
    store: &impl VersionStore,
    place: &Place,
    mut stored: Versions,
    sighting: &Sighting<'_>,
) -> Result<Versions, Error> {
    for _ in 0..MOST_ATTEMPTS {
        let mut next = stored.clone().of_cluster_created(sighting.cluster_created);
        if next.add_if_new(sighting) {
            store_newest_text(store, place, &mut next, sighting).await?;
            if has_every_lost_row(store, place, &next, sighting).await? {
                next.note_newest_ends_recovery();
            }
        }
        next.judge(sighting);
        if next == stored {
            return Ok(stored);
        }
        next.advance(sighting.read_at);
        if store.advance_versions(place, &next).await? {
            delete_unused_texts(store, place, &next).await?;
            return Ok(next);
        }
        stored = store.versions(place).await?;
    }
    Err(Error::Busy)
}

async fn store_newest_text(
    store: &impl VersionStore,
    place: &Place,
    versions: &mut Versions,
    sighting: &Sighting<'_>,
) -> Result<(), Failure> {
    let Some((newest, older)) = versions.all().split_last() else {
        return Ok(());
    };
    let no_rows = ConfigMap::default();
    let previous = match older.last() {
        Some(previous) => store.config_map(place, previous).await?,
        None => Some(no_rows.clone()),
    };
    let present = sighting.aws_auth.and_then(Read::found).unwrap_or(&no_rows);
    let text = VersionText::new(previous.as_ref(), present);
    store.put_text(place, &newest.text_id(), &text).await?;
    if !text.is_whole() {
        versions.note_newest_is_too_large();
    }
    Ok(())
}

/// False unless the cluster is recovering from a break.
async fn has_every_lost_row(
    store: &impl VersionStore,
    place: &Place,
    versions: &Versions,
    sighting: &Sighting<'_>,
) -> Result<bool, Failure> {
    let now = sighting.read_at;
    let (Harm::None, Some(Read::Found(present)), Some(before_break)) = (
        sighting.harm,
        sighting.aws_auth,
        versions.before_last_break(now),
    ) else {
        return Ok(false);
    };
    let goal = goal(store, place, versions, before_break, now).await?;
    Ok(goal.is_some_and(|goal| AwsAuth::parse(present).has_every_row_of(&AwsAuth::parse(&goal))))
}

async fn delete_unused_texts(
    store: &impl VersionStore,
    place: &Place,
    versions: &Versions,
) -> Result<(), Failure> {
    for id in store.text_ids(place).await? {
        if versions.has_no_use_for(&id) {
            store.delete_text(place, &id).await?;
        }
    }
    Ok(())
}
