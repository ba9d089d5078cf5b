//! The rows that going back to a version is to bring back.

use jiff::Timestamp;

use super::{Version, VersionStore, Versions};
use crate::core::aws_auth::AwsAuth;
use crate::core::aws_auth::edit::{Restoration, Texts};
use crate::core::ledger::Place;
use crate::core::model::{ConfigMap, Failure};

/// The version's text, with the rows that came after it and that a harmful edit then dropped. `None`
/// if the version's own text is not stored.
pub async fn goal(
    store: &impl VersionStore,
    place: &Place,
    versions: &Versions,
    version: &Version,
    now: Timestamp,
) -> Result<Option<ConfigMap>, Failure> {
    let Some(mut goal) = store.config_map(place, version).await? else {
        return Ok(None);
    };
    for later in versions.replaced_by_harm(version, now) {
        if let Some(later) = store.config_map(place, later).await? {
            goal = with_rows_added_in(goal, &later);
        }
    }
    Ok(Some(goal))
}

/// Where both have a row for an ARN, the earlier one counts.
pub fn with_rows_added_in(earlier: ConfigMap, later: &ConfigMap) -> ConfigMap {
    let later = AwsAuth::parse(later);
    let texts = Texts {
        earlier: &AwsAuth::parse(&earlier),
        present: &later,
        legible: &later,
    };
    match Restoration::new(&texts) {
        Some(restoration) => restoration.apply_to(&later),
        None => earlier,
    }
}
