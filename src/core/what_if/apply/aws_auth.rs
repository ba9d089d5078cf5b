//! Writes to a cluster's aws-auth: those that a change makes, and those that EKS makes by itself.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::core::aws_auth::{AwsAuth, FoldedArn, MAP_ROLES, Mapping, RowRef};
use crate::core::model::{Arn, Cluster, ConfigMap, Read};
use crate::core::what_if::edits::{AwsAuthEdit, ConfigMapData};

pub fn edit(cluster: &mut Cluster, edit: AwsAuthEdit) {
    let edited = match edit {
        AwsAuthEdit::Put(map) => Read::Found(map),
        AwsAuthEdit::Patch { remove, set } => patched(cluster.aws_auth.take(), &remove, set),
        AwsAuthEdit::Delete => Read::Absent,
        AwsAuthEdit::Unknown(failure) => Read::Unreadable(failure),
    };
    cluster.aws_auth = Some(edited);
}

fn patched(
    current: Option<Read<ConfigMap>>,
    remove: &BTreeSet<String>,
    set: ConfigMapData,
) -> Read<ConfigMap> {
    let mut map = match current {
        Some(Read::Found(map)) => map,
        // The rows of nodes are in `mapRoles`, so they stay unknown unless the patch sets that key.
        Some(Read::Unreadable(failure)) if !set.contains_key(MAP_ROLES) => {
            return Read::Unreadable(failure);
        }
        Some(Read::Absent) => return Read::Absent,
        _ => ConfigMap::default(),
    };
    map.data.retain(|key, _| !remove.contains(key));
    map.data.extend(set);
    Read::Found(map)
}

/// EKS creates the ConfigMap with a cluster's first managed group or Fargate profile.
pub fn create_if_absent(cluster: &mut Cluster) {
    if cluster.mode.reads_aws_auth() && cluster.aws_auth == Some(Read::Absent) {
        cluster.aws_auth = Some(Read::Found(ConfigMap::default()));
    }
}

/// Adds the first of the rows for each role that has none.
pub fn add_rows(cluster: &mut Cluster, rows: &[Mapping]) {
    let Some(Read::Found(map)) = &mut cluster.aws_auth else {
        return;
    };
    let aws_auth = AwsAuth::parse(map);
    let mut seen = BTreeSet::new();
    let mut new: Vec<&Mapping> = rows.iter().collect();
    new.retain(|row| aws_auth.winner(&row.arn).is_none() && seen.insert(FoldedArn::new(&row.arn)));
    if !new.is_empty()
        && let Some(text) = aws_auth.roles_with(&new)
    {
        map.data.insert(MAP_ROLES.to_owned(), text);
    }
}

/// Removes every row of the role from `mapRoles`, whether or not it is written with a path.
pub fn remove_rows(cluster: &mut Cluster, role_arn: &str) {
    let Some(Read::Found(map)) = &mut cluster.aws_auth else {
        return;
    };
    let aws_auth = AwsAuth::parse(map);
    let role = comparable_role(role_arn);
    let (doomed, kept): (Vec<RowRef>, Vec<RowRef>) = aws_auth
        .rows(MAP_ROLES)
        .partition(|found| comparable_role(&found.row.mapping.arn) == role);
    if doomed.is_empty() {
        return;
    }
    // An edit in place keeps the other rows as they were written, for the findings that quote them.
    let text = match aws_auth.replace_rows(&doomed, None) {
        Some(edit) => edit.result,
        None => live_rows_as_json(&kept),
    };
    map.data.insert(MAP_ROLES.to_owned(), text);
}

fn comparable_role(arn: &str) -> Option<FoldedArn> {
    Some(FoldedArn::new(&Arn::role(arn)?.without_path()))
}

fn live_rows_as_json(rows: &[RowRef]) -> String {
    let live: Value = rows
        .iter()
        .filter(|found| found.row.live)
        .map(|found| &found.row.mapping)
        .map(|row| json!({"rolearn": row.arn, "username": row.username, "groups": row.groups}))
        .collect();
    live.to_string()
}
