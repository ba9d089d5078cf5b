//! One resource of a stack: what becomes of it, and its names before and after.

use serde_json::Value;

use super::input::{Action, ListedChange, Replacement};
use super::kind::Kind;
use super::tree::{Scope, Side};
use super::unknown::{is_known, is_secret, known_text};
use crate::core::model::{Call, Failure, FailureKind};

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Untouched,
    Added,
    Modified,
    Replaced,
    /// A role, a profile or a cluster that is to be replaced under its own name, which fails. What
    /// the change means to do to it is judged as a modification.
    Collides,
    Removed,
}

#[derive(Clone, Copy)]
pub struct Resource<'t> {
    pub scope: Scope<'t>,
    pub logical_id: &'t str,
    pub resource_type: &'t str,
    pub kind: Kind,
    /// `None` if the set leaves it alone.
    pub change: Option<&'t ListedChange>,
}

impl<'t> Resource<'t> {
    pub fn new(scope: Scope<'t>, logical_id: &'t str) -> Self {
        let change = scope.stack().changes.get(logical_id);
        let declared_type = scope.template()["Resources"][logical_id]["Type"].as_str();
        let listed_type = change.map(|change| change.resource_type.as_str());
        let resource_type = listed_type.or(declared_type).unwrap_or_default();
        Self {
            scope,
            logical_id,
            resource_type,
            kind: Kind::of(resource_type),
            change,
        }
    }

    pub fn label(&self) -> String {
        self.scope.label(self.logical_id)
    }

    pub fn region(&self) -> &'t str {
        &self.scope.tree.set.region
    }

    pub fn fate(&self) -> Fate {
        let fates = &self.scope.tree.fates;
        let key = (self.scope.position, self.logical_id.to_owned());
        if let Some(&fate) = fates.borrow().get(&key) {
            return fate;
        }
        let fate = match self.change {
            None => Fate::Untouched,
            Some(change) => match change.action {
                Action::Add => Fate::Added,
                Action::Remove => Fate::Removed,
                Action::Import | Action::Unknown => Fate::Untouched,
                Action::Modify if !self.is_replaced(change) => Fate::Modified,
                Action::Modify if self.keeps_its_custom_name() => Fate::Collides,
                Action::Modify => Fate::Replaced,
            },
        };
        fates.borrow_mut().insert(key, fate);
        fate
    }

    /// A set calls for a replacement whenever such a property is unknown to it, though the value
    /// may well stay the same.
    fn is_replaced(&self, change: &ListedChange) -> bool {
        if self.is_of_cdk() {
            return self
                .kind
                .name_property()
                .is_some_and(|name| self.differs(name))
                || (self.kind == Kind::FargateProfile && self.differs("Config"));
        }
        match (change.replacement, change.forcing_properties.as_slice()) {
            (Replacement::False, _) => false,
            (replacement, []) => replacement == Replacement::True,
            (_, properties) => properties.iter().any(|name| self.differs(name)),
        }
    }

    fn keeps_its_custom_name(&self) -> bool {
        let (Kind::Role | Kind::Profile | Kind::Cluster, Some(property)) =
            (self.kind, self.kind.name_property())
        else {
            return false;
        };
        let new = self.property(Side::New, property);
        known_text(&new)
            .zip(self.physical_id())
            .is_some_and(|(new, old)| new.eq_ignore_ascii_case(old))
    }

    /// Whether a new resource comes to be.
    pub fn is_created(&self) -> bool {
        matches!(self.fate(), Fate::Added | Fate::Replaced)
    }

    /// Whether the set lists it only because it could not tell that no property changes.
    pub fn is_left_as_it_is(&self) -> bool {
        self.fate() == Fate::Modified
            && self.attribute(Side::Old, "Properties") == self.attribute(Side::New, "Properties")
    }

    /// Whether the old resource stays when it is removed or replaced. `None` if that is not known.
    pub fn is_retained(&self) -> Option<bool> {
        if let Some(is_retained) = self.change.and_then(|change| change.is_retained) {
            return Some(is_retained);
        }
        let policy = match self.fate() {
            Fate::Removed => self.attribute(Side::Old, "DeletionPolicy"),
            _ => self.attribute(Side::New, "UpdateReplacePolicy"),
        };
        is_known(&policy).then(|| {
            policy
                .as_str()
                .is_some_and(|policy| policy.starts_with("Retain"))
        })
    }

    /// Something beside its `Properties`, such as its `UpdatePolicy`.
    pub fn attribute(&self, side: Side, name: &str) -> Value {
        let scope = self.scope.at(side);
        scope.evaluate(&scope.template()["Resources"][self.logical_id][name])
    }

    pub fn physical_id(&self) -> Option<&'t str> {
        let deployed = self.scope.stack().physical_ids.get(self.logical_id);
        let listed = self.change.and_then(|change| change.physical_id.as_ref());
        deployed.or(listed).map(String::as_str)
    }

    /// What `Ref` gives: the name of most types, and the ARN of a managed policy.
    pub fn id(&self, side: Side) -> Option<String> {
        if side == Side::Old || !self.is_created() {
            return self.physical_id().map(str::to_owned);
        }
        match self.kind {
            Kind::ManagedPolicy => self.arn_with(side, "policy", &self.new_name()?),
            _ => self.new_name(),
        }
    }

    /// The name that a new resource gets, or a stand-in for one that is generated. `None` if it is a
    /// secret, which may be the name of anything.
    pub fn new_name(&self) -> Option<String> {
        let custom = self.property(Side::New, self.kind.name_property()?);
        match known_text(&custom).filter(|name| !name.is_empty()) {
            Some(name) => Some(name.to_owned()),
            None if custom.as_str().is_some_and(is_secret) => None,
            None => Some(
                self.scope
                    .tree
                    .stand_ins
                    .borrow_mut()
                    .name_for(&self.label()),
            ),
        }
    }

    /// Of a role, a user or an instance profile.
    pub fn arn(&self, side: Side) -> Option<String> {
        let arn_type = match self.kind {
            Kind::Role => "role",
            Kind::User => "user",
            _ => "instance-profile",
        };
        let side = if self.fate() == Fate::Collides {
            Side::Old
        } else {
            side
        };
        self.arn_with(side, arn_type, &self.id(side)?)
    }

    fn arn_with(&self, side: Side, arn_type: &str, name: &str) -> Option<String> {
        let set = self.scope.tree.set;
        let path = self.path(side)?;
        Some(format!(
            "arn:{}:iam::{}:{arn_type}{path}{name}",
            set.partition, set.account
        ))
    }

    pub fn path(&self, side: Side) -> Option<String> {
        match self.property(side, "Path") {
            Value::Null => Some("/".to_owned()),
            path => known_text(&path).map(str::to_owned),
        }
    }

    /// The failure that says that a property cannot be worked out. It never holds a value.
    pub fn unknown(&self, property: &str) -> Failure {
        Failure::new(
            Call::Other(format!("{}.{property}", self.label())),
            FailureKind::Other,
            "it depends on a NoEcho parameter, a stored secret or a value that comes only with the \
             deployment",
        )
    }
}
