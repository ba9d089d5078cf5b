//! How `grant` puts a role in the readers' group, by the identity that the role has.
//!
//! `tests/cluster/` runs these commands against a real API server.

use serde_json::{Value, json};

use super::world;
use crate::core::coverage::{Coverage, Memory};
use crate::core::finding::Fix;
use crate::core::fix::failed_read;
use crate::core::fix::grant::{NodeRoleError, grant};
use crate::core::model::{AccountId, Call, ClusterId, Failure, FailureKind};

const AUDITOR: &str = "arn:aws:iam::123456789012:role/auditor";

fn grant_in(cluster: &Value) -> Result<Fix, NodeRoleError> {
    grant_to(&json!("lambda"), cluster)
}

fn grant_to(role: &Value, cluster: &Value) -> Result<Fix, NodeRoleError> {
    let snapshot =
        world::typed_snapshot(&json!({"roles": {"auditor": role}, "clusters": {"prod": cluster}}));
    let coverage = Coverage::new(&snapshot.accounts[0], Memory::NONE);
    grant(&coverage.clusters()[0], AUDITOR)
}

/// What follows the role and its binding in the grant, in a cluster with these settings.
fn joining_command(cluster: &Value) -> String {
    let script = grant_in(cluster).unwrap().commands.items().concat();
    let (_, last) = script.rsplit_once("apply -f - &&").unwrap();
    last.trim_end_matches(')').trim().to_owned()
}

#[test]
fn a_role_without_an_identity_gets_an_entry_if_the_mode_reads_them() {
    let command = joining_command(&json!({}));
    assert!(command.contains("aws eks create-access-entry"), "{command}");
    assert!(
        command.contains(r#"--kubernetes-groups '["eks-role-auditor"]'"#),
        "{command}"
    );
}

#[test]
fn a_role_without_an_identity_gets_a_row_in_config_map_mode() {
    let command = joining_command(&json!({"auth_mode": "CONFIG_MAP"}));
    assert!(
        command.contains(&format!("- rolearn: {AUDITOR}")),
        "{command}"
    );
}

#[test]
fn an_entry_keeps_its_other_groups() {
    let entry = json!({"type": "STANDARD", "groups": ["viewers"]});
    let command = joining_command(&json!({"access_entries": {"auditor": entry}}));
    assert!(
        command.starts_with("aws eks update-access-entry"),
        "{command}"
    );
    assert!(
        command.ends_with(r#"'["viewers","eks-role-auditor"]'"#),
        "{command}"
    );
}

/// An entry would win over the row, and take its groups away.
#[test]
fn a_row_is_extended_even_if_the_mode_reads_entries() {
    let rows = format!("- rolearn: {AUDITOR}\n  groups: [viewers]\n");
    let command = joining_command(&json!({"aws_auth": {"mapRoles": rows}}));
    assert!(command.ends_with(" replace -f -"), "{command}");
    assert!(
        command.contains(r#"- \"viewers\"\n  - \"eks-role-auditor\""#),
        "{command}"
    );
}

#[test]
fn an_entry_keeps_its_own_username_and_is_not_given_the_default_one() {
    let own = json!({"type": "STANDARD", "username": "ops:{{SessionName}}"});
    let command = joining_command(&json!({"access_entries": {"auditor": own}}));
    assert!(
        command.contains("--username 'ops:{{SessionName}}'"),
        "{command}"
    );

    let session = "arn:aws:sts::123456789012:assumed-role/auditor/{{SessionName}}";
    let default = json!({"type": "STANDARD", "username": session});
    let command = joining_command(&json!({"access_entries": {"auditor": default}}));
    assert!(!command.contains("--username"), "{command}");
}

#[test]
fn a_role_for_nodes_is_refused() {
    let with_an_entry = json!({"access_entries": {"auditor": "EC2_LINUX"}});
    assert!(grant_in(&with_an_entry).is_err());

    let unmapped = json!({"nodegroups": {"general": "auditor"}, "unmapped": ["auditor"]});
    assert!(grant_in(&unmapped).is_err());
}

/// Deploying the auditor afresh makes its role again, and leaves the old entry.
#[test]
fn a_stale_entry_is_made_again_with_what_it_had() {
    let role = json!({"trust": "lambda", "created": "2h ago"});
    let entry = json!({
        "type": "STANDARD",
        "username": "ops",
        "groups": ["viewers"],
        "policies": ["AmazonEKSViewPolicy"],
    });
    for kube in ["ok", "unauthorized"] {
        let cluster = json!({"kube": kube, "access_entries": {"auditor": entry}});
        let script = grant_to(&role, &cluster).unwrap().commands.items().concat();
        for expected in [
            "delete-access-entry",
            r#"--username ops --kubernetes-groups '["viewers","eks-role-auditor"]'"#,
            "AmazonEKSViewPolicy",
        ] {
            assert!(script.contains(expected), "{kube}: {script}");
        }
        assert!(!script.contains("update-access-entry"), "{kube}: {script}");

        let for_nodes = json!({"kube": kube, "access_entries": {"auditor": "EC2_LINUX"}});
        assert!(grant_to(&role, &for_nodes).is_err(), "{kube}");
    }
}

#[test]
fn a_refused_user_is_not_told_to_grant_its_own_arn() {
    let remedy_for = |caller: &str| {
        let account = AccountId {
            partition: "aws",
            number: "123456789012",
        };
        let cluster = ClusterId {
            region: "eu-west-1",
            name: "prod",
        };
        let refusal = Failure {
            caller: Some(caller.to_owned()),
            ..Failure::new(Call::GetAwsAuth, FailureKind::Denied, "forbidden")
        };
        failed_read::mend(account, Some(cluster), &refusal)
    };
    let for_role = remedy_for(AUDITOR);
    assert!(for_role.commands.items().concat().ends_with(AUDITOR));
    assert!(!for_role.summary.contains("--role-arn"));

    let for_user = remedy_for("arn:aws:iam::123456789012:user/ops");
    assert!(!for_user.commands.items().concat().contains("user/ops"));
    assert!(for_user.summary.contains("--role-arn"));
}
