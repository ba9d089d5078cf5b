//! A plan's `configuration`: for each attribute, variable and output, what it refers to.
//!
//! It has no expressions, no locals and no `dynamic` blocks.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::reference::steps_of;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Configuration {
    root_module: Module,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Module {
    #[serde(deserialize_with = "by_address")]
    pub resources: BTreeMap<String, Block>,
    pub module_calls: BTreeMap<String, ModuleCall>,
    pub outputs: BTreeMap<String, Output>,
}

/// A `resource` or `data` block.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Block {
    address: String,
    /// By attribute. A nested block is a list of such maps.
    pub expressions: Value,
    pub for_each_expression: Value,
    pub provisioners: Vec<Value>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ModuleCall {
    /// By variable.
    pub expressions: Value,
    pub for_each_expression: Value,
    pub module: Module,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Output {
    pub expression: Value,
}

fn by_address<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, Block>, D::Error> {
    let blocks = Vec::<Block>::deserialize(deserializer)?.into_iter();
    Ok(blocks.map(|block| (block.address.clone(), block)).collect())
}

impl Configuration {
    /// The module of an instance such as `module.pool["batch"]`.
    pub fn module(&self, instance: &str) -> Option<&Module> {
        let mut module = &self.root_module;
        // Every other step is the word `module`.
        for step in steps_of(instance).iter().skip(1).step_by(2) {
            module = &module.module_calls.get(step.name)?.module;
        }
        Some(module)
    }

    pub fn block(&self, module: &str, block: &str) -> Option<&Block> {
        self.module(module)?.resources.get(block)
    }
}

impl Block {
    /// The expression that gives the attribute at this JSON pointer, or a value around it.
    ///
    /// A plan may order nested blocks differently, so where there are several, all are returned.
    pub fn expression_at(&self, pointer: &str) -> Option<&Value> {
        let mut found = &self.expressions;
        for part in pointer.split('/').skip(1) {
            found = match found {
                Value::Array(blocks) if blocks.len() == 1 => blocks.first()?,
                Value::Array(_) => break,
                _ if is_expression(found) => break,
                _ => found.get(part)?,
            };
        }
        Some(found)
    }
}

fn is_expression(value: &Value) -> bool {
    value.get("references").is_some() || value.get("constant_value").is_some()
}

/// What an expression refers to, or all the expressions in a block.
pub fn references_in(value: &Value) -> Vec<&str> {
    match value {
        Value::Object(_) if is_expression(value) => {
            let listed = value["references"].as_array().into_iter().flatten();
            without_prefixes(listed.filter_map(Value::as_str).collect())
        }
        Value::Object(attributes) => attributes.values().flat_map(references_in).collect(),
        Value::Array(blocks) => blocks.iter().flat_map(references_in).collect(),
        _ => Vec::new(),
    }
}

/// After `a.b[0].c`, Terraform lists `a.b[0]` and `a.b` too.
fn without_prefixes(mut references: Vec<&str>) -> Vec<&str> {
    references.dedup_by(|later, earlier| {
        earlier
            .strip_prefix(*later)
            .is_some_and(|rest| rest.starts_with(['.', '[']))
    });
    references
}
