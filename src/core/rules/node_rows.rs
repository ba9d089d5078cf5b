//! The rows of a manifest that are plainly for nodes, which is all that `check` knows of nodes.

use super::Fault;
use crate::core::aws_auth::{AwsAuth, RowRef};
use crate::core::finding::{Fix, Severity, Subject};
use crate::core::model::{Arn, RoleName, bare_name, is_iam_name};

/// Kubernetes takes a caller for a node only if its username starts so.
const NODE_PREFIX: &str = "system:node:";

/// The rows that have a node's username, apart from those that another row overrides.
pub fn in_force(aws_auth: &AwsAuth) -> impl Iterator<Item = RowRef<'_>> {
    aws_auth
        .winners()
        .filter(|found| found.row.mapping.username.starts_with(NODE_PREFIX))
        .filter(|found| !is_spare_twin(aws_auth, &found.row.mapping.arn))
}

/// A role is often listed with and without its path, and only the row without it is ever matched.
fn is_spare_twin(aws_auth: &AwsAuth, written: &str) -> bool {
    let filled_in = aws_auth.placeholders.fill_in(written);
    let twin = aws_auth.placeholders.without_path(written);
    Arn::role(&filled_in).is_some_and(|arn| arn.has_path()) && aws_auth.winner(&twin).is_some()
}

/// A fault of one such row. Roles of two accounts can share a name, so its subject is the ARN.
pub fn fault(
    severity: Severity,
    found: RowRef,
    summary: String,
    evidence: Vec<String>,
    fix: Fix,
) -> Fault {
    let arn = &found.row.mapping.arn;
    let subject = Subject::written_arn(&arn.to_ascii_lowercase());
    let names_a_role = arn.contains(":role/") && is_iam_name(bare_name(arn));
    Fault::new(severity, subject, summary, evidence, fix)
        .with_role(names_a_role.then(|| RoleName::in_arn(arn)))
}
