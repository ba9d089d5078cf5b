//! Fixes that change the aws-auth ConfigMap.

use crate::core::aws_auth::edit::{Change, Edit, Restoration};
use crate::core::aws_auth::{AwsAuth, Mapping, RowRef};
use crate::core::commands::{Command, Commands};
use crate::core::coverage::ClusterView;
use crate::core::finding::Fix;
use crate::core::text::{code, codes};

/// Parts of the names of tools that write aws-auth again each time that they run.
const DECLARATIVE_TOOLS: [&str; 9] = [
    "terraform",
    "hashicorp",
    "opentofu",
    "pulumi",
    "helm",
    "argocd",
    "kustomize",
    "crossplane",
    "cdk",
];

/// Adds a row to `mapRoles`.
pub fn add_row(cluster: &ClusterView, row: &Mapping) -> Fix {
    // An edit checks the text before it changes it, so one that assumes no rows does no harm.
    let unread = AwsAuth::default();
    let edit = cluster.aws_auth().unwrap_or(&unread).add_row(row);
    let summary = match edit {
        Some(_) => "Add the role's row to aws-auth.".to_owned(),
        None => format!(
            "Mend `mapRoles` so that it holds a row with rolearn {}, username {} and groups {}.",
            code(&row.arn),
            code(&row.username),
            codes(&row.groups)
        ),
    };
    change(cluster, &summary, edit.map(|edit| vec![edit]))
}

/// Replaces each of the rows with `new_row`, or removes them if that is `None`.
///
/// Rows of a manifest have no cluster, and get the advice without a command.
pub fn replace_rows(
    cluster: Option<&ClusterView>,
    advice: &str,
    rows: &[RowRef],
    new_row: Option<&Mapping>,
) -> Fix {
    let Some(cluster) = cluster else {
        return Fix::by_hand(advice);
    };
    change_rows(cluster, advice, &Change::for_each(rows, new_row))
}

/// Makes the changes, which are in the order of their rows, with one edit for each key.
pub fn change_rows(cluster: &ClusterView, advice: &str, changes: &[Change]) -> Fix {
    let edits = changes
        .chunk_by(|a, b| a.row.section.key == b.row.section.key)
        .map(|in_one_key| cluster.aws_auth()?.change_rows(in_one_key))
        .collect();
    change(cluster, advice, edits)
}

/// Opens aws-auth in an editor. For a manifest, it is only the advice.
pub fn open_editor(cluster: Option<&ClusterView>, advice: &str) -> Fix {
    match cluster {
        Some(cluster) => change(cluster, advice, None),
        None => Fix::by_hand(advice),
    }
}

/// Brings back the rows of an earlier version.
pub fn restore(cluster: &ClusterView, advice: &str, restoration: &Restoration) -> Fix {
    let write = Commands::new(cluster.account()).restore_aws_auth(cluster.id(), restoration);
    write_with(cluster, advice, vec![write])
}

/// Changes aws-auth by the edits if there are safe ones, and otherwise in an editor.
fn change(cluster: &ClusterView, advice: &str, edits: Option<Vec<Edit>>) -> Fix {
    let commands = Commands::new(cluster.account());
    let writes = match edits {
        Some(edits) => edits
            .iter()
            .map(|edit| commands.rewrite_aws_auth(cluster.id(), edit))
            .collect(),
        None => vec![commands.open_aws_auth_in_editor(cluster.id())],
    };
    write_with(cluster, advice, writes)
}

/// The writes, after what they need: a context for kubectl, and a ConfigMap to write to.
fn write_with(cluster: &ClusterView, advice: &str, writes: Vec<Command>) -> Fix {
    let commands = Commands::new(cluster.account());
    let mut steps = vec![commands.update_kubeconfig(cluster.id())];
    if cluster.lacks_aws_auth() {
        steps.push(commands.create_aws_auth(cluster.id()));
    }
    steps.extend(writes);
    let mut summary = advice.to_owned();
    if let Some(tool) = cluster.aws_auth().and_then(declarative_manager) {
        summary += &format!(
            " {} manages aws-auth, and its next apply will undo this: change it there too.",
            code(tool)
        );
    }
    Fix::new(summary, steps)
}

fn declarative_manager(aws_auth: &AwsAuth) -> Option<&String> {
    aws_auth.managers.iter().find(|manager| {
        let manager = manager.to_ascii_lowercase();
        DECLARATIVE_TOOLS.iter().any(|tool| manager.contains(tool))
    })
}
