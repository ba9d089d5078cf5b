//! The report for a ticket or a pull request comment.

use super::{Report, place, reach};
use crate::core::finding::{Finding, Fix};
use crate::core::text::{code, visible};

/// GitHub refuses a comment of more than 65,536 characters.
const MOST_BYTES: usize = 60_000;

pub(super) fn render(report: &Report) -> String {
    let mut blocks = vec![format!("**eks-role-auditor:** {}", super::verdict(report))];
    blocks.extend(super::skipped_note(report));
    let steps = report
        .change
        .as_ref()
        .map_or(&[][..], |change| &change.steps);
    blocks.extend(
        report
            .findings
            .active
            .iter()
            .map(|finding| section(finding, steps.is_empty())),
    );
    blocks.extend((!steps.is_empty()).then(|| "### A safe order".to_owned()));
    blocks.extend(
        steps
            .iter()
            .zip(1..)
            .map(|(step, number)| format!("**{number}.** {}", fix(step))),
    );
    if !report.findings.suppressed.is_empty() {
        let lines = report.findings.suppressed.iter().map(|s| {
            format!(
                "- `{}`: {} Reason: {}\n",
                s.finding.rule,
                s.finding.summary,
                code(&s.reason)
            )
        });
        blocks.push(format!(
            "### Suppressed\n\n{}",
            lines.collect::<String>().trim_end()
        ));
    }
    if report.change.is_none() && !report.coverage.is_empty() {
        let row = |cells: &[String; 6]| {
            format!(
                "| {} |\n",
                cells
                    .each_ref()
                    .map(|cell| code(cell).replace('|', "\\|"))
                    .join(" | ")
            )
        };
        let rows: String = super::rows(&report.coverage).iter().map(row).collect();
        let head = format!(
            "| {} |\n{}|\n",
            super::HEADINGS.join(" | "),
            "| --- ".repeat(6)
        );
        blocks.push(format!(
            "<details><summary>Node sources</summary>\n\n{head}{rows}\n</details>"
        ));
    }
    let mut size = 0;
    let fitting = blocks.iter().take_while(|block| {
        size += block.len() + 2;
        size <= MOST_BYTES
    });
    let fitting = fitting.count();
    if fitting < blocks.len() {
        let left_out = blocks.split_off(fitting).len();
        blocks.push(format!(
            "{left_out} more sections did not fit a comment. `--format json` has everything."
        ));
    }
    blocks.join("\n\n") + "\n"
}

fn section(finding: &Finding, with_fix: bool) -> String {
    let mut text = format!(
        "### {}: `{}`\n\n{}\n",
        finding.severity, finding.rule, finding.summary
    );
    let location = finding.location.iter().map(|at| {
        format!(
            "{} line {}: {}",
            code(at.file.as_ref().unwrap_or(&at.key)),
            at.line,
            code(at.text.trim())
        )
    });
    let facts = place(finding)
        .into_iter()
        .chain(reach([finding]).map(|nodes| format!("affects {nodes}")))
        .chain(location);
    text.extend(
        facts
            .chain(finding.evidence.iter().cloned())
            .map(|line| format!("\n- {line}")),
    );
    if with_fix {
        format!("{text}\n\n**Fix:** {}", fix(&finding.fix))
    } else {
        text
    }
}

fn fix(fix: &Fix) -> String {
    let commands: String = fix
        .commands
        .iter()
        .map(|command| visible(command.as_str()) + "\n")
        .collect();
    if commands.is_empty() {
        fix.summary.clone()
    } else {
        format!("{}\n\n```sh\n{commands}```", fix.summary)
    }
}
