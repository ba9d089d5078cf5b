//! Finds the change set that `what-if change-set` is asked about.

use super::args::{ScopeArgs, SnapshotSourceArgs};
use super::{CliError, load};
use crate::core::model::{Arn, is_account_id, is_region};
use crate::core::text::code;
use crate::core::what_if::change_set::ChangeSet;
use crate::io::collect::stacks::{ChangeSetError, Reader, SetAddress};

/// A set is in the account and region of its ARN. Without one, it is looked for in the first
/// `--account`, and in each `--region` in turn.
pub async fn read(
    stack_or_arn: &str,
    name: Option<&str>,
    scope: &ScopeArgs,
) -> Result<ChangeSet, CliError> {
    let arn = Arn::parse(name.unwrap_or(stack_or_arn)).filter(|arn| {
        arn.resource.starts_with("changeSet/")
            && is_region(arn.region)
            && is_account_id(arn.account)
    });
    let address = match (name, &arn) {
        (_, Some(_)) => SetAddress::Arn(name.unwrap_or(stack_or_arn).to_owned()),
        (Some(name), None) => SetAddress::InStack {
            stack: stack_or_arn.to_owned(),
            name: name.to_owned(),
        },
        (None, None) => {
            let text = code(stack_or_arn);
            return Err(
                format!("{text} is no change set's ARN; give a stack and the set's name").into(),
            );
        }
    };
    let mut scope = scope.clone();
    if let Some(arn) = &arn {
        scope.region = vec![arn.region.to_owned()];
        scope.account = vec![arn.account.to_owned()];
    }
    let accounts = load::sign_in(&scope).await?;
    let account = scope
        .account
        .first()
        .filter(|account| is_account_id(account));
    let session = accounts.session(account.unwrap_or(&accounts.own.account));
    let home = accounts.own.region();
    let mut result = Reader::new(&session, home)
        .change_set(&session, &address)
        .await;
    for region in scope
        .region
        .iter()
        .filter(|region| *region != home && is_region(region))
    {
        if !matches!(result, Err(ChangeSetError::Missing { .. })) {
            break;
        }
        result = Reader::new(&session, region)
            .change_set(&session, &address)
            .await;
    }
    Ok(result?)
}

/// The flags, widened to take in the set's own account and region.
pub fn source_for(set: &ChangeSet, flags: &SnapshotSourceArgs) -> SnapshotSourceArgs {
    let mut source = flags.clone();
    let scope = &mut source.scope;
    // No other account can be affected.
    scope.account = vec![set.account.clone()];
    let has_all_regions = scope.all_regions
        || scope.region == ["all"]
        || (flags.snapshot.is_some() && scope.region.is_empty());
    if !has_all_regions && !scope.region.contains(&set.region) {
        scope.region.insert(0, set.region.clone());
    }
    source
}
