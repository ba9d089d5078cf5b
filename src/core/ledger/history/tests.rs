//! What a series of sightings makes of the list of versions.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::{Harm, Sighting, VersionText, Versions};
use crate::core::finding::Cause;
use crate::core::model::{ConfigMap, Read};
use crate::core::text::digest;

const DAY: i64 = 24 * 60;

fn at(minute: i64) -> Timestamp {
    Timestamp::UNIX_EPOCH + SignedDuration::from_mins(minute)
}

fn config_map(text: &str) -> ConfigMap {
    ConfigMap {
        data: [("mapRoles".to_owned(), text.to_owned())].into(),
        managers: Vec::new(),
    }
}

/// A text that starts with "bad" does harm.
fn see_with_cause(versions: &mut Versions, minute: i64, text: &str, cause: Option<&Cause>) {
    let sighting = Sighting {
        read_at: at(minute),
        cluster_created: None,
        aws_auth: Some(&Read::Found(config_map(text))),
        cause,
        harm: if text.starts_with("bad") {
            Harm::at([at(minute)])
        } else {
            Harm::None
        },
    };
    versions.add_if_new(&sighting);
    versions.judge(&sighting);
    versions.advance(sighting.read_at);
}

fn after(sightings: &[(i64, &str)]) -> Versions {
    let mut versions = Versions::default();
    for &(minute, text) in sightings {
        see_with_cause(&mut versions, minute, text, None);
    }
    versions
}

fn numbers(versions: &Versions) -> Vec<u64> {
    versions.all().iter().map(|each| each.number).collect()
}

#[test]
fn a_version_is_kept_for_90_days_after_it_was_replaced() {
    let sightings = [
        (1, "a"),
        (200 * DAY, "b"),
        (290 * DAY, "b"),
        (291 * DAY, "b"),
    ];
    assert_eq!(numbers(&after(&sightings[..3])), [1, 2]);
    assert_eq!(numbers(&after(&sightings)), [2]);
}

#[test]
fn the_last_good_version_outlives_both_limits() {
    let mut versions = after(&[(1, "a"), (2, "b")]);
    for minute in 3..33 {
        see_with_cause(&mut versions, minute, &format!("bad {minute}"), None);
    }
    assert_eq!(
        numbers(&versions),
        [2].into_iter().chain(13..=32).collect::<Vec<_>>()
    );
    see_with_cause(&mut versions, 100 * DAY, "bad 32", None);
    assert_eq!(numbers(&versions), [2, 32]);
}

#[test]
fn the_way_back_leads_past_a_partial_repair_for_a_day() {
    let versions = after(&[
        (1, "a"),
        (2, "b"),
        (3, "bad"),
        (4, "bad too"),
        (5, "c"),
        (6, "d"),
    ]);
    assert_eq!(versions.before_last_break(at(DAY)).unwrap().number, 2);
    assert_eq!(versions.before_last_break(at(2 * DAY)), None);
    assert_eq!(after(&[(1, "a"), (2, "b")]).before_last_break(at(3)), None);
}

#[test]
fn an_older_look_adds_no_version() {
    assert_eq!(numbers(&after(&[(1, "a"), (3, "c"), (2, "b")])), [1, 2]);
}

#[test]
fn a_late_audit_log_names_the_editor_only_of_the_edit_that_it_can_be_about() {
    for (minute, expected) in [(5, None), (15, Some("ada")), (25, None)] {
        let mut versions = after(&[(10, "a"), (20, "b")]);
        let cause = Cause {
            actor: Some("ada".to_owned()),
            ..Cause::aws_auth_edit("update", Some(at(minute)))
        };
        see_with_cause(&mut versions, 30, "b", Some(&cause));
        assert_eq!(versions.newest().unwrap().actor.as_deref(), expected);
    }
}

#[test]
fn a_new_cluster_of_the_same_name_inherits_nothing_but_the_numbering() {
    let earlier = after(&[(1, "a"), (2, "b")]);
    assert_eq!(earlier.clone().of_cluster_created(Some(at(0))), earlier);

    let mut versions = earlier.of_cluster_created(Some(at(3)));
    see_with_cause(&mut versions, 4, "b", None);
    assert_eq!(numbers(&versions), [3]);
}

#[test]
fn no_text_outgrows_dynamodb() {
    let mut kept_whole = Vec::new();
    for rows in [1000, 12_000, 22_000] {
        let text: String = (0..rows)
            .map(|number: u32| number.to_string())
            .map(|seed| {
                format!(
                    "- {{rolearn: a{}{}}}\n",
                    digest(&[&seed]),
                    digest(&["", &seed])
                )
            })
            .collect();
        let stored = VersionText::new(Some(&ConfigMap::default()), &config_map(&text));
        assert!(json!(stored).to_string().len() < 360_000);
        kept_whole.push((stored.is_whole(), stored.changes().is_some()));
    }
    assert_eq!(kept_whole, [(true, true), (true, false), (false, false)]);
}

#[test]
fn a_full_recovery_ends_the_way_back() {
    let mut versions = after(&[(1, "a"), (2, "bad"), (3, "a")]);
    versions.note_newest_ends_recovery();
    see_with_cause(&mut versions, 4, "a without a leaver", None);
    assert_eq!(versions.before_last_break(at(5)), None);
}

#[test]
fn what_a_second_harmful_edit_replaced_is_brought_back_too() {
    let mut versions = after(&[(1, "a"), (2, "bad")]);
    for (minute, latest) in [(3, 2), (4, 4), (5, 4)] {
        let sighting = Sighting {
            read_at: at(minute),
            cluster_created: None,
            aws_auth: Some(&Read::Found(config_map(&minute.to_string()))),
            cause: None,
            harm: Harm::at([at(2), at(latest)]),
        };
        versions.add_if_new(&sighting);
        versions.judge(&sighting);
    }
    let earlier = versions.before_last_break(at(6)).unwrap();
    let replaced = versions.replaced_by_harm(earlier, at(6));
    assert_eq!(earlier.number, 1);
    assert_eq!(replaced, [versions.numbered(3).unwrap()]);
}
