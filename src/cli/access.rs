//! `access`: lists who can get into each cluster.

use super::args::{AccessArgs, TableFormat};
use super::{CliError, Exit, console, load};
use crate::core::access::Overview;
use crate::core::report;
use crate::io::collect::ReadRequest;
use crate::io::collect::stacks::StackDepth;

pub async fn run(args: &AccessArgs) -> Result<Exit, CliError> {
    let request = ReadRequest {
        stacks: StackDepth::InScope,
        ..ReadRequest::default()
    };
    let snapshot = load::snapshot(&args.source, &args.source.scope.cluster, &request).await?;
    let overview = Overview::of(&snapshot);
    console::print(&match args.format {
        TableFormat::Text => report::access::for_terminal(&overview),
        TableFormat::Json => report::json(&overview),
        TableFormat::Markdown => report::access::in_markdown(&overview),
    })?;
    if overview.unread.is_empty() {
        Ok(Exit::Clean)
    } else {
        Ok(Exit::Incomplete)
    }
}
