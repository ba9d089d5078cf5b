//! Says which resource of a change set causes a fault, and what to do in the template.

use super::kind::Kind;
use super::resource::{Fate, Resource};
use super::tree::Side;
use super::{eks, kubernetes};
use crate::core::model::RoleName;
use crate::core::text::code;
use crate::core::what_if::advice::{Advice, Topic};
use crate::core::what_if::objects::Object;

pub fn of(resource: &Resource) -> Option<Advice> {
    let label = code(&resource.label());
    let (topic, text) = match (resource.kind, resource.fate()) {
        (Kind::Role | Kind::Profile, fate @ (Fate::Removed | Fate::Replaced)) => {
            let (verb, policy) = match fate {
                Fate::Removed => ("removes", "DeletionPolicy"),
                _ => ("replaces", "UpdateReplacePolicy"),
            };
            let text = format!(
                "The change set {verb} {label}, which is still in use. Keep it with `{policy}: \
                 Retain` until all that uses it has moved. A group's running instances move only \
                 with a rolling `UpdatePolicy`."
            );
            (Topic::Deletion(resource.physical_id()?.to_owned()), text)
        }
        (Kind::Role, Fate::Added | Fate::Modified) => {
            let role = RoleName::new(resource.id(Side::New)?);
            (
                Topic::PoliciesOf(role),
                format!("Mend {label} in the template."),
            )
        }
        (Kind::Manifest, fate) if !resource.is_left_as_it_is() => {
            let side = if fate == Fate::Removed {
                Side::Old
            } else {
                Side::New
            };
            if !kubernetes::objects_in(resource, side)?
                .iter()
                .any(Object::is_aws_auth)
            {
                return None;
            }
            let text = match side {
                Side::Old => format!("Removing {label}, or renaming it, deletes all of aws-auth."),
                Side::New => format!(
                    "{label} overwrites all of aws-auth, so every row must be in the stack: in the \
                     CDK, through `awsAuth.addRoleMapping`."
                ),
            };
            (
                Topic::AwsAuthOf(eks::optional(resource, side, "ClusterName").ok()??),
                text,
            )
        }
        _ => return None,
    };
    Some(Advice { topic, text })
}
