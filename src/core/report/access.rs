//! Renders the answer of `access`: one table for the fleet, and how far it is from `API` mode.

use anstyle::{AnsiColor, Style};

use super::grid::{EMPTY_CELL, Grid};
use super::terminal::{BOLD, WIDTH};
use crate::core::access::{ClusterAccess, ListedPrincipal, Overview, UnreadPart};
use crate::core::model::{AccessPolicy, AuthMode, short_arn};
use crate::core::text::{code, count, wrap};

const COLUMNS: usize = 7;

pub fn for_terminal(overview: &Overview) -> String {
    let mut blocks = Vec::new();
    let grid = grid(overview);
    if !grid.is_empty() {
        blocks.push(grid.for_terminal());
    }
    for part in &overview.unread {
        blocks.push(wrap(&unread_in_words(part), WIDTH, "  "));
    }
    let verdict = wrap(&verdict(overview), WIDTH, "");
    blocks.push(format!("{BOLD}{verdict}{BOLD:#}\n"));
    blocks.join("\n\n")
}

pub fn in_markdown(overview: &Overview) -> String {
    let mut text = format!("**eks-role-auditor:** {}\n", verdict(overview));
    for part in &overview.unread {
        text += &format!("\n{}\n", unread_in_words(part));
    }
    let grid = grid(overview);
    if !grid.is_empty() {
        text += &format!("\n{}", grid.in_markdown());
    }
    text
}

fn grid(overview: &Overview) -> Grid<COLUMNS> {
    let mut grid = Grid::new([
        "Cluster",
        "Mode",
        "To move",
        "Principal",
        "Kind",
        "Via",
        "Groups and policies",
    ]);
    let is_in_one_region = overview
        .clusters
        .windows(2)
        .all(|pair| pair[0].account == pair[1].account && pair[0].region == pair[1].region);
    for cluster in &overview.clusters {
        let name = if is_in_one_region {
            cluster.cluster.clone()
        } else {
            format!("{}/{}/{}", cluster.account, cluster.region, cluster.cluster)
        };
        let to_move = match cluster.rows_without_entry {
            Some(rows) => rows.to_string(),
            None => "unknown".to_owned(),
        };
        for ([principal, kind, via, rights], style) in lines_of(cluster) {
            let mode = cluster.mode.name().to_owned();
            let cells = [
                name.clone(),
                mode,
                to_move.clone(),
                principal,
                kind,
                via,
                rights,
            ];
            grid.push(cells, style);
        }
    }
    grid
}

/// The last four cells of each of the cluster's lines. A cluster that lists nobody still has one.
fn lines_of(cluster: &ClusterAccess) -> Vec<([String; 4], Style)> {
    let mut lines = Vec::new();
    for principal in &cluster.principals {
        let (kind, style) = kind_of(principal);
        let name = short_arn(&principal.arn, &cluster.account).to_owned();
        let via = principal.via.to_string();
        lines.push(([name, kind, via, rights_of(principal)], style));
    }
    for id in &cluster.accounts {
        let cells = [id, "whole account", "aws-auth", EMPTY_CELL];
        lines.push((cells.map(str::to_owned), Style::new()));
    }
    if lines.is_empty() {
        lines.push(([EMPTY_CELL; 4].map(str::to_owned), Style::new()));
    }
    lines
}

fn kind_of(principal: &ListedPrincipal) -> (String, Style) {
    let kind = if principal.administrator {
        "administrator".to_owned()
    } else {
        principal.kind.to_string()
    };
    let red = AnsiColor::Red.on_default();
    match principal.exists {
        Some(false) => (format!("{kind} (deleted)"), red),
        Some(true) if principal.stale => (format!("{kind} (stale)"), red),
        Some(true) => (kind, Style::new()),
        None => (format!("{kind} (unread)"), AnsiColor::Yellow.on_default()),
    }
}

fn rights_of(principal: &ListedPrincipal) -> String {
    let mut rights = principal.groups.clone();
    rights.extend(principal.policies.iter().map(AccessPolicy::in_words));
    if rights.is_empty() {
        return EMPTY_CELL.to_owned();
    }
    rights.join(", ")
}

fn unread_in_words(part: &UnreadPart) -> String {
    let mut place = Vec::new();
    place.extend(
        part.cluster
            .iter()
            .map(|name| format!("cluster {}", code(name))),
    );
    place.extend(part.region.as_deref().map(code));
    place.push(format!("account {}", code(&part.account)));
    format!(
        "Unread in {}: {} {}",
        place.join(", "),
        part.why,
        part.remedy
    )
}

fn verdict(overview: &Overview) -> String {
    let clusters = &overview.clusters;
    let with_mode = |mode| clusters.iter().filter(|each| each.mode == mode).count();
    let mut verdict = format!(
        "{} in {}: {} in `API` mode, {} in `API_AND_CONFIG_MAP` and {} in `CONFIG_MAP`.",
        count(clusters.len(), "cluster"),
        overview.extent,
        with_mode(AuthMode::Api),
        with_mode(AuthMode::ApiAndConfigMap),
        with_mode(AuthMode::ConfigMap),
    );
    let rows: usize = clusters
        .iter()
        .filter_map(|each| each.rows_without_entry)
        .sum();
    if rows > 0 {
        verdict += &format!(
            " {} of aws-auth still to move; `what-if auth-mode CLUSTER API` prints the steps.",
            count(rows, "row")
        );
    }
    if with_mode(AuthMode::ConfigMap) > 0 {
        verdict += " In `CONFIG_MAP` mode the creator has full rights too, and nothing lists it.";
    }
    if !overview.unread.is_empty() {
        verdict += " Not everything could be read, so others may get in too.";
    }
    verdict
}
