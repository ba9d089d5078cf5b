//! The one line that sums an alert up: its title in Slack, and its subject in email.

use super::arrange::{Item, is_resolved};
use super::edit;
use super::medium::Medium;
use crate::core::finding::{Finding, Resolution, Severity};
use crate::core::ledger::{Place, Status};
use crate::core::report::nodes_in_words;
use crate::core::rules;
use crate::core::text::{code, count, shorten};

/// A long name is cut, so that the news after it can still be seen.
const LONGEST_NAME_IN_TITLE: usize = 24;
const LONGEST_NAME_IN_SUBJECT: usize = 30;
/// SNS takes a subject of fewer than 100 characters.
const LONGEST_SUBJECT: usize = 99;

pub(super) struct Headline<'a> {
    /// The name of the cluster, or else the number of the account.
    name: &'a str,
    /// One of Slack's emoji.
    icon: &'static str,
    /// Such as "2 findings, worst high, 3 nodes at risk".
    news: String,
}

impl<'a> Headline<'a> {
    pub fn new(place: &'a Place, items: &[Item]) -> Self {
        let name = match place.cluster_id() {
            Some(cluster) => cluster.name,
            None => &place.account,
        };
        let open: Vec<&Finding> = items
            .iter()
            .filter(|item| !is_resolved(item.notice))
            .map(|item| &item.notice.finding)
            .collect();
        let all = count(items.len(), "finding");
        match open.iter().map(|finding| finding.severity).max() {
            Some(worst) => Self {
                name,
                icon: icon(worst),
                news: open_news(&open, worst),
            },
            None if edit::latest(items).is_some_and(|edit| edit.is_harmful) => Self {
                name,
                icon: ":warning:",
                news: format!("{all} closed, but aws-auth still locks others out"),
            },
            None if items.iter().any(|item| item.notice.caveat.is_some()) => Self {
                name,
                icon: ":grey_question:",
                news: format!("{all} closed, but the nodes may not be back"),
            },
            None if items.iter().all(is_fixed) => Self {
                name,
                icon: ":white_check_mark:",
                news: format!("{all} fixed"),
            },
            None => Self {
                name,
                icon: ":information_source:",
                news: format!("{all} closed"),
            },
        }
    }

    pub fn slack_title(&self) -> String {
        let name = code(&shorten(self.name, LONGEST_NAME_IN_TITLE));
        format!(
            "{} {}: {}",
            self.icon,
            Medium::Slack.escape(&name),
            self.news
        )
    }

    pub fn email_subject(&self) -> String {
        let name: String = self
            .name
            .chars()
            .take(LONGEST_NAME_IN_SUBJECT)
            .map(safe_in_subject)
            .collect();
        let subject = format!("[EKS] {name}: {}", self.news);
        subject.chars().take(LONGEST_SUBJECT).collect()
    }
}

fn is_fixed(item: &Item) -> bool {
    item.notice.status == Status::Resolved(Resolution::Fixed)
}

fn icon(severity: Severity) -> &'static str {
    match severity {
        Severity::Critical => ":rotating_light:",
        Severity::High => ":warning:",
        Severity::Medium | Severity::Low => ":mag:",
    }
}

fn open_news(open: &[&Finding], worst: Severity) -> String {
    let findings = count(open.len(), "finding");
    let mut news = if open.len() > 1 {
        format!("{findings}, worst {worst}")
    } else {
        format!("{findings}, {worst}")
    };
    let serious = open
        .iter()
        .copied()
        .filter(|finding| finding.severity >= Severity::High);
    if let Some(nodes) = nodes_in_words(serious) {
        news += &format!(", {nodes} at risk");
    }
    if open
        .iter()
        .any(|finding| rules::behaviour_of(finding).keeps_people_out)
    {
        news += ", no administrator";
    }
    news
}

/// A cluster that only tags name can be called anything, and SNS refuses some characters in a
/// subject.
fn safe_in_subject(character: char) -> char {
    if character.is_ascii_graphic() {
        character
    } else {
        '?'
    }
}
