//! The lists of a what-if: whose access differs, what becomes of each row, and what is not judged.

use crate::core::audit::{AccessChange, Migration, PlannedChange, Report};
use crate::core::model::short_arn;
use crate::core::text::code;

/// A title and its items, which the terminal and Markdown each lay out.
pub(super) struct List {
    pub title: &'static str,
    /// Never empty.
    pub items: Vec<String>,
}

pub(super) fn lists(report: &Report) -> Vec<List> {
    let Some(change) = &report.change else {
        return Vec::new();
    };
    let mut lists = vec![access(change)];
    lists.extend(change.migration.as_ref().map(rows));
    lists.push(not_judged(change));
    lists.retain(|list| !list.items.is_empty());
    lists
}

fn not_judged(change: &PlannedChange) -> List {
    const MOST_LISTED: usize = 20;
    let listed = change.not_judged.iter().take(MOST_LISTED);
    let mut items: Vec<String> = listed.map(|resource| code(resource)).collect();
    if change.not_judged.len() > MOST_LISTED {
        let more = change.not_judged.len() - MOST_LISTED;
        items.push(format!("and {more} more, which `--format json` lists"));
    }
    List {
        title: "Not judged",
        items,
    }
}

fn access(change: &PlannedChange) -> List {
    let title = match change.migration {
        Some(_) => "Access, if the switch were made now",
        None => "Access after the change",
    };
    let is_in_one_region = change
        .access
        .windows(2)
        .all(|pair| pair[0].region == pair[1].region);
    let items = change.access.iter();
    List {
        title,
        items: items
            .map(|each| access_item(each, is_in_one_region))
            .collect(),
    }
}

fn access_item(change: &AccessChange, is_in_one_region: bool) -> String {
    let mut item = format!(
        "{}: {} in {}",
        change.change,
        code(short_arn(&change.arn, &change.account)),
        code(&change.cluster)
    );
    if !is_in_one_region {
        item += &format!(" of {}", code(&change.region));
    }
    if change.administrator {
        item += " (administrator)";
    }
    item
}

/// The worst come first.
fn rows(migration: &Migration) -> List {
    let mut rows: Vec<_> = migration.rows.iter().collect();
    rows.sort_by_key(|row| row.outcome);
    let items = rows.into_iter().map(|row| {
        let name = code(short_arn(&row.arn, &migration.account));
        format!("{}: {name}. {}", row.outcome, row.why)
    });
    List {
        title: "What the steps make of each row",
        items: items.collect(),
    }
}
