//! Puts back the rows that aws-auth has lost or had damaged, with kubectl.

use super::{Plan, in_words};
use crate::core::aws_auth::edit::{Restoration, Texts};
use crate::core::aws_auth::{AwsAuth, RowChange, row_changes};
use crate::core::commands::RestoreLine;
use crate::core::coverage::ClusterView;
use crate::core::fix;
use crate::core::ledger::history::Version;
use crate::core::model::{ConfigMap, Failure, short_arn};
use crate::core::text::{code, codes};

/// A stored version with its text.
pub struct Earlier<'a> {
    pub version: &'a Version,
    pub config_map: ConfigMap,
}

/// `since` holds the texts of the versions after the earlier one, the newest first. They matter
/// only if a key of the present one does not parse.
pub fn plan(cluster: &ClusterView, earlier: &Earlier, since: &[ConfigMap]) -> Result<Plan, String> {
    let present = cluster.aws_auth().ok_or("aws-auth could not be read")?;
    let goal = AwsAuth::parse(&earlier.config_map);
    let texts = Texts {
        earlier: &goal,
        present,
        legible: &legible(present, since),
    };
    let version = in_words(earlier.version);
    let Some(restoration) = Restoration::new(&texts) else {
        return Err(format!(
            "no edit was found that is sure to bring back {version}; `history` shows its rows"
        ));
    };
    if restoration.edits.is_empty() {
        let description = format!("aws-auth has every row of {version}. There is nothing to do.");
        return Ok(Plan::new(description, Vec::new()));
    }
    let result = AwsAuth::parse(&restoration.apply_to(present));
    let advice = advice(cluster, &texts, &result);
    Ok(Plan::new(
        format!("This takes aws-auth back to {version}, and keeps the rows added since."),
        vec![fix::aws_auth::restore(cluster, &advice, &restoration)],
    ))
}

pub fn when_nothing_broke() -> Plan {
    let description = "The monitor has seen no edit of aws-auth break the cluster lately, so there \
                       is none to undo. `history` lists the versions, and `--to` goes back to any \
                       of them. If nodes or people are out all the same, `audit` says why, and \
                       `--without-kubectl` prints a way in.";
    Plan::new(description, Vec::new())
}

pub fn in_api_mode(line: RestoreLine) -> Plan {
    by_entries(
        "The cluster is in `API` mode, and ignores aws-auth.".to_owned(),
        line,
    )
}

/// The rows that were added since are unknown, so no edit could be sure to keep them.
pub fn when_unreadable(failure: &Failure, line: RestoreLine) -> Plan {
    let description = format!(
        "These credentials cannot read aws-auth, so they cannot put its rows back: {}.",
        code(&failure.message)
    );
    by_entries(description, line)
}

fn by_entries(description: String, line: RestoreLine) -> Plan {
    let step = fix::restore_line::step(
        "This prints a way in for the administrators and the nodes, through AWS's API.",
        line,
        [line.without_kubectl()],
    );
    Plan::new(description, vec![step])
}

/// The present aws-auth, with each key that does not parse as it was when it last did.
fn legible(present: &AwsAuth, since: &[ConfigMap]) -> AwsAuth {
    let mut map = ConfigMap::default();
    for (key, section) in &present.sections {
        let text = match section.broken {
            None => Some(section.text.clone()),
            Some(_) => since.iter().find_map(|earlier| {
                // A version without the key had no rows in it.
                let mut earlier = AwsAuth::parse(earlier);
                let section = earlier.sections.remove(key).unwrap_or_default();
                section.broken.is_none().then_some(section.text)
            }),
        };
        map.data.extend(text.map(|text| (key.clone(), text)));
    }
    AwsAuth::parse(&map)
}

fn advice(cluster: &ClusterView, texts: &Texts, result: &AwsAuth) -> String {
    let account = cluster.account().number;
    let changes = row_changes(texts.present, result);
    let mut returned = Vec::new();
    let mut mended = Vec::new();
    for change in &changes {
        let name = short_arn(&change.row().arn, account);
        match change {
            RowChange::Changed { .. } => mended.push(name),
            RowChange::Added(_) => returned.push(name),
            RowChange::Removed(_) => {}
        }
    }
    let mut sentences = Vec::new();
    if !returned.is_empty() {
        sentences.push(format!("Put back {}.", codes(returned)));
    }
    if !mended.is_empty() {
        sentences.push(format!(
            "Give {} the earlier username and groups.",
            codes(mended)
        ));
    }
    for (key, section) in &texts.present.sections {
        let is_rewritten = result
            .sections
            .get(key)
            .is_some_and(|new| new.text != section.text);
        if section.broken.is_some() && is_rewritten {
            sentences.push(format!(
                "`{key}` does not parse, so it is written anew: save it first if it holds a row \
                 that has never worked."
            ));
        }
    }
    sentences.join(" ")
}
