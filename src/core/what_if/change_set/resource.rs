//! One resource of a stack: what becomes of it, and its names and properties before and after.

use serde_json::Value;

use super::input::{Action, ListedChange, Replacement};
use super::tree::{Scope, Side};
use super::unknown::{is_known, is_secret, known_text};
use crate::core::model::{Call, Failure, FailureKind};

/// The types that are modelled, or that others refer to by name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    // Resources are written in this order, so that each comes before those that refer to it.
    User,
    Role,
    ManagedPolicy,
    InlinePolicy,
    Profile,
    Cluster,
    AccessEntry,
    Nodegroup,
    FargateProfile,
    Addon,
    PodIdentityAssociation,
    LaunchTemplate,
    LaunchConfiguration,
    Group,
    /// The CDK's resource that runs `kubectl apply`.
    Manifest,
    Stack,
    Other,
}

impl Kind {
    fn of(resource_type: &str) -> Self {
        match resource_type {
            "AWS::IAM::User" => Self::User,
            "AWS::IAM::Role" => Self::Role,
            "AWS::IAM::ManagedPolicy" => Self::ManagedPolicy,
            "AWS::IAM::Policy" | "AWS::IAM::RolePolicy" => Self::InlinePolicy,
            "AWS::IAM::InstanceProfile" => Self::Profile,
            "AWS::EKS::Cluster" | "Custom::AWSCDK-EKS-Cluster" => Self::Cluster,
            "AWS::EKS::AccessEntry" => Self::AccessEntry,
            "AWS::EKS::Nodegroup" => Self::Nodegroup,
            "AWS::EKS::FargateProfile" | "Custom::AWSCDK-EKS-FargateProfile" => {
                Self::FargateProfile
            }
            "AWS::EKS::Addon" => Self::Addon,
            "AWS::EKS::PodIdentityAssociation" => Self::PodIdentityAssociation,
            "AWS::EC2::LaunchTemplate" => Self::LaunchTemplate,
            "AWS::AutoScaling::LaunchConfiguration" => Self::LaunchConfiguration,
            "AWS::AutoScaling::AutoScalingGroup" => Self::Group,
            "Custom::AWSCDK-EKS-KubernetesResource" => Self::Manifest,
            "AWS::CloudFormation::Stack" => Self::Stack,
            _ => Self::Other,
        }
    }

    /// The property that gives it a custom name.
    fn name_property(self) -> Option<&'static str> {
        Some(match self {
            Self::User => "UserName",
            Self::Role => "RoleName",
            Self::ManagedPolicy => "ManagedPolicyName",
            Self::Profile => "InstanceProfileName",
            Self::Cluster => "Name",
            Self::Nodegroup => "NodegroupName",
            Self::FargateProfile => "FargateProfileName",
            Self::LaunchTemplate => "LaunchTemplateName",
            Self::LaunchConfiguration => "LaunchConfigurationName",
            Self::Group => "AutoScalingGroupName",
            _ => return None,
        })
    }
}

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

    /// The CDK's clusters and Fargate profiles have the properties of CloudFormation's own inside
    /// `Config`, with names that begin in lower case.
    fn is_of_cdk(&self) -> bool {
        self.resource_type.starts_with("Custom::")
            && matches!(self.kind, Kind::Cluster | Kind::FargateProfile)
    }

    /// A property, or a part of one such as `AccessConfig/AuthenticationMode`. Null if it is not set.
    pub fn property(&self, side: Side, path: &str) -> Value {
        let path = self.path_to(path);
        self.listed(side, &path)
            .unwrap_or_else(|| self.declared(side, &path))
    }

    /// Whether the change gives the property another value.
    pub fn differs(&self, path: &str) -> bool {
        // The set and the template may spell one value differently, so both come from one of them.
        let path = self.path_to(path);
        match (self.listed(Side::Old, &path), self.listed(Side::New, &path)) {
            (Some(old), Some(new)) => old != new,
            _ => self.declared(Side::Old, &path) != self.declared(Side::New, &path),
        }
    }

    fn path_to(&self, path: &str) -> Vec<String> {
        if !self.is_of_cdk() || path == "Config" {
            return path.split('/').map(str::to_owned).collect();
        }
        let in_lower_camel_case = path.split('/').map(|name| {
            let (first, rest) = name.split_at_checked(1).unwrap_or_default();
            first.to_ascii_lowercase() + rest
        });
        ["Config".to_owned()]
            .into_iter()
            .chain(in_lower_camel_case)
            .collect()
    }

    fn listed(&self, side: Side, path: &[String]) -> Option<Value> {
        let change = self.change?;
        let properties = if side == Side::Old {
            &change.before
        } else {
            &change.after
        };
        let value = path
            .iter()
            .try_fold(properties, |value, name| value.get(name))?;
        // CloudFormation cuts a long value, and then puts a signature of it at the end.
        let is_cut = value.to_string().contains("(Truncated-Signature):");
        (is_known(value) && !is_cut).then(|| value.clone())
    }

    fn declared(&self, side: Side, path: &[String]) -> Value {
        let scope = self.scope.at(side);
        let properties = &scope.template()["Resources"][self.logical_id]["Properties"];
        let Some((first, rest)) = path.split_first() else {
            return Value::Null;
        };
        // Going down before evaluating keeps one property from depending on its neighbours.
        let mut expression = &properties[first];
        let mut rest = rest;
        while let Some((next, further)) = rest.split_first()
            && let Some(inner) = expression.get(next)
        {
            expression = inner;
            rest = further;
        }
        let mut value = scope.evaluate(expression);
        for name in rest {
            if value.is_object() {
                value = value[name].take();
            } else if is_known(&value) {
                value = Value::Null;
            }
        }
        value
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
