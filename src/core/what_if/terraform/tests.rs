//! Plan in, edits out.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::Plan;
use super::resource_change::unknown_until_apply;
use crate::core::input::TextFile;
use crate::core::model::{
    ANY_PRINCIPAL, AccountId, AuthMode, ConfigMap, Failure, IpFamily, PolicyDocument, RoleName,
};
use crate::core::what_if::edits::{
    AccountEdit, AwsAuthEdit, ClusterEdit, ClusterSearch, ClusterTarget, ConfigMapData, EntryEdit,
    GrantsEdit, NewCluster, NewWorkers, RoleEdit, WorkersEdit, WorkersKind,
};

const ACCOUNT: AccountId = AccountId {
    partition: "aws",
    number: "111122223333",
};
const NODE_ARN: &str = "arn:aws:iam::111122223333:role/node";
const POLICY: &str = r#"{"Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}"#;

/// An item of `resource_changes`, whose type and module are taken from its address.
fn resource(address: &str, change: Value) -> Value {
    let parts: Vec<&str> = address.split('.').collect();
    let (module, type_and_name) = parts.split_at(parts.len() - 2);
    json!({
        "address": address,
        "module_address": module.join("."),
        "mode": "managed",
        "type": type_and_name[0],
        "change": change,
    })
}

fn created(address: &str, after: Value) -> Value {
    resource(address, json!({"actions": ["create"], "after": after}))
}

fn deleted(address: &str, before: Value) -> Value {
    resource(address, json!({"actions": ["delete"], "before": before}))
}

/// A resource that has the same values before and after.
fn with_actions(address: &str, actions: &[&str], values: Value) -> Value {
    resource(
        address,
        json!({"actions": actions, "before": values, "after": values}),
    )
}

fn file(document: Value) -> TextFile {
    TextFile {
        name: "plan.json".to_owned(),
        text: document.to_string(),
    }
}

fn plan(resources: &[Value]) -> Plan {
    Plan::read(&file(
        json!({"format_version": "1.2", "resource_changes": resources}),
    ))
    .unwrap()
}

fn edits(resources: &[Value]) -> Vec<AccountEdit> {
    plan(resources).edits(ACCOUNT, None)
}

fn in_cluster(name: Option<&str>, address: &str, edit: ClusterEdit) -> AccountEdit {
    let search = ClusterSearch {
        name: name.map(str::to_owned),
        region: None,
        wanted_by: address.to_owned(),
    };
    AccountEdit::InCluster(ClusterTarget::Search(search), vec![edit])
}

fn unknown(what: &str) -> Failure {
    unknown_until_apply(what.to_owned())
}

fn node() -> RoleName {
    RoleName::new("node")
}

fn aws_auth(data: Value) -> Value {
    json!({"metadata": [{"name": "aws-auth", "namespace": "kube-system"}], "data": data})
}

fn no_rows() -> ConfigMapData {
    BTreeMap::from([("mapRoles".to_owned(), "[]".to_owned())])
}

fn put_no_rows() -> ClusterEdit {
    ClusterEdit::AwsAuth(AwsAuthEdit::Put(ConfigMap {
        data: no_rows(),
        managers: Vec::new(),
    }))
}

#[test]
fn what_changes_nothing_for_nodes_makes_no_edit() {
    let mut data_source = deleted("aws_iam_role.read", json!({"name": "node"}));
    data_source["mode"] = json!("data");
    let resources = [
        data_source,
        deleted("aws_s3_bucket.logs", json!({"name": "node"})),
        deleted(
            "kubernetes_config_map.dns",
            json!({"metadata": [{"name": "coredns"}]}),
        ),
        with_actions("aws_iam_role.kept", &["no-op"], json!({"name": "node"})),
        with_actions(
            "aws_iam_role.forgotten",
            &["forget"],
            json!({"name": "node"}),
        ),
        with_actions(
            "aws_iam_role.tagged",
            &["update"],
            json!({"name": "node", "managed_policy_arns": []}),
        ),
    ];
    assert_eq!(edits(&resources), []);
}

#[test]
fn a_role_that_moves_to_another_address_is_deleted_before_it_is_created() {
    let role = json!({"name": "node", "path": "/team/", "assume_role_policy": POLICY});
    let resources = [
        created("aws_iam_role.new", role.clone()),
        deleted("aws_iam_role.old", role),
    ];
    let arn = "arn:aws:iam::111122223333:role/team/node".to_owned();
    let by = "aws_iam_role.new".to_owned();
    assert_eq!(
        edits(&resources),
        [
            AccountEdit::Role(node(), RoleEdit::Delete),
            AccountEdit::Role(node(), RoleEdit::Create { arn, by }),
            AccountEdit::Role(node(), RoleEdit::SetTrust(PolicyDocument::parse(POLICY))),
            AccountEdit::Role(node(), RoleEdit::SetBoundary(None)),
            AccountEdit::Role(node(), RoleEdit::LeaveProfiles),
        ]
    );
}

#[test]
fn a_replaced_role_leaves_an_unchanged_profile_empty() {
    let resources = [
        with_actions(
            "aws_iam_role.node",
            &["delete", "create"],
            json!({"name": "node"}),
        ),
        with_actions(
            "aws_iam_instance_profile.node",
            &["no-op"],
            json!({"name": "workers", "role": "node"}),
        ),
    ];
    let emptied = AccountEdit::Role(node(), RoleEdit::LeaveProfiles);
    assert_eq!(edits(&resources).last(), Some(&emptied));
}

#[test]
fn an_exclusive_list_comes_after_the_policies_that_it_may_remove() {
    let resources = [
        created(
            "aws_iam_role_policies_exclusive.node",
            json!({"role_name": "node", "policy_names": ["kept"]}),
        ),
        created(
            "aws_iam_role_policy.pull",
            json!({"role": "node", "name": "pull", "policy": POLICY}),
        ),
    ];
    let put = GrantsEdit::PutInline {
        name: "pull".to_owned(),
        document: PolicyDocument::parse(POLICY),
    };
    let keep = GrantsEdit::KeepOnlyInline {
        names: BTreeSet::from(["kept".to_owned()]),
    };
    assert_eq!(
        edits(&resources),
        [
            AccountEdit::Grants(node(), put),
            AccountEdit::Grants(node(), keep)
        ]
    );
}

#[test]
fn an_attachment_to_an_unknown_role_puts_its_old_role_in_doubt() {
    let change = json!({
        "actions": ["delete", "create"],
        "before": {"role": "node", "policy_arn": "pull"},
        "after_unknown": {"role": true},
    });
    let doubt = unknown("aws_iam_role_policy_attachment.pull.role");
    assert_eq!(
        edits(&[resource("aws_iam_role_policy_attachment.pull", change)]),
        [
            AccountEdit::Grants(
                node(),
                GrantsEdit::Detach {
                    arn: "pull".to_owned()
                }
            ),
            AccountEdit::Grants(node(), GrantsEdit::Unknown(doubt)),
        ]
    );
}

#[test]
fn a_cluster_comes_before_its_groups_and_aws_auth_comes_last() {
    let resources = [
        created(
            "kubernetes_config_map.auth",
            aws_auth(json!({"mapRoles": "[]", "password": "secret"})),
        ),
        created(
            "aws_eks_node_group.blue",
            json!({"node_group_name": "blue", "node_role_arn": NODE_ARN}),
        ),
        created("aws_eks_cluster.prod", json!({"name": "prod"})),
    ];
    let new = NewWorkers {
        role_arn: NODE_ARN.to_owned(),
        desired: None,
        windows: false,
    };
    let create_group =
        ClusterEdit::workers(WorkersKind::Nodegroup, "blue", WorkersEdit::Create(new));
    assert_eq!(
        plan(&resources).edits(ACCOUNT, Some("prod")),
        [
            AccountEdit::CreateCluster {
                region: None,
                name: "prod".to_owned(),
                settings: NewCluster {
                    mode: AuthMode::ConfigMap,
                    role_arn: None,
                    ip_family: IpFamily::Ipv4,
                    is_auto_mode: false,
                    is_on_outpost: false,
                }
            },
            in_cluster(Some("prod"), "aws_eks_node_group.blue", create_group),
            AccountEdit::RequireCluster {
                name: "prod".to_owned()
            },
            in_cluster(Some("prod"), "kubernetes_config_map.auth", put_no_rows()),
        ]
    );
}

#[test]
fn the_order_of_a_replacement_says_whether_a_group_has_a_successor() {
    let group =
        json!({"cluster_name": "prod", "node_group_name": "blue", "node_role_arn": NODE_ARN});
    for (actions, deletion) in [
        (["delete", "create"], WorkersEdit::Delete),
        (["create", "delete"], WorkersEdit::DeleteOnceReplaced),
    ] {
        let address = "aws_eks_node_group.blue";
        let edits = edits(&[with_actions(address, &actions, group.clone())]);
        let deletion = ClusterEdit::workers(WorkersKind::Nodegroup, "blue", deletion);
        assert_eq!(edits[0], in_cluster(Some("prod"), address, deletion));
    }
}

#[test]
fn an_entry_for_an_unknown_principal_may_be_for_any_node_unless_it_is_standard() {
    let address = "aws_eks_access_entry.new";
    for (kind, principal) in [("EC2_LINUX", ANY_PRINCIPAL), ("STANDARD", address)] {
        let entry = created(address, json!({"cluster_name": "prod", "type": kind}));
        let doubt = EntryEdit::UnknownPrincipal(unknown("aws_eks_access_entry.new.principal_arn"));
        assert_eq!(
            edits(&[entry]),
            [in_cluster(
                Some("prod"),
                address,
                ClusterEdit::entry(principal, doubt)
            )]
        );
    }
}

#[test]
fn a_value_is_unknown_if_the_block_around_it_is() {
    let change = json!({
        "actions": ["update"],
        "before": {"name": "prod"},
        "after_unknown": {"access_config": true},
    });
    let address = "aws_eks_cluster.prod";
    let doubt = ClusterEdit::Unknown(unknown("aws_eks_cluster.prod.access_config"));
    assert_eq!(
        edits(&[resource(address, change)]),
        [in_cluster(Some("prod"), address, doubt)]
    );
}

#[test]
fn aws_auth_is_deleted_and_then_written_and_then_patched() {
    let rows = aws_auth(json!({"mapRoles": "[]"}));
    let resources = [
        with_actions(
            "kubernetes_config_map_v1_data.keys",
            &["update"],
            rows.clone(),
        ),
        created("kubernetes_config_map_v1.new", rows.clone()),
        deleted("kubernetes_config_map.old", rows),
    ];
    let patch = AwsAuthEdit::Patch {
        remove: BTreeSet::from(["mapRoles".to_owned()]),
        set: no_rows(),
    };
    assert_eq!(
        edits(&resources),
        [
            in_cluster(
                None,
                "kubernetes_config_map.old",
                ClusterEdit::AwsAuth(AwsAuthEdit::Delete)
            ),
            in_cluster(None, "kubernetes_config_map_v1.new", put_no_rows()),
            in_cluster(
                None,
                "kubernetes_config_map_v1_data.keys",
                ClusterEdit::AwsAuth(patch)
            ),
        ]
    );
}

#[test]
fn among_several_clusters_aws_auth_goes_to_the_nearest_or_else_to_the_chosen() {
    for (address, cluster) in [
        ("module.dev.module.auth.kubernetes_config_map.auth", "dev"),
        ("kubernetes_config_map.auth", "chosen"),
    ] {
        let resources = [
            with_actions(
                "module.dev.aws_eks_cluster.this",
                &["no-op"],
                json!({"name": "dev"}),
            ),
            with_actions(
                "module.prod.aws_eks_cluster.this",
                &["no-op"],
                json!({"name": "prod"}),
            ),
            created(address, aws_auth(json!({"mapRoles": "[]"}))),
        ];
        let edits = plan(&resources).edits(ACCOUNT, Some("chosen"));
        assert_eq!(
            edits.last(),
            Some(&in_cluster(Some(cluster), address, put_no_rows()))
        );
    }
}

#[test]
fn a_plan_is_for_the_account_in_its_arns_or_for_any_if_it_has_none() {
    let other = AccountId {
        number: "444455556666",
        ..ACCOUNT
    };
    let with_arn = plan(&[deleted("aws_iam_role.node", json!({"arn": NODE_ARN}))]);
    assert!(with_arn.may_be_for(ACCOUNT));
    assert!(!with_arn.may_be_for(other));
    assert!(plan(&[]).may_be_for(other));
}

#[test]
fn only_written_resources_mention_roles_and_policies() {
    let plan = plan(&[
        created(
            "aws_eks_node_group.blue",
            json!({"cluster_name": "prod", "node_role_arn": NODE_ARN}),
        ),
        created(
            "aws_iam_role_policy_attachment.pull",
            json!({"policy_arn": "pull"}),
        ),
        created(
            "aws_eks_access_policy_association.view",
            json!({"policy_arn": "not of IAM"}),
        ),
        with_actions(
            "aws_iam_instance_profile.idle",
            &["no-op"],
            json!({"role": "idle"}),
        ),
    ]);
    assert_eq!(plan.mentions().roles, BTreeSet::from([node()]));
    assert_eq!(
        plan.mentions().policies,
        BTreeSet::from(["pull".to_owned()])
    );
}

#[test]
fn an_error_quotes_no_value_of_the_plan() {
    let broken = resource("aws_iam_role.node", json!({"actions": "secret"}));
    let document = json!({"format_version": "1.2", "resource_changes": [broken]});
    let message = Plan::read(&file(document)).unwrap_err().to_string();
    assert!(message.contains("not a Terraform plan"), "{message}");
    assert!(!message.contains("secret"), "{message}");
}

/// Why a plan is refused whose only change, which starts on line 3, is written so.
fn refusal_of(change: &str) -> String {
    let text = format!(
        r#"{{"format_version": "1.2", "resource_changes": [
            {{"address": "aws_iam_role.node", "mode": "managed", "type": "aws_iam_role",
             "change": {change}}}]}}"#
    );
    let input = TextFile::decode("plan.json", text.as_bytes()).unwrap();
    Plan::read(&input).unwrap_err().to_string()
}

#[test]
fn an_error_inside_a_change_has_the_line_of_the_file() {
    let error = refusal_of("{\"before\": {},\n\n\"actions\": \"secret\"}");
    assert!(error.contains("(line 5)"), "{error}");
    assert!(!error.contains("secret"), "{error}");
}

#[test]
fn a_change_that_does_not_say_what_it_does_is_refused() {
    for (change, problem) in [
        (r#"{"before": {"name": "node"}}"#, "has no `actions`"),
        (r#"{"actions": null}"#, "has no `actions`"),
        (r#"{"actions": []}"#, "has no `actions`"),
        (r#"{"actions": ["destroy"]}"#, "has an action that"),
        (r#"{"actions": ["delete"]}"#, "has no values in `before`"),
        (r#"{"actions": ["update"]}"#, "has no values in `after`"),
    ] {
        let error = refusal_of(change);
        let expected = format!("plan.json: line 3: the change to `aws_iam_role.node` {problem}");
        assert!(error.starts_with(&expected), "{error}");
    }
}

#[test]
fn only_a_mode_that_is_known_to_change_nothing_is_skipped() {
    let mut role = deleted("aws_iam_role.node", json!({"name": "node"}));
    for (mode, expected_edits) in [("data", 0), ("ephemeral", 0), ("Managed", 1)] {
        role["mode"] = json!(mode);
        assert_eq!(edits(&[role.clone()]).len(), expected_edits, "{mode}");
    }
}
