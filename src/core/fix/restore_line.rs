//! A step whose commands are runs of `restore`.

use crate::core::commands::{Command, RestoreLine};
use crate::core::finding::Fix;

/// `runs` are forms of `line`. The summary goes on to say which credentials they need.
pub fn step(summary: &str, line: RestoreLine, runs: impl IntoIterator<Item = Command>) -> Fix {
    let advice = line.advice_on_credentials().unwrap_or_default();
    Fix::new(summary, runs).followed_by(Fix::by_hand(advice))
}
