//! The table of node sources.

use anstyle::{AnsiColor, Style};

use super::grid::{EMPTY_CELL, Grid};
use crate::core::audit::{Covered, MappedBy, Report};

const COLUMNS: usize = 6;

/// It is empty for a what-if.
pub(super) fn node_sources(report: &Report) -> Grid<COLUMNS> {
    let mut grid = Grid::new(["Cluster", "Source", "Kind", "Nodes", "Role", "Mapped by"]);
    if report.change.is_some() {
        return grid;
    }
    let is_in_one_region = is_in_one_region(&report.coverage);
    for source in &report.coverage {
        let cluster = if is_in_one_region {
            source.cluster.clone()
        } else {
            format!("{}/{}/{}", source.account, source.region, source.cluster)
        };
        // Outside EKS, nodes need no mapping.
        let mapped_by = source.eks.then_some(source.mapped_by);
        grid.push(cells(cluster, source, mapped_by), style_of(mapped_by));
    }
    grid
}

/// Whether all are in the same region of the same account, so that a cluster's name identifies it.
fn is_in_one_region(sources: &[Covered]) -> bool {
    let Some(first) = sources.first() else {
        return true;
    };
    sources
        .iter()
        .all(|source| source.account == first.account && source.region == first.region)
}

fn cells(cluster: String, source: &Covered, mapped_by: Option<MappedBy>) -> [String; COLUMNS] {
    let nodes = match source.nodes {
        Some(nodes) => nodes.to_string(),
        None => EMPTY_CELL.to_owned(),
    };
    let role = source.role.as_deref().unwrap_or(EMPTY_CELL).to_owned();
    let mapping = match mapped_by {
        Some(mapped_by) => mapped_by.to_string(),
        None => "(not EKS)".to_owned(),
    };
    [
        cluster,
        source.name.clone(),
        source.kind.to_string(),
        nodes,
        role,
        mapping,
    ]
}

fn style_of(mapped_by: Option<MappedBy>) -> Style {
    match mapped_by {
        Some(MappedBy::None) => AnsiColor::Red.on_default(),
        Some(MappedBy::Unknown) => AnsiColor::Yellow.on_default(),
        Some(MappedBy::AccessEntry | MappedBy::AwsAuth) | None => Style::new(),
    }
}
