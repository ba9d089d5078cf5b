//! Reads a change set, its nested sets, and the templates and stacks that they change.

mod convert;
mod description;

use std::collections::BTreeMap;

use aws_sdk_cloudformation::types::Stack;
use description::Description;
pub use description::{ChangeSetError, SetAddress};

use super::{Reader, not_a_template};
use crate::core::model::{Call, Failure, FailureKind, Read, stack_name};
use crate::core::template;
use crate::core::what_if::change_set::{Action, ChangeSet, StackUpdate, Version};
use crate::io::aws::Session;

const NESTED_STACK: &str = "AWS::CloudFormation::Stack";
/// No real stack is nested so deep, and a service that answers in circles must not hang the gate.
const MOST_NESTING: usize = 16;

/// The region's stacks, by id.
type Deployed = BTreeMap<String, Stack>;

impl Reader {
    /// Waits for a set that is still being made. A nested set that cannot be read is recorded as
    /// such, and any other failure is an error.
    pub async fn change_set(
        &self,
        session: &Session,
        address: &SetAddress,
    ) -> Result<ChangeSet, ChangeSetError> {
        let description = self.finished_set(address).await?;
        let mut set = ChangeSet {
            name: description.name.clone(),
            partition: session.partition.clone(),
            account: session.account.clone(),
            region: self.region.clone(),
            root: description.unchanged_stack(),
            outputs: BTreeMap::new(),
            importers: BTreeMap::new(),
        };
        if description.is_empty {
            return Ok(set);
        }
        let deployed = self.deployed_stacks().await?;
        set.root = self.update(description, &deployed, 0).await?;
        set.outputs = deployed
            .iter()
            .map(|(id, stack)| (id.clone(), convert::outputs(stack)))
            .collect();
        for export in set.exports_at_stake() {
            let importers = Read::from(self.importers(&export).await);
            set.importers.insert(export, importers);
        }
        Ok(set)
    }

    async fn deployed_stacks(&self) -> Result<Deployed, Failure> {
        let pages = self.client.describe_stacks().into_paginator().send();
        let stacks = self.gate.list(Call::DescribeStacks, pages, |page| {
            page.stacks.unwrap_or_default()
        });
        let with_ids = stacks
            .await?
            .into_iter()
            .filter_map(|stack| Some((stack.stack_id.clone()?, stack)));
        Ok(with_ids.collect())
    }

    async fn update(
        &self,
        set: Description,
        deployed: &Deployed,
        depth: usize,
    ) -> Result<StackUpdate, Failure> {
        let mut update = self
            .with_present_state(set.unchanged_stack(), deployed)
            .await?;
        if set.is_empty {
            update.new = update.old.clone();
            return Ok(update);
        }
        update.new = Version {
            template: self.parsed_template(&update.id, Some(&set.id)).await?,
            parameters: set.parameters,
        };
        update.changes = set.changes;
        self.add_nested(&mut update, &set.nested_sets, deployed, depth)
            .await;
        Ok(update)
    }

    /// Adds the template, the parameters and the resources that the stack has now, if it has any.
    async fn with_present_state(
        &self,
        mut update: StackUpdate,
        deployed: &Deployed,
    ) -> Result<StackUpdate, Failure> {
        if let Some(stack) = deployed
            .get(&update.id)
            .filter(|stack| convert::has_been_created(stack))
        {
            update.old = Version {
                template: self.parsed_template(&update.id, None).await?,
                parameters: convert::parameters(stack.parameters()),
            };
            update.physical_ids = self.physical_ids(&update.id).await?;
        }
        Ok(update)
    }

    /// `sets` are the ids of the nested sets, by logical id.
    async fn add_nested(
        &self,
        parent: &mut StackUpdate,
        sets: &BTreeMap<String, String>,
        deployed: &Deployed,
        depth: usize,
    ) {
        for (logical_id, change) in &parent.changes {
            if change.resource_type != NESTED_STACK || depth >= MOST_NESTING {
                continue;
            }
            let nested = match (parent.physical_ids.get(logical_id), sets.get(logical_id)) {
                (Some(id), _) if change.action == Action::Remove => {
                    Box::pin(self.removal(id, deployed, depth + 1)).await
                }
                (_, Some(set_id)) => {
                    Box::pin(self.nested_update(set_id, deployed, depth + 1)).await
                }
                (_, None) => continue,
            };
            parent.nested.insert(
                logical_id.clone(),
                nested.map_or_else(Read::Unreadable, Read::Found),
            );
        }
    }

    async fn nested_update(
        &self,
        set_id: &str,
        deployed: &Deployed,
        depth: usize,
    ) -> Result<StackUpdate, Failure> {
        let address = SetAddress::Arn(set_id.to_owned());
        let description = self
            .finished_set(&address)
            .await
            .map_err(|error| match error {
                ChangeSetError::Unreadable(failure) => failure,
                other => Failure::new(
                    Call::DescribeChangeSet,
                    FailureKind::Other,
                    other.to_string(),
                ),
            })?;
        self.update(description, deployed, depth).await
    }

    async fn removal(
        &self,
        stack_id: &str,
        deployed: &Deployed,
        depth: usize,
    ) -> Result<StackUpdate, Failure> {
        let stack = StackUpdate {
            name: stack_name(stack_id).to_owned(),
            id: stack_id.to_owned(),
            ..StackUpdate::default()
        };
        let mut update = self.with_present_state(stack, deployed).await?;
        update.remove_everything();
        self.add_nested(&mut update, &BTreeMap::new(), deployed, depth)
            .await;
        Ok(update)
    }

    async fn parsed_template(
        &self,
        stack_id: &str,
        set_id: Option<&str>,
    ) -> Result<serde_json::Value, Failure> {
        let parsed = template::parse(&self.template(stack_id, set_id).await?);
        parsed
            .filter(|template| template.is_object())
            .ok_or_else(not_a_template)
    }

    async fn physical_ids(&self, stack_id: &str) -> Result<BTreeMap<String, String>, Failure> {
        let pages = self
            .client
            .list_stack_resources()
            .stack_name(stack_id)
            .into_paginator()
            .send();
        let listed = self.gate.list(Call::ListStackResources, pages, |page| {
            let resources = page
                .stack_resource_summaries
                .unwrap_or_default()
                .into_iter();
            resources.filter_map(|resource| {
                resource
                    .logical_resource_id
                    .zip(resource.physical_resource_id)
            })
        });
        Ok(listed.await?.into_iter().collect())
    }
}
