//! Decides which of a region's stacks are worth reading in detail, and has those details read.

use std::collections::BTreeSet;

use super::exports::Exports;
use super::{AT_ONCE, Reader};
use crate::core::concurrent::each;
use crate::core::model::{Blocker, Export, Read, RoleName, Stack};
use crate::core::template::Retention;
use crate::io::collect::ReadRequest;

/// How much to read of a region's stacks. Each depth reads all that the one before it does.
///
/// At any depth, a stack that is being deleted is read far enough to tell what that removes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum StackDepth {
    /// Read the events of the failed stacks that are in scope.
    InScope,
    /// Read the events of every failed stack, since any may hold a role of the clusters in scope.
    #[default]
    Failed,
    /// Also read what deleting the stack with this name or id would remove.
    Deleting(String),
    /// Also read what deleting any stack would remove, and the policies of every role that looks
    /// like a node role.
    All,
}

impl StackDepth {
    /// Whether to read what deleting the stack removes.
    fn covers_deletion_of(&self, stack: &Stack) -> bool {
        match self {
            Self::InScope | Self::Failed => stack.is_deleting(),
            Self::Deleting(target) => stack.is_deleting() || stack.has_name_or_id(target),
            Self::All => true,
        }
    }
}

/// A region's stacks as they are listed. Their details wait until the node roles are known.
pub struct Listing {
    reader: Reader,
    stacks: Vec<Stack>,
    exports: Exports,
}

impl Listing {
    pub(super) fn new(reader: Reader, stacks: Vec<Stack>, exports: Exports) -> Self {
        Self {
            reader,
            stacks,
            exports,
        }
    }

    /// All the stacks, with the details of those that are blocked, that are or may be deleted, or
    /// that export a node role from a nested stack.
    pub async fn read_details(
        mut self,
        request: &ReadRequest,
        node_roles: &BTreeSet<RoleName>,
    ) -> Vec<Stack> {
        self.read_blockers(request).await;
        self.forget_exports_no_longer_missing();

        let deletable = self.ids_with_nested(|stack| request.stacks.covers_deletion_of(stack));
        let sharing = self.ids_with_nested(|stack| {
            let mut exports = self.exports.of(stack).iter();
            exports.any(|export| export.shares_node_role(stack, node_roles))
        });
        let worth_reading = self.stacks.iter_mut().filter(|stack| {
            deletable.contains(&stack.id)
                || sharing.contains(&stack.id)
                || !stack.blockers().is_empty()
        });
        let reader = &self.reader;
        let exports = &self.exports;
        each(worth_reading, AT_ONCE, async |stack| {
            stack.resources = Some(Read::from(reader.resources(&stack.id).await));
            if deletable.contains(&stack.id) && !stack.resources().is_empty() {
                read_retained(reader, stack).await;
            }
            read_role_exports(reader, stack, exports, node_roles).await;
        })
        .await;
        self.stacks
    }

    /// Reads from the events of failed stacks what blocked them.
    async fn read_blockers(&mut self, request: &ReadRequest) {
        let reader = &self.reader;
        let failed = self.stacks.iter_mut().filter(|stack| {
            let is_wanted = request.stacks != StackDepth::InScope
                || request.scope.has_stack(&reader.region, &stack.name);
            stack.has_failed() && is_wanted
        });
        each(failed, AT_ONCE, async |stack| {
            stack.blockers = Some(Read::from(reader.blockers(&stack.id).await));
        })
        .await;
    }

    /// An export that a stack once failed to import is no blocker if it has been made since.
    fn forget_exports_no_longer_missing(&mut self) {
        for stack in &mut self.stacks {
            if let Some(Read::Found(blockers)) = &mut stack.blockers {
                blockers.retain(|blocker| match blocker {
                    Blocker::ExportMissing { export } => !self.exports.contains(export),
                    _ => true,
                });
            }
        }
    }

    /// The ids of the chosen stacks, and of all that are nested in them.
    fn ids_with_nested(&self, is_chosen: impl Fn(&Stack) -> bool) -> BTreeSet<String> {
        self.stacks
            .iter()
            .filter(|stack| is_chosen(stack))
            .flat_map(|stack| stack.tree(&self.stacks))
            .map(|stack| stack.id.clone())
            .collect()
    }
}

/// Reads which resources would outlive the stack's deletion.
async fn read_retained(reader: &Reader, stack: &mut Stack) {
    let result = reader.retained(&stack.id).await;
    if let Ok(retained) = &result {
        for (logical_id, retention) in retained {
            if *retention == Retention::Conditional {
                stack.conditional.insert(logical_id.clone());
            }
        }
    }
    let logical_ids = result.map(|retained| retained.into_keys().collect());
    stack.retained = Some(Read::from(logical_ids));
}

/// Adds to the stack, with their importers, its exports of roles that block it or that share a node
/// role. Its resources must have been read.
async fn read_role_exports(
    reader: &Reader,
    stack: &mut Stack,
    exports: &Exports,
    node_roles: &BTreeSet<RoleName>,
) {
    for export in exports.of(stack) {
        let matters = export.blocks(stack) || export.shares_node_role(stack, node_roles);
        if matters && let Some(role) = export.role(stack, node_roles) {
            let importers = Read::from(reader.importers(&export.name).await);
            stack.exports.push(Export {
                name: export.name.clone(),
                role,
                importers: Some(importers),
            });
        }
    }
}
