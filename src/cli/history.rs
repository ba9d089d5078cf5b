//! `history`: shows the versions of a cluster's aws-auth that the monitor has stored.

use super::args::{LedgerClusterArgs, TextOrJson};
use super::{CliError, Exit, console, ledger};
use crate::core::ledger::history::VersionStore;
use crate::core::report;
use crate::core::report::history::{ClusterHistory, ComparedVersion};

pub async fn run(args: &LedgerClusterArgs) -> Result<Exit, CliError> {
    let known = ledger::find(args, None).await?;
    let mut versions = Vec::new();
    for version in known.history.versions.all().iter().rev() {
        let text = known.table.text(&known.place, &version.text_id()).await?;
        let changes = text.and_then(|text| text.changes());
        versions.push(ComparedVersion { version, changes });
    }
    let history = ClusterHistory {
        cluster: &known.record,
        versions,
        access: &known.history.access,
    };
    console::print(&match args.format {
        TextOrJson::Text => history.for_terminal(),
        TextOrJson::Json => report::json(&history.to_json()),
    })?;
    Ok(Exit::Clean)
}
