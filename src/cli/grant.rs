//! `grant`: prints the commands that let a role audit a cluster. It changes nothing.

use super::args::GrantArgs;
use super::connect::connect;
use super::one_cluster::{eks_cluster, read_request};
use super::{CliError, Exit, console};
use crate::core::coverage::{ClusterView, Coverage, Memory};
use crate::core::finding::Fix;
use crate::core::fix::grant::{doubt_about_service_account, grant};
use crate::core::model::{AWS_NODE, Account, Arn, ClusterId, RoleName};
use crate::core::report::{self, Format};
use crate::core::text::code;
use crate::io::collect;

pub async fn run(args: &GrantArgs) -> Result<Exit, CliError> {
    let Some(arn) = Arn::role(&args.role_arn) else {
        return Err(format!("{} is not the ARN of an IAM role", code(&args.role_arn)).into());
    };
    let session = connect(&args.connection, None).await?.own;
    let id = ClusterId {
        region: session.region(),
        name: &args.cluster,
    };
    let mut request = read_request(id);
    request.scope.roles.insert(RoleName::new(arn.name()));
    let account = collect::account(&session, request).await;

    let coverage = Coverage::new(&account, Memory::NONE);
    let cluster = eks_cluster(&coverage, id)?;
    warn_of_surprises(&account, cluster, &args.role_arn);

    // An access entry needs the role's path, which an ARN taken from STS or aws-auth lacks.
    let role_arn = match account.role_with_arn(&args.role_arn) {
        Some(role) => &role.arn,
        None => &args.role_arn,
    };
    let fix = grant(cluster, role_arn).map_err(|error| error.to_string())?;
    console::print(&render(&fix, args.format))?;
    Ok(Exit::Clean)
}

/// Points out what suggests that the user meant another role or cluster, and what had to be assumed.
fn warn_of_surprises(account: &Account, cluster: &ClusterView, role_arn: &str) {
    match account.own_role(role_arn) {
        Some(name) if account.iam.lacks_role(&name) => {
            console::warning(&format!("role {} does not exist yet", code(&name)));
        }
        Some(_) => {}
        None => console::warning(&format!(
            "these commands are for the cluster in account {}; for a cluster in the role's \
             account, use credentials of that account",
            code(&account.id)
        )),
    }
    if let Some(failure) = doubt_about_service_account(cluster) {
        console::warning(&format!(
            "these commands assume that the VPC CNI's service account is `{AWS_NODE}`, since its \
             DaemonSet could not be read ({}); if it has another, run this with credentials that \
             the cluster lets in",
            code(&failure.message)
        ));
    }
}

fn render(fix: &Fix, format: Format) -> String {
    match format {
        Format::Json | Format::Sarif => report::json(fix),
        Format::Text | Format::Markdown => as_shell_script(fix),
    }
}

fn as_shell_script(fix: &Fix) -> String {
    // A shell that takes no comments at its prompt, as zsh by default, would run what is between
    // backticks.
    let comment = fix.summary.replace('`', "");
    format!("# {comment}\n{}\n", fix.commands.lines().join("\n"))
}
