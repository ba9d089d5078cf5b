//! The exports of a region's stacks, while it is not yet known which of them name a role.
//!
//! An export's value can be anything, so it reaches the snapshot only if it names a role.

use std::collections::{BTreeMap, BTreeSet};

use aws_sdk_cloudformation::types;

use crate::core::model::{Arn, Blocker, ResourceKind, RoleName, Stack};

/// Every export of a region.
#[derive(Default)]
pub struct Exports {
    by_stack_id: BTreeMap<String, Vec<ListedExport>>,
}

impl Exports {
    /// Keeps those of the stack's outputs that are exported.
    pub fn add(&mut self, stack: &types::Stack) {
        if let Some(id) = stack.stack_id() {
            let exports = stack.outputs().iter().filter_map(ListedExport::new);
            self.by_stack_id.insert(id.to_owned(), exports.collect());
        }
    }

    pub fn of(&self, stack: &Stack) -> &[ListedExport] {
        self.by_stack_id.get(&stack.id).map_or(&[], Vec::as_slice)
    }

    /// Whether any stack has an export of this name.
    pub fn contains(&self, name: &str) -> bool {
        let mut all = self.by_stack_id.values().flatten();
        all.any(|export| export.name == name)
    }
}

/// An export with its value, whatever that is.
pub struct ListedExport {
    pub name: String,
    value: String,
}

impl ListedExport {
    fn new(output: &types::Output) -> Option<Self> {
        Some(Self {
            name: output.export_name.clone()?,
            value: output.output_value.clone()?,
        })
    }

    /// Whether this export of `stack` hands a node role out of a nested stack.
    pub fn shares_node_role(&self, stack: &Stack, node_roles: &BTreeSet<RoleName>) -> bool {
        stack.parent.is_some() && node_roles.contains(&self.as_role_name())
    }

    /// Whether `stack` failed to change because another stack imports this export.
    pub fn blocks(&self, stack: &Stack) -> bool {
        stack.blockers().contains(&Blocker::ExportInUse {
            export: self.name.clone(),
        })
    }

    /// The role that this export of `stack` names, if any. A value that is no role's ARN counts
    /// only if it is the name of a node role, or of a role among the stack's resources.
    pub fn role(&self, stack: &Stack, node_roles: &BTreeSet<RoleName>) -> Option<RoleName> {
        let name = self.as_role_name();
        let is_role_of_stack = stack.resources().iter().any(|resource| {
            resource.kind == ResourceKind::Role && resource.physical_id == self.value
        });
        if Arn::role(&self.value).is_some() || is_role_of_stack || node_roles.contains(&name) {
            Some(name)
        } else {
            None
        }
    }

    /// The name that the role would have, if the value is a role's ARN or name.
    fn as_role_name(&self) -> RoleName {
        match Arn::role(&self.value) {
            Some(arn) => RoleName::new(arn.name()),
            None => RoleName::new(&self.value),
        }
    }
}
