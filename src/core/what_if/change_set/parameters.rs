//! Finds the parameters whose values have gone into something that a finding may quote.

use super::tree::Tree;
use crate::core::what_if::edits::{
    AccountEdit, AwsAuthEdit, ClusterEdit, EntryEdit, GrantsEdit, LaunchEdit, LaunchProfile,
    PolicyEdit, RoleEdit,
};
use crate::core::what_if::secrets::Secrets;

pub fn that_could_be_printed<'t>(tree: &'t Tree<'t>, edits: &[AccountEdit]) -> Secrets {
    let quotable: Vec<String> = edits.iter().flat_map(quotable_in).collect();
    let mut secrets = Secrets::default();
    for scope in tree.scopes() {
        let declared = scope.template()["Parameters"]
            .as_object()
            .into_iter()
            .flatten();
        for (name, _) in declared {
            let value = scope.reference(name);
            let items = value.as_array().into_iter().flatten().chain([&value]);
            for text in items.filter_map(|item| item.as_str()) {
                if quotable.iter().any(|quoted| quoted.contains(text)) {
                    secrets.add(text, name);
                }
            }
        }
    }
    secrets
}

/// The texts of an edit, other than the names of clusters, roles and groups.
fn quotable_in(edit: &AccountEdit) -> Vec<String> {
    match edit {
        AccountEdit::Role(_, RoleEdit::SetTrust(document))
        | AccountEdit::Policy {
            edit: PolicyEdit::Put(document),
            ..
        } => document.to_json().into_iter().collect(),
        AccountEdit::Grants(_, GrantsEdit::PutInline { name, document }) => document
            .to_json()
            .into_iter()
            .chain([name.clone()])
            .collect(),
        AccountEdit::Policy { arn, .. } | AccountEdit::Grants(_, GrantsEdit::Attach { arn }) => {
            vec![arn.clone()]
        }
        AccountEdit::Profile(name, _) => vec![name.to_string()],
        AccountEdit::Launch {
            edit: LaunchEdit::Repoint { profile, .. },
            ..
        } => name_in(profile).into_iter().collect(),
        AccountEdit::PutScalingGroup(group) => group.launches.iter().filter_map(name_in).collect(),
        AccountEdit::InCluster(_, edits) => edits.iter().flat_map(quotable_in_cluster).collect(),
        _ => Vec::new(),
    }
}

fn name_in(profile: &LaunchProfile) -> Option<String> {
    Some(profile.found()?.as_ref()?.to_string())
}

fn quotable_in_cluster(edit: &ClusterEdit) -> Vec<String> {
    match edit {
        ClusterEdit::AwsAuth(AwsAuthEdit::Put(map)) => map.data.values().cloned().collect(),
        ClusterEdit::Entry { edit, .. } => match edit {
            EntryEdit::SetUsername(username) => vec![username.clone()],
            EntryEdit::SetGroups(texts)
            | EntryEdit::Associate {
                namespaces: texts, ..
            } => texts.clone(),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}
