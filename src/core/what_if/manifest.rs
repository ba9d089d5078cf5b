//! Reads a file that `kubectl apply` would get as edits.

use super::edits::ClusterEdit;
use super::objects::Object;
use crate::core::aws_auth::manifest::Markup;
use crate::core::input::{InputError, TextFile};
use crate::core::lines::Lines;
use crate::core::model::ConfigMap;
use crate::core::text::code;

/// The node classes, node pools and aws-auth of a file.
#[derive(Debug)]
pub struct Objects(Vec<Object>);

impl Objects {
    pub fn read(file: &TextFile) -> Result<Self, InputError> {
        let objects = Object::all_in_text(&file.text).map_err(|error| {
            let line = Lines::new(&file.text).number(error.offset);
            let markup = Markup::first_in(&file.text);
            let hint = markup
                .map(|markup| format!("; {}", markup.advice()))
                .unwrap_or_default();
            file.error(format!("line {line}: {}{hint}", error.problem))
        })?;
        for object in &objects {
            if let Object::Class {
                id,
                role: None,
                profile: None,
            } = object
            {
                return Err(file.error(format!(
                    "{} {} has neither `spec.role` nor `spec.instanceProfile`; if this is a \
                     template or a patch, render it first",
                    id.kind.name(),
                    code(&id.name)
                )));
            }
        }
        if objects.iter().all(|object| object.application().is_none()) {
            return Err(file.error(
                "there is nothing to judge in it: no aws-auth, EC2NodeClass, NodeClass or NodePool",
            ));
        }
        Ok(Self(objects))
    }

    pub fn has_aws_auth(&self) -> bool {
        self.0.iter().any(Object::is_aws_auth)
    }

    /// Puts the file's aws-auth, as the stricter reader of `check` finds it, in the place of this
    /// one's, which has only the usual keys.
    pub fn set_aws_auth(&mut self, map: &ConfigMap) {
        self.0.retain(|object| !object.is_aws_auth());
        self.0.push(Object::AwsAuth(map.data.clone()));
    }

    pub(super) fn edits(&self) -> Vec<ClusterEdit> {
        self.0.iter().filter_map(Object::application).collect()
    }
}
