//! Reads CloudFormation stacks.
//!
//! All stacks of a region are listed. Their resources, templates, events and importers are read
//! only where a node role may be at stake. This file makes the calls, and `listing` decides which.

mod change_set;
mod convert;
mod events;
mod exports;
mod listing;

use std::collections::BTreeMap;

use aws_sdk_cloudformation::Client;
use aws_sdk_cloudformation::types::{StackStatus, TemplateStage};
pub use change_set::{ChangeSetError, SetAddress};
use events::LastOperation;
use exports::Exports;
pub use listing::StackDepth;
pub(super) use listing::{InUse, Listing};

use crate::core::model::{Blocker, Call, Failure, FailureKind, Stack, StackResources};
use crate::core::template::{Retention, retained_in};
use crate::io::aws::{Gate, Session};

const AT_ONCE: usize = 4;
/// How far the search for a deleted stack goes.
const MAX_PAGES_OF_DELETED_STACKS: u32 = 10;

/// Makes the calls to CloudFormation in one region.
pub struct Reader {
    client: Client,
    region: String,
    gate: Gate,
}

impl Reader {
    pub fn new(session: &Session, region: &str) -> Self {
        Self {
            client: Client::new(&session.config_in(region)),
            region: region.to_owned(),
            gate: session.gate(region, AT_ONCE),
        }
    }

    /// Lists the region's stacks. The listing keeps this reader, to read their details later.
    pub(super) async fn list(self) -> Result<Listing, Failure> {
        let pages = self.client.describe_stacks().into_paginator().send();
        let mut stacks = Vec::new();
        let mut exports = Exports::default();
        self.gate
            .each_page(Call::DescribeStacks, pages, |page| {
                for found in page.stacks.unwrap_or_default() {
                    exports.add(&found);
                    if let Some(stack) = convert::stack(&found) {
                        stacks.push(stack);
                    }
                }
            })
            .await?;
        stacks.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(Listing::new(self, stacks, exports))
    }

    /// One stack, by name or id, even if it has been deleted.
    pub async fn find(&self, name_or_id: &str) -> Result<Option<Stack>, Failure> {
        let result = self
            .gate
            .call(Call::DescribeStacks, || {
                self.client.describe_stacks().stack_name(name_or_id).send()
            })
            .await;
        match result {
            Ok(response) => Ok(response.stacks().first().and_then(convert::stack)),
            // CloudFormation describes a deleted stack by its id, but no longer by its name.
            Err(failure) if failure.kind == FailureKind::NotFound => {
                self.find_deleted(name_or_id).await
            }
            Err(failure) => Err(failure),
        }
    }

    /// The latest deleted stack of this name, on the first page that has any.
    async fn find_deleted(&self, name: &str) -> Result<Option<Stack>, Failure> {
        let pages = self
            .client
            .list_stacks()
            .stack_status_filter(StackStatus::DeleteComplete)
            .into_paginator()
            .send();
        let mut found = None;
        let mut pages_read = 0;
        self.gate
            .pages(Call::ListStacks, pages, |page| {
                found = convert::last_deleted(page.stack_summaries(), name);
                pages_read += 1;
                found.is_none() && pages_read < MAX_PAGES_OF_DELETED_STACKS
            })
            .await?;
        Ok(found)
    }

    pub async fn resources(&self, stack_id: &str) -> Result<StackResources, Failure> {
        let pages = self
            .client
            .list_stack_resources()
            .stack_name(stack_id)
            .into_paginator()
            .send();
        let mut resources = StackResources::default();
        self.gate
            .each_page(Call::ListStackResources, pages, |page| {
                for found in page.stack_resource_summaries() {
                    convert::add_resource(&mut resources, found);
                }
            })
            .await?;
        Ok(resources)
    }

    /// The resources that deleting the stack may leave behind, by logical id.
    ///
    /// Only the template shows a `DeletionPolicy`. Nothing else of the template is kept.
    async fn retained(&self, stack_id: &str) -> Result<BTreeMap<String, Retention>, Failure> {
        retained_in(&self.template(stack_id, None).await?).ok_or_else(not_a_template)
    }

    /// The stack's template or, with a change set's id, the one that the set would give it.
    async fn template(&self, stack_id: &str, set_id: Option<&str>) -> Result<String, Failure> {
        let response = self
            .gate
            .call(Call::GetTemplate, || {
                self.client
                    .get_template()
                    .stack_name(stack_id)
                    .set_change_set_name(set_id.map(str::to_owned))
                    .template_stage(TemplateStage::Processed)
                    .send()
            })
            .await?;
        Ok(response.template_body.unwrap_or_default())
    }

    /// What blocked the stack's last operation, as its events tell.
    async fn blockers(&self, stack_id: &str) -> Result<Vec<Blocker>, Failure> {
        let pages = self
            .client
            .describe_stack_events()
            .stack_name(stack_id)
            .into_paginator()
            .send();
        let mut operation = LastOperation::of(stack_id);
        self.gate
            .pages(Call::DescribeStackEvents, pages, |page| {
                operation.add_events(page.stack_events());
                operation.wants_more_events()
            })
            .await?;
        Ok(operation.into_blockers())
    }

    /// The names of the stacks that import the export.
    async fn importers(&self, export: &str) -> Result<Vec<String>, Failure> {
        let pages = self
            .client
            .list_imports()
            .export_name(export)
            .into_paginator()
            .send();
        let result = self
            .gate
            .list(Call::ListImports, pages, |page| {
                page.imports.unwrap_or_default()
            })
            .await;
        match result {
            // When nothing imports it, CloudFormation answers with an error and not an empty list.
            Err(failure) if failure.kind == FailureKind::NotFound => Ok(Vec::new()),
            result => result,
        }
    }
}

fn not_a_template() -> Failure {
    Failure::new(
        Call::GetTemplate,
        FailureKind::Other,
        "the template is neither JSON nor YAML",
    )
}
