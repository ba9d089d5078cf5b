//! The values of a resource's properties: from the change set where it has them, and otherwise from
//! the template.

use serde_json::Value;

use super::kind::Kind;
use super::resource::Resource;
use super::tree::Side;
use super::unknown::is_known;

impl Resource<'_> {
    /// The CDK's clusters and Fargate profiles have the properties of CloudFormation's own inside
    /// `Config`, with names that begin in lower case.
    pub fn is_of_cdk(&self) -> bool {
        self.resource_type.starts_with("Custom::")
            && matches!(self.kind, Kind::Cluster | Kind::FargateProfile)
    }

    /// A property, or a part of one such as `AccessConfig/AuthenticationMode`. Null if it is not set.
    pub fn property(&self, side: Side, path: &str) -> Value {
        let path = self.path_to(path);
        self.listed(side, &path)
            .unwrap_or_else(|| self.declared(side, &path))
    }

    /// Like [`Self::property`], but whatever the set says.
    pub fn in_template(&self, side: Side, path: &str) -> Value {
        self.declared(side, &self.path_to(path))
    }

    /// Whether the property is set to true, in any spelling. `None` if that is not known.
    pub fn is_on(&self, path: &str) -> Option<bool> {
        let flag = self.property(Side::New, path);
        is_known(&flag).then(|| {
            flag.as_str()
                .is_some_and(|flag| flag.eq_ignore_ascii_case("true"))
        })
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
}
