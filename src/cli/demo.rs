//! The real rules on a built-in snapshot that holds the three faults that the project comes from.

use super::args::Output;
use super::{Exit, print};
use crate::core::audit;
use crate::core::finding::{Cause, Finding};
use crate::core::ledger::{Notice, Place, Status};
use crate::core::model::Snapshot;
use crate::core::notify::Alert;
use crate::core::report::{self, Format};
use crate::core::what_if::{self, Change};
use crate::io::files;

pub fn run(output: &Output) -> Exit {
    let snapshot: Snapshot = serde_json::from_str(include_str!("demo.json"))?;
    let (config, now) = (
        files::read_config(output.config.as_deref())?,
        snapshot.taken_at,
    );
    let report = audit::snapshot(&snapshot, &config, now);
    if output.format != Format::Text {
        return print(&report::render(&report, output.format));
    }
    let heading = |title: &str| format!("{0}── {title} ──{0:#}\n\n", anstyle::Style::new().bold());
    let mut text = heading("eks-role-auditor audit, on a built-in sample account")
        + &report::render(&report, Format::Text);

    if let Some(place) = report.findings.active.first().map(Place::of) {
        let actor = format!("arn:aws:sts::{}:assumed-role/terraform/ci", place.account);
        let cause = Some(Cause {
            event: "UpdateNodegroupConfig".into(),
            actor: Some(actor),
            time: Some(now),
            error: None,
        });
        let notice = |finding: &Finding| Notice {
            status: Status::Opened,
            finding: Finding {
                cause: cause.clone(),
                ..finding.clone()
            },
            flapping: false,
        };
        let notices: Vec<Notice> = report
            .findings
            .active
            .iter()
            .filter(|finding| Place::of(finding) == place)
            .map(notice)
            .collect();
        let alert = Alert::new("aws", &place, &notices);
        text += &format!(
            "\n{}{}\n{}\n",
            heading("The alert that Slack would get, in its markup"),
            alert.title,
            alert.description
        );
    }

    let change = Change::AuthMode {
        cluster: "staging".into(),
        mode: crate::core::model::AuthMode::Api,
    };
    let what_if = report::render(
        &what_if::judge(&snapshot, &change, &config, now)?,
        Format::Text,
    );
    print(&format!(
        "{text}\n{}{what_if}",
        heading("eks-role-auditor what-if auth-mode staging API")
    ))
}
