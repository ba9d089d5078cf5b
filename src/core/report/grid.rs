//! Lays a table out for a terminal, or in Markdown. Its cells hold audited text as it is.

use anstyle::Style;

use super::terminal::BOLD;
use crate::core::text::{code, shorten, visible};

/// No name in AWS is longer. Every row is padded to the widest, so one must not be endless.
const WIDEST_CELL: usize = 300;
pub(super) const EMPTY_CELL: &str = "-";

pub(super) struct Grid<const COLUMNS: usize> {
    headings: [&'static str; COLUMNS],
    rows: Vec<([String; COLUMNS], Style)>,
}

impl<const COLUMNS: usize> Grid<COLUMNS> {
    pub fn new(headings: [&'static str; COLUMNS]) -> Self {
        Self {
            headings,
            rows: Vec::new(),
        }
    }

    /// The style shows only in a terminal.
    pub fn push(&mut self, cells: [String; COLUMNS], style: Style) {
        let cells = cells.map(|cell| shorten(&cell, WIDEST_CELL));
        self.rows.push((cells, style));
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// It ends without a line break.
    pub fn for_terminal(&self) -> String {
        let mut lines = vec![(self.headings.map(str::to_uppercase), BOLD)];
        for (cells, style) in &self.rows {
            lines.push((cells.each_ref().map(|cell| visible(cell)), *style));
        }
        let mut widths = [0; COLUMNS];
        for (cells, _) in &lines {
            for (width, cell) in widths.iter_mut().zip(cells) {
                *width = cell.chars().count().max(*width);
            }
        }
        let padded: Vec<String> = lines
            .iter()
            .map(|(cells, style)| format!("{style}{}{style:#}", pad(cells, &widths)))
            .collect();
        padded.join("\n")
    }

    /// It ends with a line break.
    pub fn in_markdown(&self) -> String {
        let mut table = markdown_line(&self.headings.map(str::to_owned));
        table += &markdown_line(&["---"; COLUMNS].map(str::to_owned));
        for (cells, _) in &self.rows {
            table += &markdown_line(&cells.each_ref().map(|text| markdown_cell(text)));
        }
        table
    }
}

fn pad(cells: &[String], widths: &[usize]) -> String {
    let mut text = String::new();
    for (cell, width) in cells.iter().zip(widths) {
        text += &format!("{cell:width$}  ");
    }
    text.trim_end().to_owned()
}

fn markdown_line(cells: &[String]) -> String {
    format!("| {} |\n", cells.join(" | "))
}

/// A bar ends a cell even inside a code span.
fn markdown_cell(text: &str) -> String {
    code(text).replace('|', "\\|")
}
