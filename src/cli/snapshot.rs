//! `snapshot`: prints all that `audit` and `what-if` read, so that they can later run offline.

use super::args::ScopeArgs;
use super::{CliError, Exit, console, load};
use crate::core::coverage::{Coverage, Memory};
use crate::core::model::Account;
use crate::core::report;
use crate::io::collect::stacks::StackDepth;
use crate::io::collect::{ClassDepth, ReadRequest};

pub async fn run(scope: &ScopeArgs) -> Result<Exit, CliError> {
    // A later what-if may ask about deleting any stack, moving any CNI to IRSA, or giving any
    // node class a pool.
    let request = ReadRequest {
        stacks: StackDepth::All,
        every_provider: true,
        classes: ClassDepth::All,
        ..ReadRequest::default()
    };
    let snapshot = load::from_aws(scope, &scope.cluster, &request).await?;
    console::print(&report::json(&snapshot))?;
    if snapshot.accounts.iter().any(has_gaps) {
        console::warning(
            "some reads failed; the snapshot records which, and `audit --snapshot` reports them",
        );
        return Ok(Exit::Incomplete);
    }
    Ok(Exit::Clean)
}

fn has_gaps(account: &Account) -> bool {
    !Coverage::new(account, Memory::NONE).gaps().is_empty()
}
