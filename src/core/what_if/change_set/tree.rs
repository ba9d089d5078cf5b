//! A change set's stacks, and one of them as it is before or after the change.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use serde_json::Value;

use super::input::{ChangeSet, Output, StackUpdate, Version};
use super::resource::Fate;
use crate::core::what_if::stand_ins::StandIns;

/// The root stack comes first, and each nested stack after its parent.
pub struct Tree<'a> {
    pub set: &'a ChangeSet,
    stacks: Vec<Node<'a>>,
    /// The values of the region's exports, by name.
    pub exports: BTreeMap<&'a str, &'a str>,
    pub stand_ins: RefCell<StandIns>,
    /// By the stack's position and the logical id.
    pub fates: RefCell<BTreeMap<(usize, String), Fate>>,
    /// How deep the evaluation in progress is, and how many steps all evaluations have taken.
    pub depth: Cell<usize>,
    pub steps: Cell<usize>,
}

struct Node<'a> {
    update: &'a StackUpdate,
    /// The parent's position, and this stack's logical id there.
    parent: Option<(usize, &'a str)>,
    /// What comes before its logical ids in a report, such as `Network/`.
    prefix: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Old,
    New,
}

/// Where and when an expression is evaluated.
#[derive(Clone, Copy)]
pub struct Scope<'t> {
    pub tree: &'t Tree<'t>,
    pub position: usize,
    pub side: Side,
}

impl<'a> Tree<'a> {
    pub fn of(set: &'a ChangeSet) -> Self {
        let mut stacks = vec![Node {
            update: &set.root,
            parent: None,
            prefix: String::new(),
        }];
        let mut position = 0;
        while let Some(parent) = stacks.get(position) {
            let prefix = parent.prefix.clone();
            let update = parent.update;
            for (logical_id, nested) in &update.nested {
                stacks.extend(nested.found().map(|update| Node {
                    update,
                    parent: Some((position, logical_id)),
                    prefix: format!("{prefix}{logical_id}/"),
                }));
            }
            position += 1;
        }
        let outputs = set.outputs.values().flatten();
        Self {
            set,
            stacks,
            exports: outputs
                .filter_map(|output| Some((output.export_name.as_deref()?, output.value.as_str())))
                .collect(),
            stand_ins: RefCell::default(),
            fates: RefCell::default(),
            depth: Cell::new(0),
            steps: Cell::new(0),
        }
    }

    /// Each stack as it is after the change.
    pub fn scopes(&'a self) -> impl Iterator<Item = Scope<'a>> {
        (0..self.stacks.len()).map(|position| Scope {
            tree: self,
            position,
            side: Side::New,
        })
    }

    pub fn outputs_of(&self, stack_id: &str) -> &'a [Output] {
        self.set.outputs.get(stack_id).map_or(&[], Vec::as_slice)
    }
}

impl<'t> Scope<'t> {
    fn node(self) -> &'t Node<'t> {
        &self.tree.stacks[self.position]
    }

    pub fn stack(self) -> &'t StackUpdate {
        self.node().update
    }

    pub fn at(self, side: Side) -> Self {
        Self { side, ..self }
    }

    pub fn version(self) -> &'t Version {
        match self.side {
            Side::Old => &self.stack().old,
            Side::New => &self.stack().new,
        }
    }

    pub fn template(self) -> &'t Value {
        &self.version().template
    }

    /// The stack that holds this one, and this one's logical id there.
    pub fn parent(self) -> Option<(Self, &'t str)> {
        let (position, logical_id) = self.node().parent?;
        Some((Self { position, ..self }, logical_id))
    }

    /// The nested stack of this logical id, if the set has an update for it.
    pub fn child(self, logical_id: &str) -> Option<Self> {
        let is_child = |node: &Node| node.parent == Some((self.position, logical_id));
        let position = self.tree.stacks.iter().position(is_child)?;
        Some(Self { position, ..self })
    }

    /// What a report calls one of this stack's resources.
    pub fn label(self, logical_id: &str) -> String {
        format!("{}{logical_id}", self.node().prefix)
    }
}
