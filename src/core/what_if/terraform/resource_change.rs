//! What a plan does to one resource, and the resource's values before and after.

use serde_json::Value;

use super::resource_type::ResourceType;
use crate::core::model::{AccountId, Arn, Call, Failure, FailureKind};

/// The methods take an attribute as a JSON pointer, such as `/metadata/0/name`. They treat an
/// empty string as no value, because providers write one for an attribute that is not set.
#[derive(Debug, Clone)]
pub struct ResourceChange {
    /// Such as `module.eks.aws_iam_role.node[0]`.
    pub address: String,
    /// The address of its module, which is empty for the root module.
    pub module: String,
    /// Its type and name in the configuration, such as `aws_iam_role.node`.
    pub block: String,
    /// Its `count` index or `for_each` key, as JSON.
    pub key: Option<String>,
    pub kind: ResourceType,
    /// A replacement has both `Delete` and `Create`, in the order in which they happen.
    pub actions: Vec<Action>,
    pub before: Value,
    /// It lacks the values that are not known until apply.
    pub after: Value,
    /// It has the shape of `after`, with `true` in the place of each unknown value.
    pub after_unknown: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Create,
    Update,
    Delete,
    NoOp,
    /// `read` or `forget`, which change nothing in AWS.
    Other,
}

/// A value after the apply.
pub enum Planned<'a> {
    Known(&'a str),
    Unset,
    Unknown,
}

impl Action {
    /// `None` for an action whose effect is not known.
    pub fn parse(name: &str) -> Option<Self> {
        Some(match name {
            "create" => Self::Create,
            "update" => Self::Update,
            "delete" => Self::Delete,
            "no-op" => Self::NoOp,
            "read" | "forget" => Self::Other,
            _ => return None,
        })
    }
}

impl ResourceChange {
    pub fn does(&self, action: Action) -> bool {
        self.actions.contains(&action)
    }

    /// Whether it is created or updated.
    pub fn is_written(&self) -> bool {
        self.does(Action::Create) || self.does(Action::Update)
    }

    pub fn is_replaced(&self) -> bool {
        self.does(Action::Create) && self.does(Action::Delete)
    }

    pub fn creates_first(&self) -> bool {
        self.actions.first() == Some(&Action::Create)
    }

    /// Whether the apply gives the attribute a value that it did not have.
    pub fn changes(&self, pointer: &str) -> bool {
        let old = self.before.pointer(pointer).unwrap_or(&Value::Null);
        let new = self.after.pointer(pointer).unwrap_or(&Value::Null);
        self.does(Action::Create) || old != new
    }

    pub fn old_text(&self, pointer: &str) -> Option<&str> {
        text_at(&self.before, pointer)
    }

    pub fn old_arn(&self) -> Option<Arn<'_>> {
        Arn::parse(self.old_text("/arn")?)
    }

    /// The value after the apply, if it is set and known.
    pub fn new_text(&self, pointer: &str) -> Option<&str> {
        text_at(&self.after, pointer)
    }

    pub fn new_list(&self, pointer: &str) -> Option<&Vec<Value>> {
        self.after.pointer(pointer)?.as_array()
    }

    pub fn planned(&self, pointer: &str) -> Planned<'_> {
        match self.new_text(pointer) {
            Some(text) => Planned::Known(text),
            None if self.is_unknown(pointer) => Planned::Unknown,
            None => Planned::Unset,
        }
    }

    /// Its name or, until that is known, its address.
    pub fn name_or_address(&self, pointer: &str) -> &str {
        self.new_text(pointer).unwrap_or(&self.address)
    }

    /// Whether the attribute, or a block that holds it, is not known until apply.
    pub fn is_unknown(&self, pointer: &str) -> bool {
        if self.after_unknown.pointer(pointer) == Some(&Value::Bool(true)) {
            return true;
        }
        match pointer.rsplit_once('/') {
            Some((parent, _)) => self.is_unknown(parent),
            None => false,
        }
    }

    /// Gives an attribute that is not known until apply the value that it will have.
    pub fn settle(&mut self, pointer: &str, value: Value) {
        let Some((parent, last)) = pointer.rsplit_once('/') else {
            return;
        };
        match self.after.pointer_mut(parent) {
            Some(Value::Object(attributes)) => {
                attributes.insert(last.replace("~1", "/"), value);
            }
            Some(Value::Array(items)) => {
                match last.parse().ok().and_then(|at: usize| items.get_mut(at)) {
                    Some(item) => *item = value,
                    None => return,
                }
            }
            _ => return,
        }
        if let Some(mark) = self.after_unknown.pointer_mut(pointer) {
            *mark = Value::Bool(false);
        }
    }

    pub fn path(&self) -> &str {
        self.new_text("/path").unwrap_or("/")
    }

    /// The ARN that IAM gives the role, user, policy or instance profile, if its name is known.
    pub fn future_arn(&self, account: AccountId) -> Option<String> {
        let arn_type = match self.kind {
            ResourceType::Role => "role",
            ResourceType::User => "user",
            ResourceType::ManagedPolicy => "policy",
            ResourceType::InstanceProfile => "instance-profile",
            _ => return None,
        };
        let AccountId { partition, number } = account;
        let name = self.new_text("/name")?;
        Some(format!(
            "arn:{partition}:iam::{number}:{arn_type}{}{name}",
            self.path()
        ))
    }

    /// The region that its ARN or its `region` gives.
    pub fn region(&self) -> Option<String> {
        let region = match self.old_arn() {
            Some(arn) => Some(arn.region),
            None => self.new_text("/region").or(self.old_text("/region")),
        };
        region.map(str::to_owned)
    }

    /// Whether it is replaced by first creating one with the same values in these attributes.
    pub fn first_creates_its_twin(&self, pointers: &[&str]) -> bool {
        let is_same = |pointer: &&str| self.before.pointer(pointer) == self.after.pointer(pointer);
        self.is_replaced() && self.creates_first() && pointers.iter().all(is_same)
    }

    /// The failure that says that this attribute is not known until apply.
    pub fn unknown(&self, pointer: &str) -> Failure {
        let mut attribute = self.address.clone();
        for part in pointer.split('/').skip(1) {
            attribute += &match part.parse::<usize>() {
                Ok(index) => format!("[{index}]"),
                Err(_) => format!(".{}", part.replace("~1", "/")),
            };
        }
        unknown_until_apply(attribute)
    }
}

pub fn text_at<'a>(values: &'a Value, pointer: &str) -> Option<&'a str> {
    values
        .pointer(pointer)?
        .as_str()
        .filter(|text| !text.is_empty())
}

pub fn unknown_until_apply(what: String) -> Failure {
    Failure::new(
        Call::Other(what),
        FailureKind::UnknownUntilApply,
        "(known after apply)",
    )
}

/// The strings in a list. Any other value has none.
pub fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

/// Like [`strings`], for an edit to keep.
pub fn owned_strings(list: &Value) -> Vec<String> {
    strings(list).map(str::to_owned).collect()
}
