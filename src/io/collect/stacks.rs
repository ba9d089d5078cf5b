//! Stacks. All are listed; resources, templates, events and importers are read only where a node role may be at stake.

use std::collections::{BTreeMap, BTreeSet};

use aws_sdk_cloudformation::Client;
use aws_sdk_cloudformation::types::{self, StackStatus, TemplateStage};

use super::ReadRequest;
use crate::core::concurrent::each;
use crate::core::model::{
    Arn, Blocker, Call, Export, Failure, FailureKind, Read, ResourceKind, RoleName, Stack,
    StackResource, StackResources, tagged_cluster,
};
use crate::core::template::{Retention, retained_in};
use crate::io::aws::{Gate, Session};

const AT_ONCE: usize = 4;
const MOST_EVENTS: usize = 500;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum StackDepth {
    /// The events of failed stacks are read only for stacks in scope.
    InScope,
    /// The events of every failed stack, since any may hold a role of the clusters in scope.
    #[default]
    Failed,
    /// Also what deleting this stack would remove.
    Deleting(String),
    /// Also what deleting any stack would remove.
    All,
}

pub struct Reader {
    client: Client,
    region: String,
    gate: Gate,
}

/// Stacks with their exports' raw values, which are dropped unless they name a role.
pub(super) struct Listing {
    reader: Reader,
    stacks: Vec<Stack>,
    exports: BTreeMap<String, Vec<(String, String)>>,
}

impl Reader {
    pub fn new(session: &Session, region: &str) -> Self {
        Self {
            client: Client::new(&session.config_in(region)),
            region: region.to_owned(),
            gate: Gate::new(AT_ONCE),
        }
    }

    pub(super) async fn list(self) -> Result<Listing, Failure> {
        let mut exports = BTreeMap::new();
        let mut summarize = |found: types::Stack| {
            let outputs = found.outputs().iter().filter_map(|output| {
                Some((output.export_name.clone()?, output.output_value.clone()?))
            });
            exports.insert(found.stack_id.clone()?, outputs.collect());
            summary(&found)
        };
        let pages = self.client.describe_stacks().into_paginator().send();
        let mut page = |stacks: Vec<types::Stack>| {
            stacks
                .into_iter()
                .filter_map(&mut summarize)
                .collect::<Vec<_>>()
        };
        let mut stacks = self
            .gate
            .list(Call::DescribeStacks, pages, |found| {
                page(found.stacks.unwrap_or_default())
            })
            .await?;
        stacks.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Listing {
            reader: self,
            stacks,
            exports,
        })
    }

    /// One stack, by name or id. A deleted stack's name no longer resolves, so it is then looked up among the deleted.
    pub async fn find(&self, name_or_id: &str) -> Result<Option<Stack>, Failure> {
        match self
            .gate
            .call(Call::DescribeStacks, || {
                self.client.describe_stacks().stack_name(name_or_id).send()
            })
            .await
        {
            Ok(found) => return Ok(found.stacks().first().and_then(summary)),
            Err(failure) if failure.kind != FailureKind::NotFound => return Err(failure),
            Err(_) => {}
        }
        let pages = self
            .client
            .list_stacks()
            .stack_status_filter(StackStatus::DeleteComplete)
            .into_paginator()
            .send();
        let (mut latest, mut pages_left) = (None, 10);
        let search = self.gate.pages(Call::ListStacks, pages, |page| {
            let namesakes = page
                .stack_summaries()
                .iter()
                .filter(|stack| stack.stack_name() == Some(name_or_id));
            latest = namesakes
                .max_by_key(|stack| stack.deletion_time)
                .and_then(|stack| stack.stack_id.clone());
            pages_left -= 1;
            latest.is_none() && pages_left > 0
        });
        search.await?;
        Ok(latest.map(|id| Stack {
            id,
            name: name_or_id.to_owned(),
            status: "DELETE_COMPLETE".into(),
            ..Stack::default()
        }))
    }

    pub async fn resources(&self, id: &str) -> Result<StackResources, Failure> {
        let pages = self
            .client
            .list_stack_resources()
            .stack_name(id)
            .into_paginator()
            .send();
        let all = self.gate.list(Call::ListStackResources, pages, |page| {
            page.stack_resource_summaries.unwrap_or_default()
        });
        let mut resources = StackResources::default();
        for found in all.await? {
            let resource_type = found.resource_type().unwrap_or_default();
            match (
                ResourceKind::parse(resource_type),
                found.physical_resource_id(),
            ) {
                (Some(kind), Some(physical_id)) => resources.items.push(StackResource {
                    kind,
                    logical_id: found.logical_resource_id().unwrap_or_default().to_owned(),
                    physical_id: physical_id.to_owned(),
                    status: found
                        .resource_status()
                        .map(ToString::to_string)
                        .unwrap_or_default(),
                }),
                _ => {
                    resources.others += u32::from(
                        !resource_type.starts_with("AWS::IAM::")
                            && resource_type != "AWS::CDK::Metadata",
                    )
                }
            }
        }
        Ok(resources)
    }

    /// Listings do not show `DeletionPolicy`; only the template does. Nothing else of it is kept.
    async fn retained(&self, id: &str) -> Result<BTreeMap<String, Retention>, Failure> {
        const CALL: Call = Call::GetTemplate;
        let send = || {
            self.client
                .get_template()
                .stack_name(id)
                .template_stage(TemplateStage::Processed)
                .send()
        };
        let body = self
            .gate
            .call(CALL, send)
            .await?
            .template_body
            .unwrap_or_default();
        retained_in(&body).ok_or_else(|| {
            Failure::new(
                CALL,
                FailureKind::Other,
                "the template is neither JSON nor YAML",
            )
        })
    }

    /// Reads events back to the start of the last operation.
    async fn blockers(&self, id: &str) -> Result<Vec<Blocker>, Failure> {
        let (mut blockers, mut seen) = (Vec::new(), 0);
        let pages = self
            .client
            .describe_stack_events()
            .stack_name(id)
            .into_paginator()
            .send();
        let read = self.gate.pages(Call::DescribeStackEvents, pages, |page| {
            page.stack_events().iter().all(|event| {
                let status = event.resource_status().map_or("", |status| status.as_str());
                let ids = (
                    event.logical_resource_id().unwrap_or_default(),
                    event.physical_resource_id().unwrap_or_default(),
                );
                let role = Some(ids).filter(|_| event.resource_type() == Some("AWS::IAM::Role"));
                blockers.extend(
                    event
                        .resource_status_reason()
                        .and_then(|reason| Blocker::parse(reason, role)),
                );
                seen += 1;
                let began = [
                    "CREATE_IN_PROGRESS",
                    "UPDATE_IN_PROGRESS",
                    "DELETE_IN_PROGRESS",
                    "IMPORT_IN_PROGRESS",
                ]
                .contains(&status);
                seen < MOST_EVENTS && !(began && ids.1 == id)
            })
        });
        read.await.map(|()| blockers)
    }

    async fn importers(&self, export: &str) -> Read<Vec<String>> {
        let pages = self
            .client
            .list_imports()
            .export_name(export)
            .into_paginator()
            .send();
        match self
            .gate
            .list(Call::ListImports, pages, |page| {
                page.imports.unwrap_or_default()
            })
            .await
            .into()
        {
            Read::Absent => Read::Found(Vec::new()),
            read => read,
        }
    }
}

fn summary(found: &types::Stack) -> Option<Stack> {
    // A deletion that an export cancels leaves the old status, and only the reason tells.
    let blocker = found
        .stack_status_reason()
        .and_then(|reason| Blocker::parse(reason, None));
    Some(Stack {
        id: found.stack_id.clone()?,
        name: found.stack_name.clone()?,
        status: found.stack_status()?.to_string(),
        parent: found.parent_id.clone(),
        root: found.root_id.clone(),
        cluster: tagged_cluster(
            found
                .tags()
                .iter()
                .filter_map(|tag| Some((tag.key()?, tag.value()?))),
        ),
        blockers: blocker.map(|blocker| Read::Found(vec![blocker])),
        ..Stack::default()
    })
}

impl Listing {
    pub(super) async fn complete(
        self,
        plan: &ReadRequest,
        node_roles: &BTreeSet<RoleName>,
    ) -> Vec<Stack> {
        let Self {
            reader,
            mut stacks,
            exports,
        } = self;
        let exports_of = |stack: &Stack| exports.get(&stack.id).into_iter().flatten();
        let is_node_role = |value: &str| {
            node_roles.contains(&RoleName::new(
                Arn::role(value).map_or(value, |arn| arn.name()),
            ))
        };

        let wants_events = |s: &&mut Stack| {
            s.has_failed()
                && (plan.stacks != StackDepth::InScope
                    || plan.scope.has_stack(&reader.region, &s.name))
        };
        let read_events = async |stack: &mut Stack| {
            stack.blockers = Some(reader.blockers(&stack.id).await.into())
        };
        each(stacks.iter_mut().filter(wants_events), AT_ONCE, read_events).await;
        let exists = |name: &String| exports.values().flatten().any(|(export, _)| export == name);
        for blockers in stacks
            .iter_mut()
            .filter_map(|stack| stack.blockers.as_mut()?.found_mut())
        {
            blockers.retain(
                |blocker| !matches!(blocker, Blocker::ExportMissing { export } if exists(export)),
            );
        }

        let trees = |wanted: &dyn Fn(&Stack) -> bool| -> BTreeSet<String> {
            stacks
                .iter()
                .filter(|stack| wanted(stack))
                .flat_map(|stack| stack.tree(&stacks))
                .map(|stack| stack.id.clone())
                .collect()
        };
        let doomed = trees(&|stack| match &plan.stacks {
            StackDepth::All => true,
            StackDepth::Deleting(target) if [&stack.name, &stack.id].contains(&target) => true,
            _ => stack.is_deleting(),
        });
        let sharing = trees(&|stack| {
            stack.parent.is_some() && exports_of(stack).any(|(_, value)| is_node_role(value))
        });

        let suspects = stacks.iter_mut().filter(|s| {
            doomed.contains(&s.id) || sharing.contains(&s.id) || !s.blockers().is_empty()
        });
        let read = async |stack: &mut Stack| {
            stack.resources = Some(reader.resources(&stack.id).await.into());
            if doomed.contains(&stack.id) && !stack.resources().is_empty() {
                let retained = reader.retained(&stack.id).await;
                let conditional = retained
                    .iter()
                    .flatten()
                    .filter(|(_, kept)| **kept == Retention::Conditional);
                stack.conditional = conditional.map(|(id, _)| id.clone()).collect();
                stack.retained = Some(retained.map(|all| all.into_keys().collect()).into());
            }
            for (name, value) in exports_of(stack) {
                let is_held = stack.blockers().contains(&Blocker::ExportInUse {
                    export: name.clone(),
                });
                let is_own_role = stack
                    .resources()
                    .iter()
                    .any(|r| r.kind == ResourceKind::Role && &r.physical_id == value);
                let role = Arn::role(value)
                    .map(|arn| arn.name())
                    .or((is_own_role || is_node_role(value)).then_some(value));
                if let Some(role) =
                    role.filter(|_| is_held || stack.parent.is_some() && is_node_role(value))
                {
                    let importers = Some(reader.importers(name).await);
                    stack.exports.push(Export {
                        name: name.clone(),
                        role: RoleName::new(role),
                        importers,
                    });
                }
            }
        };
        each(suspects, AT_ONCE, read).await;
        stacks
    }
}
