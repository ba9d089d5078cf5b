//! Evaluates a template's expressions and conditions. What cannot be worked out becomes a mark.

use serde_json::{Map, Value};

use super::tree::Scope;
use super::unknown::{is_known, known_text, unknown};

// CloudFormation has accepted the template, so only cycles and runaway growth come near these.
const MOST_DEPTH: usize = 100;
const MOST_STEPS: usize = 2_000_000;
const LONGEST_TEXT: usize = 1 << 20;

/// The functions that a YAML tag can stand for, without `Fn::`.
const TAGS: [&str; 14] = [
    "Base64",
    "Cidr",
    "FindInMap",
    "GetAZs",
    "GetAtt",
    "GetStackOutput",
    "If",
    "ImportValue",
    "Join",
    "Ref",
    "Select",
    "Split",
    "Sub",
    "Transform",
];

/// The name and the argument of a function, if the map is a call of one.
fn as_call(entries: &Map<String, Value>) -> Option<(&str, &Value)> {
    let (key, argument) = entries.iter().next().filter(|_| entries.len() == 1)?;
    match key.strip_prefix("Fn::") {
        Some(name) => Some((name, argument)),
        None => TAGS.contains(&key.as_str()).then_some((key, argument)),
    }
}

impl Scope<'_> {
    /// `AWS::NoValue` is null, and is left out of lists and maps.
    pub fn evaluate(self, expression: &Value) -> Value {
        let value = self.within_limits(|| match expression {
            Value::Array(items) => {
                let values = items.iter().map(|item| self.evaluate(item));
                Some(values.filter(|value| !value.is_null()).collect())
            }
            Value::Object(entries) => match as_call(entries) {
                Some((name, argument)) => self.call(name, argument),
                None => {
                    let values = entries
                        .iter()
                        .map(|(key, value)| (key.clone(), self.evaluate(value)));
                    Some(Value::Object(
                        values.filter(|(_, value)| !value.is_null()).collect(),
                    ))
                }
            },
            _ => Some(expression.clone()),
        });
        let is_too_long =
            |value: &Value| value.as_str().is_some_and(|text| text.len() > LONGEST_TEXT);
        match value {
            Some(value) if !is_too_long(&value) => value,
            _ => unknown(&[&self.stack().name, &expression.to_string()]),
        }
    }

    fn within_limits<T>(self, evaluate: impl FnOnce() -> Option<T>) -> Option<T> {
        let tree = self.tree;
        let depth = tree.depth.get();
        if depth > MOST_DEPTH || tree.steps.replace(tree.steps.get() + 1) > MOST_STEPS {
            return None;
        }
        tree.depth.set(depth + 1);
        let result = evaluate();
        tree.depth.set(depth);
        result
    }

    fn call(self, name: &str, argument: &Value) -> Option<Value> {
        match name {
            "If" => {
                let Some(holds) = self.condition(argument[0].as_str()?) else {
                    return Some(self.secret(&argument.to_string()));
                };
                Some(self.evaluate(&argument[if holds { 1 } else { 2 }]))
            }
            "Sub" => self.substitute(argument),
            _ => {
                let argument = self.evaluate(argument);
                // The mark then differs if the argument does.
                let mark = || unknown(&[name, &argument.to_string()]);
                Some(self.call_with_values(name, &argument).unwrap_or_else(mark))
            }
        }
    }

    fn call_with_values(self, name: &str, argument: &Value) -> Option<Value> {
        match name {
            "Ref" => Some(self.reference(known_text(argument)?)),
            "GetAtt" => {
                let path = match argument {
                    Value::Array(_) => join(".", argument)?,
                    _ => argument.as_str()?.to_owned(),
                };
                let (logical_id, attribute) = path.split_once('.')?;
                Some(self.attribute(logical_id, attribute))
            }
            "ImportValue" => self.import(known_text(argument)?),
            "Join" => Some(join(argument[0].as_str()?, &argument[1])?.into()),
            "Split" => Some(
                known_text(&argument[1])?
                    .split(argument[0].as_str()?)
                    .collect(),
            ),
            "Select" => {
                let index: usize = argument[0].as_str()?.parse().ok()?;
                argument[1].get(index).cloned()
            }
            "FindInMap" => {
                let map = &self.template()["Mappings"][known_text(&argument[0])?];
                let found = map[known_text(&argument[1])?].get(known_text(&argument[2])?);
                found.or(argument[3].get("DefaultValue")).cloned()
            }
            "ToJsonString" => Some(argument.to_string().into()),
            _ => None,
        }
    }

    fn substitute(self, argument: &Value) -> Option<Value> {
        let mut rest = argument.as_str().or(argument[0].as_str())?;
        let mut result = String::new();
        while let Some((before, from_name)) = rest.split_once("${")
            && let Some((name, after)) = from_name.split_once('}')
            && result.len() <= LONGEST_TEXT
        {
            let value = if let Some(literal) = name.strip_prefix('!') {
                format!("${{{literal}}}").into()
            } else if let Some(given) = argument[1].get(name) {
                self.evaluate(given)
            } else if let Some((logical_id, attribute)) = name.split_once('.') {
                self.attribute(logical_id, attribute)
            } else {
                self.reference(name)
            };
            result += before;
            result += value.as_str()?;
            rest = after;
        }
        Some((result + rest).into())
    }

    /// Whether the template's condition of this name holds. `None` if that is not known.
    pub fn condition(self, name: &str) -> Option<bool> {
        self.test(&self.template()["Conditions"][name])
    }

    fn test(self, expression: &Value) -> Option<bool> {
        self.within_limits(|| {
            let Some((key, argument)) = expression
                .as_object()
                .and_then(|entries| entries.iter().next())
            else {
                return expression.as_str()?.parse().ok();
            };
            let operands = || {
                argument
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(|operand| self.test(operand))
            };
            match key.strip_prefix("Fn::").unwrap_or(key) {
                "Condition" => self.condition(argument.as_str()?),
                "Not" => Some(!self.test(&argument[0])?),
                "And" => decided_by(false, operands().collect()),
                "Or" => decided_by(true, operands().collect()),
                "Equals" => {
                    let left = self.evaluate(&argument[0]);
                    let right = self.evaluate(&argument[1]);
                    (is_known(&left) && is_known(&right)).then_some(left == right)
                }
                _ => None,
            }
        })
    }
}

/// One operand with the deciding value settles an `And` or an `Or`, even if others are unknown.
fn decided_by(deciding: bool, operands: Vec<Option<bool>>) -> Option<bool> {
    if operands.contains(&Some(deciding)) {
        Some(deciding)
    } else if operands.contains(&None) {
        None
    } else {
        Some(!deciding)
    }
}

fn join(separator: &str, list: &Value) -> Option<String> {
    let parts: Option<Vec<&str>> = list.as_array()?.iter().map(Value::as_str).collect();
    let parts = parts?;
    let length: usize = parts.iter().map(|part| part.len() + separator.len()).sum();
    (length <= LONGEST_TEXT).then(|| parts.join(separator))
}
