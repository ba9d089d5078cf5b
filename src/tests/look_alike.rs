//! The `looks_like` of a healthy case: the rules that it comes close to breaking.
//!
//! A healthy world shows that a rule stays quiet only if the rule had a reason to look at it. So
//! the case gives the small edit that would make the rule fire, and the test tries that edit.
//!
//! ```yaml
//! looks_like:
//!   - rule: blank-role-arn
//!     set: {clusters/prod/auth_mode: CONFIG_MAP}
//!   - rule: malformed-role-name
//!     replace: {nullable-store: null-store}
//! ```

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LookAlike {
    pub rule: String,
    /// New values, by their paths in the world.
    #[serde(default)]
    set: BTreeMap<String, Value>,
    /// New text, by the text that it replaces wherever that stands in the world.
    #[serde(default)]
    replace: BTreeMap<String, String>,
}

impl LookAlike {
    /// The world after the edit.
    pub fn edit(&self, world: &Value) -> Result<Value, String> {
        let mut world = world.clone();
        for (old, new) in &self.replace {
            world = replace(&world, old, new)?;
        }
        for (path, value) in &self.set {
            set(&mut world, path, value)?;
        }
        Ok(world)
    }
}

fn replace(world: &Value, old: &str, new: &str) -> Result<Value, String> {
    let text = world.to_string();
    if !text.contains(&escape(old)) {
        return Err(format!("the world has no `{old}` to replace"));
    }
    let text = text.replace(&escape(old), &escape(new));
    serde_json::from_str(&text).map_err(|error| error.to_string())
}

/// The text as it stands between the quotes of a JSON string.
fn escape(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

fn set(world: &mut Value, path: &str, value: &Value) -> Result<(), String> {
    let mut place = world;
    for key in path.split('/') {
        if !place.is_object() && !place.is_null() {
            return Err(format!(
                "`{path}` leads through {place}, which is not a map"
            ));
        }
        place = &mut place[key];
    }
    *place = value.clone();
    Ok(())
}
