//! What `Ref`, `Fn::GetAtt` and `Fn::ImportValue` give, before the change or after it.

use serde_json::Value;

use super::kind::Kind;
use super::resource::Resource;
use super::tree::{Scope, Side};
use super::unknown::{is_known, is_known_text, secret, unknown};
use crate::core::model::dns_suffix;

impl Scope<'_> {
    pub fn reference(self, name: &str) -> Value {
        let set = self.tree.set;
        match name {
            "AWS::AccountId" => set.account.as_str().into(),
            "AWS::NoValue" => Value::Null,
            "AWS::Partition" => set.partition.as_str().into(),
            "AWS::Region" => set.region.as_str().into(),
            "AWS::StackId" => self.stack().id.as_str().into(),
            "AWS::StackName" => self.stack().name.as_str().into(),
            "AWS::URLSuffix" => dns_suffix(&set.partition).into(),
            _ => match self.template()["Parameters"].get(name) {
                Some(declaration) => self.parameter(name, declaration),
                None => {
                    let resource = Resource::new(self, name);
                    resource
                        .id(self.side)
                        .map_or_else(|| self.opaque(&resource, "Ref"), Value::from)
                }
            },
        }
    }

    fn parameter(self, name: &str, declaration: &Value) -> Value {
        let declared_type = declaration["Type"].as_str().unwrap_or_default();
        let is_hidden = declaration["NoEcho"]
            .as_str()
            .is_some_and(|flag| flag.eq_ignore_ascii_case("true"));
        let given = self.version().parameters.get(name).map(String::as_str);
        let passed = self.passed_by_parent(name);
        // For a parameter from Systems Manager, the template and the parent give only its key.
        let is_stored_elsewhere = declared_type.starts_with("AWS::SSM::Parameter::Value");
        let text = match (&passed, given) {
            _ if is_hidden => return self.secret(name),
            // A nested set is made before the parent's own changes are known.
            (Some(Value::String(text)), _) if is_known_text(text) && !is_stored_elsewhere => text,
            (_, Some(text)) if is_known_text(text) => text,
            (Some(value), _) if !is_stored_elsewhere => return value.clone(),
            (None, None)
                if !is_stored_elsewhere && let Some(default) = declaration["Default"].as_str() =>
            {
                default
            }
            _ => return unknown(&[&self.stack().name, name]),
        };
        if declared_type.contains("List") {
            text.split(',').map(str::trim).collect()
        } else {
            text.into()
        }
    }

    /// The mark for a hidden value. It may differ between the two sides, so its marks do.
    pub fn secret(self, what: &str) -> Value {
        let side = if self.side == Side::Old { "old" } else { "new" };
        secret(&[&self.stack().name, what, side])
    }

    fn passed_by_parent(self, name: &str) -> Option<Value> {
        let (parent, logical_id) = self.parent()?;
        let passed =
            parent.template()["Resources"][logical_id]["Properties"]["Parameters"].get(name)?;
        Some(parent.evaluate(passed)).filter(|value| !value.is_null())
    }

    pub fn attribute(self, logical_id: &str, attribute: &str) -> Value {
        let resource = Resource::new(self, logical_id);
        let value = match (resource.kind, attribute) {
            (Kind::Role | Kind::User | Kind::Profile, "Arn") => {
                resource.arn(self.side).map(Value::from)
            }
            (Kind::ManagedPolicy, "PolicyArn") | (Kind::LaunchTemplate, "LaunchTemplateId") => {
                resource.id(self.side).map(Value::from)
            }
            (Kind::Stack, _) => attribute
                .strip_prefix("Outputs.")
                .and_then(|key| self.output_of(&resource, key)),
            _ => None,
        };
        value.unwrap_or_else(|| self.opaque(&resource, attribute))
    }

    /// The mark for an attribute that only the resource itself knows.
    fn opaque(self, resource: &Resource, attribute: &str) -> Value {
        let is_of_new_resource = self.side == Side::New && resource.is_created();
        unknown(&[
            &resource.label(),
            attribute,
            if is_of_new_resource { "new" } else { "old" },
        ])
    }

    fn output_of(self, nested: &Resource, key: &str) -> Option<Value> {
        let deployed = || {
            let outputs = self.tree.outputs_of(nested.physical_id()?);
            let output = outputs.iter().find(|output| output.key == key)?;
            Some(Value::from(output.value.as_str()))
        };
        let Some(child) = self.child(nested.logical_id) else {
            return deployed();
        };
        let value_at = |side| {
            let child = child.at(side);
            Some(child.evaluate(child.template()["Outputs"][key].get("Value")?))
        };
        let value = value_at(self.side)?;
        let is_as_deployed = self.side == Side::Old || value_at(Side::Old).as_ref() == Some(&value);
        if !is_known(&value) && is_as_deployed {
            deployed().or(Some(value))
        } else {
            Some(value)
        }
    }

    /// An export cannot change while it is imported, so a deployed one counts on both sides.
    pub fn import(self, name: &str) -> Option<Value> {
        if let Some(&value) = self.tree.exports.get(name) {
            return Some(value.into());
        }
        for stack in self.tree.scopes() {
            let outputs = stack.template()["Outputs"]
                .as_object()
                .into_iter()
                .flatten();
            for (_, output) in outputs {
                if stack.evaluate(&output["Export"]["Name"]) == name {
                    return Some(stack.evaluate(&output["Value"]));
                }
            }
        }
        None
    }
}
