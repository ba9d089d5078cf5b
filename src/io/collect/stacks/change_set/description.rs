//! Describes one change set, once CloudFormation has finished making it.

use std::collections::BTreeMap;
use std::time::Duration;

use aws_sdk_cloudformation::operation::describe_change_set::DescribeChangeSetOutput;
use aws_sdk_cloudformation::types::{ChangeSetStatus, ExecutionStatus};
use tokio::time::{Instant, sleep};

use super::convert;
use crate::core::model::{Call, Failure, FailureKind};
use crate::core::text::code;
use crate::core::what_if::change_set::{ListedChange, StackUpdate};
use crate::io::collect::stacks::Reader;

const LONGEST_WAIT_IN_MINUTES: u64 = 10;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// How the reason begins to say that resources were left out of a description with values.
const OMISSION_WARNING: &str = "[WARN]";
/// CloudFormation fails a set that has nothing to do, for one of these reasons.
const NO_CHANGES: [&str; 2] = ["didn't contain changes", "No updates are to be performed"];

pub enum SetAddress {
    Arn(String),
    InStack { stack: String, name: String },
}

/// None of these quotes CloudFormation's reason, which can hold the value of a parameter.
#[derive(Debug, thiserror::Error)]
pub enum ChangeSetError {
    #[error("there is no {set} in {region}")]
    Missing { set: String, region: String },
    #[error("{set} failed; `aws cloudformation describe-change-set` says why")]
    Failed { set: String },
    #[error("{set} is obsolete, since its stack has changed; create it again")]
    Obsolete { set: String },
    #[error(
        "{set} has been executed or deleted; `eks-role-auditor audit` judges what is there now"
    )]
    Spent { set: String },
    #[error("{set} is still being made after {LONGEST_WAIT_IN_MINUTES} minutes")]
    Unfinished { set: String },
    #[error("the change set could not be read: {0}")]
    Unreadable(#[from] Failure),
}

pub struct Description {
    pub name: String,
    pub id: String,
    stack_name: String,
    stack_id: String,
    /// It failed only for having no changes.
    pub is_empty: bool,
    pub parameters: BTreeMap<String, String>,
    /// By logical id.
    pub changes: BTreeMap<String, ListedChange>,
    /// The ids of its nested sets, by logical id.
    pub nested_sets: BTreeMap<String, String>,
}

impl SetAddress {
    fn in_words(&self) -> String {
        match self {
            Self::Arn(arn) => format!("change set {}", code(arn)),
            Self::InStack { stack, name } => {
                format!("change set {} of stack {}", code(name), code(stack))
            }
        }
    }
}

impl Description {
    fn of(found: &DescribeChangeSetOutput) -> Self {
        let text = |field: &Option<String>| field.clone().unwrap_or_default();
        let mut description = Self {
            name: text(&found.change_set_name),
            id: text(&found.change_set_id),
            stack_name: text(&found.stack_name),
            stack_id: text(&found.stack_id),
            is_empty: found.status == Some(ChangeSetStatus::Failed),
            parameters: convert::parameters(found.parameters()),
            changes: BTreeMap::new(),
            nested_sets: BTreeMap::new(),
        };
        description.add_changes(found);
        description
    }

    /// Adds those that it does not have yet.
    fn add_changes(&mut self, found: &DescribeChangeSetOutput) {
        for change in found
            .changes()
            .iter()
            .filter_map(|change| change.resource_change())
        {
            let logical_id = change.logical_resource_id().unwrap_or_default();
            self.changes
                .entry(logical_id.to_owned())
                .or_insert_with(|| convert::change(change));
            if let Some(set_id) = change.change_set_id() {
                self.nested_sets
                    .insert(logical_id.to_owned(), set_id.to_owned());
            }
        }
    }

    pub fn unchanged_stack(&self) -> StackUpdate {
        StackUpdate {
            name: self.stack_name.clone(),
            id: self.stack_id.clone(),
            ..StackUpdate::default()
        }
    }
}

impl Reader {
    pub(super) async fn finished_set(
        &self,
        address: &SetAddress,
    ) -> Result<Description, ChangeSetError> {
        let found = self.wait_for(address).await?;
        let set = address.in_words();
        let reason = found.status_reason().unwrap_or_default();
        match (found.status(), found.execution_status()) {
            (_, Some(ExecutionStatus::Obsolete)) => return Err(ChangeSetError::Obsolete { set }),
            (Some(ChangeSetStatus::Failed), _)
                if NO_CHANGES.iter().any(|words| reason.contains(words)) => {}
            (Some(ChangeSetStatus::Failed), _) => return Err(ChangeSetError::Failed { set }),
            // A nested set is unavailable, since it runs only with its root.
            (
                Some(ChangeSetStatus::CreateComplete),
                None | Some(ExecutionStatus::Available | ExecutionStatus::Unavailable),
            ) => {}
            _ => return Err(ChangeSetError::Spent { set }),
        }
        let mut description = Description::of(&found);
        if reason.contains(OMISSION_WARNING) {
            description.add_changes(&self.describe(address, false).await?);
        }
        Ok(description)
    }

    async fn wait_for(
        &self,
        address: &SetAddress,
    ) -> Result<DescribeChangeSetOutput, ChangeSetError> {
        let end = Instant::now() + Duration::from_secs(60 * LONGEST_WAIT_IN_MINUTES);
        let mut pause = FIRST_PAUSE;
        loop {
            let found = match self.describe(address, true).await {
                Err(failure) if failure.kind == FailureKind::NotFound => {
                    return Err(ChangeSetError::Missing {
                        set: address.in_words(),
                        region: code(&self.region),
                    });
                }
                result => result?,
            };
            if !matches!(
                found.status,
                Some(ChangeSetStatus::CreatePending | ChangeSetStatus::CreateInProgress)
            ) {
                return Ok(found);
            }
            if Instant::now() > end {
                return Err(ChangeSetError::Unfinished {
                    set: address.in_words(),
                });
            }
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    /// The first page, with the changes and the reasons of all pages.
    async fn describe(
        &self,
        address: &SetAddress,
        with_values: bool,
    ) -> Result<DescribeChangeSetOutput, Failure> {
        let mut whole = self.page(address, with_values, None).await?;
        while let Some(token) = whole.next_token.take().filter(|token| !token.is_empty()) {
            let page = self.page(address, with_values, Some(token)).await?;
            whole
                .changes
                .get_or_insert_default()
                .extend(page.changes.unwrap_or_default());
            whole.status_reason = whole.status_reason.or(page.status_reason);
            whole.next_token = page.next_token;
        }
        Ok(whole)
    }

    async fn page(
        &self,
        address: &SetAddress,
        with_values: bool,
        token: Option<String>,
    ) -> Result<DescribeChangeSetOutput, Failure> {
        let request = self
            .client
            .describe_change_set()
            .include_property_values(with_values)
            .set_next_token(token);
        let request = match address {
            SetAddress::Arn(arn) => request.change_set_name(arn),
            SetAddress::InStack { stack, name } => request.stack_name(stack).change_set_name(name),
        };
        self.gate
            .call(Call::DescribeChangeSet, || request.send())
            .await
    }
}
