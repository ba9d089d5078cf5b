//! Signs in to AWS for the commands that work in one account and region.

use super::args::ConnectionArgs;
use crate::io::aws::{Accounts, Connection, StartError};

/// `member_role` is the role to assume in other accounts, if the command enters any.
pub async fn connect(
    args: &ConnectionArgs,
    member_role: Option<String>,
) -> Result<Accounts, StartError> {
    let connection = Connection::open(args.profile.as_deref(), args.region.as_deref()).await?;
    connection.identify(member_role).await
}
