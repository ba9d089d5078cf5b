//! Edits to a cluster's access entries.

use jiff::Timestamp;

use crate::core::model::{AccessEntry, AccessPolicy, Arn, Cluster, Read, could_be_node_role};
use crate::core::what_if::edits::EntryEdit;

pub fn edit(cluster: &mut Cluster, principal: String, edit: EntryEdit, now: Timestamp) {
    // A principal that is not known yet stands under a name that is no ARN, and may be a node's.
    let entries = if Arn::parse(&principal).is_some() && !could_be_node_role(&principal) {
        cluster.other_entries.as_mut()
    } else {
        cluster.entries.found_mut()
    };
    let Some(entries) = entries else {
        return;
    };
    match edit {
        EntryEdit::Create(kind) => {
            entries.insert(principal, Read::Found(AccessEntry::of_kind(kind, now)));
        }
        EntryEdit::SetGroups(groups) => {
            if let Some(Read::Found(entry)) = entries.get_mut(&principal) {
                entry.groups = groups;
            }
        }
        EntryEdit::SetUsername(username) => {
            if let Some(Read::Found(entry)) = entries.get_mut(&principal) {
                entry.username = Some(username);
            }
        }
        EntryEdit::Associate {
            policy_arn,
            namespaces,
        } => {
            if let Some(Read::Found(entry)) = entries.get_mut(&principal)
                && let Some(policies) = entry.policies.found_mut()
            {
                policies.push(AccessPolicy {
                    arn: policy_arn,
                    namespaces,
                });
            }
        }
        EntryEdit::Disassociate { policy_arn } => {
            if let Some(Read::Found(entry)) = entries.get_mut(&principal)
                && let Some(policies) = entry.policies.found_mut()
            {
                policies.retain(|policy| policy.arn != policy_arn);
            }
        }
        EntryEdit::Delete => {
            entries.remove(&principal);
        }
        EntryEdit::UnknownType(failure) => {
            entries.insert(principal, Read::Unreadable(failure));
        }
        EntryEdit::UnknownPolicy(failure) => {
            if let Some(Read::Found(entry)) = entries.get_mut(&principal) {
                entry.policies = Read::Unreadable(failure);
            }
        }
        EntryEdit::UnknownPrincipal(failure) => {
            // An entry that is unknown already keeps the first reason that was given.
            if !matches!(entries.get(&principal), Some(Read::Unreadable(_))) {
                entries.insert(principal, Read::Unreadable(failure));
            }
        }
    }
}
