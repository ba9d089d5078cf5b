//! A migration's new access entries as resources of Terraform's AWS provider.

use std::collections::BTreeSet;

use crate::core::audit::{Migration, NewRowEntry, Predecessor};
use crate::core::fix::planned_entry::PlannedEntry;
use crate::core::model::{AccessPolicy, AuthMode, EntryType, bare_name};
use crate::core::text::visible;

const ENTRY: &str = "aws_eks_access_entry";

/// The entries that EKS makes by itself are left out, since creating them again would fail.
pub fn render(migration: &Migration) -> String {
    let mut blocks = vec![heading(migration)];
    let mut names = BTreeSet::new();
    for new in migration.new_entries() {
        if new.predecessor == Predecessor::SameFromEks {
            continue;
        }
        let name = unique_name(migration, &new.entry.principal, &mut names);
        blocks.push(entry(migration, &name, new));
        // A row comes to one policy at most, so the entry's name serves for that too.
        if let Some(policy) = new.entry.policies.first() {
            blocks.push(association(&name, policy));
        }
    }
    blocks.join("\n")
}

fn heading(migration: &Migration) -> String {
    let mut text = format!(
        "# Access entries for the aws-auth rows of cluster {} in {}, account {}.\n",
        visible(&migration.cluster.name),
        visible(&migration.cluster.region),
        visible(&migration.account)
    );
    if migration.mode == AuthMode::ConfigMap {
        text += "# Switch it to API_AND_CONFIG_MAP first. EKS then makes entries for managed\n\
                 # node groups and Fargate profiles, and one for the cluster's creator: if that\n\
                 # is below, import it.\n";
    }
    text
}

/// An identifier of Terraform's that no other resource here has.
fn unique_name(migration: &Migration, principal: &str, taken: &mut BTreeSet<String>) -> String {
    let words = format!("{}_{}", migration.cluster.name, bare_name(principal));
    let mut stem = words
        .to_ascii_lowercase()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if stem.starts_with(|c: char| c.is_ascii_digit()) {
        stem.insert(0, '_');
    }
    let mut name = stem.clone();
    let mut number = 1;
    while !taken.insert(name.clone()) {
        number += 1;
        name = format!("{stem}_{number}");
    }
    name
}

fn entry(migration: &Migration, name: &str, new: &NewRowEntry) -> String {
    let comment = match new.predecessor {
        Predecessor::Stale => "# First delete the role's stale access entry.\n",
        Predecessor::UnsuitableFromEks => {
            "# The switch gives the role an entry of another type, which stops some of its nodes:\n\
             # delete that and apply this at once.\n"
        }
        Predecessor::None | Predecessor::SameFromEks => "",
    };
    let attributes = aligned(&attributes_of(migration, &new.entry));
    format!("{comment}resource \"{ENTRY}\" \"{name}\" {{\n{attributes}}}\n")
}

fn attributes_of(migration: &Migration, entry: &PlannedEntry) -> Vec<(&'static str, String)> {
    let mut attributes = vec![
        ("cluster_name", string(&migration.cluster.name)),
        ("principal_arn", string(&entry.principal)),
    ];
    if entry.kind != EntryType::Standard {
        attributes.push(("type", string(entry.kind.as_ref())));
    }
    if let Some(username) = &entry.username {
        attributes.push(("user_name", string(username)));
    }
    if !entry.groups.is_empty() {
        let groups: Vec<String> = entry.groups.iter().map(|group| string(group)).collect();
        attributes.push(("kubernetes_groups", format!("[{}]", groups.join(", "))));
    }
    attributes
}

fn association(name: &str, policy: &AccessPolicy) -> String {
    let attributes = aligned(&[
        ("cluster_name", format!("{ENTRY}.{name}.cluster_name")),
        ("principal_arn", format!("{ENTRY}.{name}.principal_arn")),
        ("policy_arn", string(&policy.arn)),
    ]);
    format!(
        "resource \"aws_eks_access_policy_association\" \"{name}\" {{\n{attributes}\n  \
         access_scope {{\n    type = \"cluster\"\n  }}\n}}\n"
    )
}

/// As `terraform fmt` lays them out.
fn aligned(attributes: &[(&str, String)]) -> String {
    let lengths = attributes.iter().map(|(name, _)| name.len());
    let width = lengths.max().unwrap_or_default();
    attributes
        .iter()
        .map(|(name, value)| format!("  {name:width$} = {value}\n"))
        .collect()
}

/// A string that Terraform takes literally, in printable ASCII.
fn string(text: &str) -> String {
    let mut quoted = String::from('"');
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        // Doubling these would be the usual escape, but that goes wrong for a run of them.
        let starts_template = matches!(c, '$' | '%') && characters.peek() == Some(&'{');
        if c == '"' || c == '\\' {
            quoted.extend(['\\', c]);
        } else if starts_template || !(c == ' ' || c.is_ascii_graphic()) {
            quoted += &format!("\\U{:08x}", u32::from(c));
        } else {
            quoted.push(c);
        }
    }
    quoted + "\""
}
