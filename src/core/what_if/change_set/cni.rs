//! Reads a change set's `vpc-cni` add-on and Pod Identity associations.

use super::eks::{in_cluster, optional};
use super::resource::{Fate, Resource};
use super::tree::Side;
use super::unknown::known_text;
use crate::core::model::{AWS_NODE, Failure, KUBE_SYSTEM, PodIdentityAssociation, VPC_CNI_ADDON};
use crate::core::what_if::edits::{AccountEdit, AssociationEdit, ClusterEdit, CniEdit};

const ADDON_ROLE: &str = "ServiceAccountRoleArn";
const ADDON_ASSOCIATIONS: &str = "PodIdentityAssociations";

pub fn write_addon(addon: &Resource) -> Result<Vec<AccountEdit>, Failure> {
    if addon.property(Side::New, "AddonName") != VPC_CNI_ADDON {
        return Ok(Vec::new());
    }
    let mut edits = Vec::new();
    if addon.is_created() || addon.differs(ADDON_ROLE) {
        match optional(addon, Side::New, ADDON_ROLE) {
            Ok(None) if !addon.is_created() => {
                edits.extend([
                    CniEdit::PutAddon { role_arn: None },
                    CniEdit::Annotate { role_arn: None },
                ]);
            }
            Ok(role_arn) => edits.push(CniEdit::PutAddon { role_arn }),
            Err(failure) => edits.extend([
                CniEdit::PutAddon { role_arn: None },
                CniEdit::UnknownAnnotation(failure),
            ]),
        }
    }
    if addon.differs(ADDON_ASSOCIATIONS) {
        // The add-on has only the one service account.
        let associations = addon.property(Side::New, ADDON_ASSOCIATIONS);
        let edit = match known_text(&associations[0]["RoleArn"]) {
            Some(arn) => AssociationEdit::Put(association(addon, arn.to_owned())),
            None if associations.as_array().is_none_or(Vec::is_empty)
                && !associations.is_string() =>
            {
                AssociationEdit::Delete
            }
            None => AssociationEdit::Unknown(addon.unknown(ADDON_ASSOCIATIONS)),
        };
        let service_account = AWS_NODE.to_owned();
        edits.push(CniEdit::Association {
            service_account,
            edit,
        });
    }
    in_cluster(
        addon,
        Side::New,
        edits.into_iter().map(ClusterEdit::Cni).collect(),
    )
}

pub fn write_association(resource: &Resource) -> Result<Vec<AccountEdit>, Failure> {
    let is_unchanged = resource.fate() == Fate::Modified
        && !["RoleArn", "TargetRoleArn", "DisableSessionTags"]
            .iter()
            .any(|name| resource.differs(name));
    if is_unchanged || resource.property(Side::New, "Namespace") != KUBE_SYSTEM {
        return Ok(Vec::new());
    }
    let new = |name| optional(resource, Side::New, name);
    let edit = match (new("RoleArn"), new("TargetRoleArn")) {
        (Ok(Some(role_arn)), Ok(target_role_arn)) => AssociationEdit::Put(PodIdentityAssociation {
            target_role_arn,
            disables_session_tags: resource.is_on("DisableSessionTags") == Some(true),
            ..association(resource, role_arn)
        }),
        _ => AssociationEdit::Unknown(resource.unknown("RoleArn")),
    };
    let service_account = new("ServiceAccount")?.unwrap_or_default();
    let edit = CniEdit::Association {
        service_account,
        edit,
    };
    in_cluster(resource, Side::New, vec![ClusterEdit::Cni(edit)])
}

/// Its id is not known yet, so the resource's label serves.
fn association(resource: &Resource, role_arn: String) -> PodIdentityAssociation {
    PodIdentityAssociation {
        id: resource.label(),
        role_arn,
        target_role_arn: None,
        disables_session_tags: false,
    }
}
