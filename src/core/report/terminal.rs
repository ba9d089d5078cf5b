//! Findings as a compiler shows errors, then the table of node sources.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::{Covered, Report, place, reach};
use crate::core::finding::{Finding, Fix, Severity};
use crate::core::text::{visible, wrap};

const BOLD: Style = Style::new().bold();
const WIDTH: usize = 100;

pub(super) fn render(report: &Report) -> String {
    let has_steps = report
        .change
        .as_ref()
        .is_some_and(|change| !change.steps.is_empty());
    let mut blocks: Vec<String> = report
        .findings
        .active
        .iter()
        .map(|finding| diagnostic(finding, report.change.is_none() || !has_steps))
        .collect();
    if let Some(change) = report.change.as_ref().filter(|_| has_steps) {
        let steps = change.steps.iter().zip(1..).map(|(step, number)| {
            format!(
                "{number}. {}{}",
                wrap(&step.summary, WIDTH, "   "),
                commands(step)
            )
        });
        blocks.push(format!(
            "{BOLD}A safe order:{BOLD:#}\n{}",
            steps.collect::<Vec<_>>().join("\n")
        ));
    }
    if report.change.is_none() && !report.coverage.is_empty() {
        blocks.push(table(&report.coverage));
    }
    let suppressed = report.findings.suppressed.iter().map(|s| {
        format!(
            "suppressed[{}]: {} ({})",
            s.finding.rule, s.finding.summary, s.reason
        )
    });
    let notes: Vec<String> = suppressed
        .chain(super::skipped_note(report))
        .map(|line| visible(&line))
        .collect();
    blocks.extend((!notes.is_empty()).then(|| notes.join("\n")));
    blocks.push(format!(
        "{BOLD}{}{BOLD:#}\n",
        wrap(&super::verdict(report), WIDTH, "")
    ));
    blocks.join("\n\n")
}

fn diagnostic(finding: &Finding, with_fix: bool) -> String {
    let level = if finding.severity >= Severity::High {
        Level::ERROR
    } else {
        Level::WARNING
    };
    let title = level
        .with_name(finding.severity.to_string())
        .primary_title(wrap(&finding.summary, WIDTH - 25, ""))
        .id(finding.rule.as_str());
    let mut group = Group::with_title(title);
    let place = place(finding).map(|place| place.replace('`', ""));
    if let Some(location) = &finding.location {
        let text = visible(&location.text);
        let span = text.len() - text.trim_start().len()
            ..text
                .trim_end()
                .len()
                .max(text.len() - text.trim_start().len());
        let path = location
            .file
            .clone()
            .unwrap_or_else(|| format!("{}, aws-auth {}", place.unwrap_or_default(), location.key));
        let mark = AnnotationKind::Primary
            .span(span)
            .label(visible(&location.label));
        group = group.element(
            Snippet::source(text)
                .path(visible(&path))
                .line_start(location.line)
                .annotation(mark),
        );
    } else if let Some(place) = place {
        group = group.element(Origin::path(place));
    }
    let note = |name: &'static str, text: &str| {
        Level::NOTE
            .with_name(name)
            .message(wrap(text, WIDTH - 12, ""))
    };
    group = group.elements(finding.evidence.iter().map(|line| note("note", line)));
    group = group.elements(reach([finding]).map(|nodes| note("affects", &nodes)));
    group = group
        .elements(crate::core::rules::of(finding).map(|rule| note("why", rule.explanation.breaks)));
    if !with_fix {
        return Renderer::styled().render(&[group]);
    }
    group = group.element(Level::HELP.with_name("fix").message(wrap(
        &finding.fix.summary,
        WIDTH - 12,
        "",
    )));
    Renderer::styled().render(&[group]) + &commands(&finding.fix)
}

/// Commands stand on lines of their own, unwrapped, so that they can be copied.
fn commands(fix: &Fix) -> String {
    let style = AnsiColor::Green.on_default();
    fix.commands
        .iter()
        .map(|command| format!("\n      {style}{}{style:#}", visible(command.as_str())))
        .collect()
}

fn table(coverage: &[Covered]) -> String {
    let mut rows = vec![super::HEADINGS.map(str::to_uppercase)];
    rows.extend(
        super::rows(coverage)
            .iter()
            .map(|row| row.each_ref().map(|cell| visible(cell))),
    );
    let widths: [usize; 6] = std::array::from_fn(|column| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
    });
    let line = |(index, row): (usize, &[String; 6])| {
        let style = match row[5].as_str() {
            _ if index == 0 => BOLD,
            "none" => AnsiColor::Red.on_default(),
            "unknown" => AnsiColor::Yellow.on_default(),
            _ => Style::new(),
        };
        let cells: Vec<String> = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}"))
            .collect();
        format!("{style}{}{style:#}", cells.join("  ").trim_end())
    };
    rows.iter()
        .enumerate()
        .map(line)
        .collect::<Vec<_>>()
        .join("\n")
}
