//! All that is read of CloudFormation to judge a change set.
//!
//! It holds templates and the values of parameters, so it is never stored or printed.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::core::model::Read;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChangeSet {
    pub name: String,
    pub partition: String,
    pub account: String,
    pub region: String,
    pub root: StackUpdate,
    /// The outputs that each of the region's stacks has now, by the stack's id.
    #[serde(default)]
    pub outputs: BTreeMap<String, Vec<Output>>,
    /// The names of the stacks that import each of [`ChangeSet::exports_at_stake`].
    #[serde(default)]
    pub importers: BTreeMap<String, Read<Vec<String>>>,
}

/// What a change set does to one stack.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StackUpdate {
    pub name: String,
    pub id: String,
    /// It is empty for a stack that the set creates.
    pub old: Version,
    /// It is empty for a nested stack that the set removes.
    pub new: Version,
    /// Those of the resources that exist now, by logical id.
    pub physical_ids: BTreeMap<String, String>,
    /// By logical id.
    pub changes: BTreeMap<String, ListedChange>,
    /// The nested stacks that the set adds, updates or removes, by logical id. One is absent if the
    /// set has no nested set for it.
    pub nested: BTreeMap<String, Read<StackUpdate>>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Version {
    /// As [`template::parse`](crate::core::template::parse) gives it.
    pub template: Value,
    pub parameters: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Output {
    pub key: String,
    pub value: String,
    pub export_name: Option<String>,
}

/// What a change set says of one resource.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ListedChange {
    pub action: Action,
    pub resource_type: String,
    pub physical_id: Option<String>,
    pub replacement: Replacement,
    /// The changed properties that cannot be changed in place.
    pub forcing_properties: Vec<String>,
    /// Whether the old resource outlives its removal or replacement. `None` if the set does not say.
    pub is_retained: Option<bool>,
    /// The properties with their values, as far as the set has them.
    pub before: Value,
    pub after: Value,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub enum Action {
    Add,
    Modify,
    Remove,
    /// It adopts a resource that exists.
    Import,
    /// CloudFormation does not know, or says something that this release does not.
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
pub enum Replacement {
    #[default]
    False,
    Conditional,
    True,
}

impl StackUpdate {
    /// Makes it the update that deleting the stack amounts to.
    pub fn remove_everything(&mut self) {
        for logical_id in self.physical_ids.keys() {
            let resource_type = &self.old.template["Resources"][logical_id]["Type"];
            let change = ListedChange {
                action: Action::Remove,
                resource_type: resource_type.as_str().unwrap_or_default().to_owned(),
                ..ListedChange::default()
            };
            self.changes.insert(logical_id.clone(), change);
        }
    }
}
