//! Edits in, account out. The cases in `tests/cases/what-if/` go on from there to findings.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::{Refusal, apply, cluster_mut};
use crate::core::aws_auth::{AwsAuth, MAP_ROLES, MAP_USERS};
use crate::core::model::{
    ANY_PRINCIPAL, Account, AuthMode, Call, Cluster, ClusterId, ConfigMap, EntryType, Failure,
    FailureKind, Instance, IpFamily, Owner, PolicyDocument, ProfileName, Read, Region, RoleName,
    ScalingGroup, Scope,
};
use crate::core::what_if::edits::{
    AccountEdit, AwsAuthEdit, ClusterEdit, ClusterSearch, ClusterTarget, EntryEdit, GrantsEdit,
    NewCluster, NewWorkers, PolicyEdit, ProfileEdit, RoleEdit, WorkersEdit, WorkersKind,
};

const NOW: Timestamp = Timestamp::UNIX_EPOCH;
const EAST: &str = "us-east-1";
const WEST: &str = "us-west-2";
const PROD: ClusterId = ClusterId {
    region: EAST,
    name: "prod",
};
const NODE_ARN: &str = "arn:aws:iam::111122223333:role/node";
const PODS_ARN: &str = "arn:aws:iam::111122223333:role/pods";

fn empty_region(name: &str) -> Region {
    Region {
        name: name.to_owned(),
        clusters: Read::Found(BTreeMap::new()),
        groups: Read::Found(Vec::new()),
        instances: Read::Found(Vec::new()),
        stacks: Read::Found(Vec::new()),
    }
}

/// An account with two regions, and nothing in it but the cluster [`PROD`].
fn account_in_mode(mode: AuthMode) -> Account {
    let mut account = Account {
        id: "111122223333".to_owned(),
        partition: "aws".to_owned(),
        scope: Scope::whole_regions([EAST.to_owned(), WEST.to_owned()]),
        regions: vec![empty_region(EAST), empty_region(WEST)],
        ..Account::default()
    };
    apply(&mut account, vec![create_cluster(EAST, "prod", mode)], NOW).unwrap();
    account
}

fn create_cluster(region: &str, name: &str, mode: AuthMode) -> AccountEdit {
    AccountEdit::CreateCluster {
        region: Some(region.to_owned()),
        name: name.to_owned(),
        settings: NewCluster {
            mode,
            role_arn: None,
            ip_family: IpFamily::Ipv4,
            is_auto_mode: false,
            is_on_outpost: false,
        },
    }
}

fn prod(account: &mut Account) -> &mut Cluster {
    cluster_mut(account, PROD).unwrap()
}

fn edit_prod(account: &mut Account, edit: ClusterEdit) {
    let edit = AccountEdit::in_cluster(PROD.region, PROD.name, edit);
    apply(account, vec![edit], NOW).unwrap();
}

fn nodegroup(name: &str, edit: WorkersEdit) -> ClusterEdit {
    ClusterEdit::workers(WorkersKind::Nodegroup, name, edit)
}

fn create_under(role_arn: &str) -> WorkersEdit {
    WorkersEdit::Create(NewWorkers {
        role_arn: role_arn.to_owned(),
        desired: Some(1),
        windows: false,
    })
}

fn delete_cluster(region: Option<&str>, name: Option<&str>) -> AccountEdit {
    let search = ClusterSearch {
        name: name.map(str::to_owned),
        region: region.map(str::to_owned),
        wanted_by: "the deletion".to_owned(),
    };
    AccountEdit::InCluster(ClusterTarget::Search(search), vec![ClusterEdit::Delete])
}

fn unknown(what: &str) -> Failure {
    Failure::new(
        Call::Other(what.to_owned()),
        FailureKind::Other,
        "it is not known",
    )
}

fn config_map(pairs: &[(&str, &str)]) -> ConfigMap {
    let mut map = ConfigMap::default();
    for (key, value) in pairs {
        map.data.insert(key.to_string(), value.to_string());
    }
    map
}

fn arns_in_rows(account: &mut Account) -> Vec<String> {
    let Some(Read::Found(map)) = &prod(account).aws_auth else {
        return Vec::new();
    };
    let aws_auth = AwsAuth::parse(map);
    aws_auth
        .live_rows()
        .map(|found| found.row.mapping.arn.clone())
        .collect()
}

fn entry_types(account: &mut Account) -> Vec<(&str, EntryType)> {
    let entries = prod(account).entries.found_items();
    entries
        .map(|(principal, entry)| (principal.as_str(), entry.kind.clone()))
        .collect()
}

#[test]
fn a_role_has_one_row_from_its_first_managed_group_to_its_last() {
    let mut account = account_in_mode(AuthMode::ConfigMap);
    edit_prod(&mut account, nodegroup("blue", create_under(NODE_ARN)));
    edit_prod(&mut account, nodegroup("green", create_under(NODE_ARN)));
    assert_eq!(arns_in_rows(&mut account), [NODE_ARN]);

    edit_prod(&mut account, nodegroup("blue", WorkersEdit::Delete));
    assert_eq!(arns_in_rows(&mut account), [NODE_ARN]);

    edit_prod(&mut account, nodegroup("green", WorkersEdit::Delete));
    assert!(arns_in_rows(&mut account).is_empty());
}

#[test]
fn a_row_stays_when_its_group_is_replaced_first() {
    let mut account = account_in_mode(AuthMode::ConfigMap);
    edit_prod(&mut account, nodegroup("blue", create_under(NODE_ARN)));
    edit_prod(
        &mut account,
        nodegroup("blue", WorkersEdit::DeleteOnceReplaced),
    );
    assert_eq!(prod(&mut account).nodegroups.found_items().count(), 0);
    assert_eq!(arns_in_rows(&mut account), [NODE_ARN]);
}

#[test]
fn a_row_stays_when_an_unknown_group_may_share_the_role() {
    let mut account = account_in_mode(AuthMode::ConfigMap);
    edit_prod(&mut account, nodegroup("blue", create_under(NODE_ARN)));
    edit_prod(
        &mut account,
        nodegroup("green", WorkersEdit::Unknown(unknown("role"))),
    );
    edit_prod(&mut account, nodegroup("blue", WorkersEdit::Delete));
    assert_eq!(arns_in_rows(&mut account), [NODE_ARN]);
}

#[test]
fn a_new_group_gets_an_entry_and_no_row_and_the_entry_outlives_it() {
    let mut account = account_in_mode(AuthMode::ApiAndConfigMap);
    edit_prod(&mut account, nodegroup("blue", create_under(NODE_ARN)));
    assert!(arns_in_rows(&mut account).is_empty());

    edit_prod(&mut account, nodegroup("blue", WorkersEdit::Delete));
    assert_eq!(entry_types(&mut account), [(NODE_ARN, EntryType::Ec2Linux)]);
}

#[test]
fn a_new_group_does_not_mend_an_entry_of_the_wrong_type() {
    let mut account = account_in_mode(AuthMode::Api);
    edit_prod(
        &mut account,
        ClusterEdit::entry(NODE_ARN, EntryEdit::Create(EntryType::Standard)),
    );
    edit_prod(&mut account, nodegroup("blue", create_under(NODE_ARN)));
    assert_eq!(entry_types(&mut account), [(NODE_ARN, EntryType::Standard)]);
}

#[test]
fn a_deleted_group_takes_its_own_instances_and_no_others() {
    let mut account = account_in_mode(AuthMode::Api);
    let mut groups = Vec::new();
    let mut instances = Vec::new();
    for name in ["blue", "green"] {
        edit_prod(&mut account, nodegroup(name, create_under(NODE_ARN)));
        groups.push(ScalingGroup {
            name: format!("eks-{name}"),
            cluster: "prod".to_owned(),
            nodegroup: Some(name.to_owned()),
            desired: 1,
            deleting: false,
            created: None,
            launches: Vec::new(),
            launched_from: Vec::new(),
            shortfall: None,
        });
        instances.push(Instance {
            id: format!("i-{name}"),
            cluster: "prod".to_owned(),
            owner: Owner::Group(format!("eks-{name}")),
            profile: None,
            windows: false,
            launched: None,
        });
    }
    account.regions[0].groups = Read::Found(groups);
    account.regions[0].instances = Read::Found(instances.clone());

    edit_prod(&mut account, nodegroup("blue", WorkersEdit::Delete));
    assert_eq!(account.regions[0].groups().len(), 1);
    assert_eq!(account.regions[0].instances(), &instances[1..]);
}

#[test]
fn leaving_config_map_makes_entries_for_what_eks_manages() {
    let mut account = account_in_mode(AuthMode::ConfigMap);
    edit_prod(&mut account, nodegroup("blue", create_under(NODE_ARN)));
    edit_prod(
        &mut account,
        ClusterEdit::workers(WorkersKind::FargateProfile, "jobs", create_under(PODS_ARN)),
    );
    edit_prod(
        &mut account,
        nodegroup("green", WorkersEdit::Unknown(unknown("role"))),
    );

    edit_prod(&mut account, ClusterEdit::SwitchMode(AuthMode::Api));
    assert_eq!(
        entry_types(&mut account),
        [
            (NODE_ARN, EntryType::Ec2Linux),
            (PODS_ARN, EntryType::FargateLinux)
        ]
    );
    let entries = prod(&mut account).entries.found().unwrap();
    assert_eq!(entries[ANY_PRINCIPAL].failure(), Some(&unknown("role")));
}

#[test]
fn a_mode_cannot_go_back() {
    let mut account = account_in_mode(AuthMode::Api);
    let back = AccountEdit::in_cluster(EAST, "prod", ClusterEdit::SwitchMode(AuthMode::ConfigMap));
    let refusal = Refusal::ModeGoesBack {
        cluster: "prod".to_owned(),
        from: AuthMode::Api,
        to: AuthMode::ConfigMap,
    };
    assert_eq!(apply(&mut account, vec![back], NOW).unwrap_err(), refusal);
}

#[test]
fn a_patch_leaves_the_other_keys_of_aws_auth() {
    let mut account = account_in_mode(AuthMode::ConfigMap);
    let before = config_map(&[(MAP_ROLES, "old"), (MAP_USERS, "old"), ("other", "old")]);
    prod(&mut account).aws_auth = Some(Read::Found(before));
    let patch = AwsAuthEdit::Patch {
        remove: BTreeSet::from([MAP_USERS.to_owned()]),
        set: config_map(&[(MAP_ROLES, "new")]).data,
    };
    edit_prod(&mut account, ClusterEdit::AwsAuth(patch));
    let after = config_map(&[(MAP_ROLES, "new"), ("other", "old")]);
    assert_eq!(prod(&mut account).aws_auth, Some(Read::Found(after)));
}

#[test]
fn only_a_patch_of_map_roles_makes_an_unread_aws_auth_known() {
    for (key, is_known) in [(MAP_USERS, false), (MAP_ROLES, true)] {
        let mut account = account_in_mode(AuthMode::ConfigMap);
        prod(&mut account).aws_auth = Some(Read::Unreadable(unknown("aws-auth")));
        let patch = AwsAuthEdit::Patch {
            remove: BTreeSet::new(),
            set: config_map(&[(key, "[]")]).data,
        };
        edit_prod(&mut account, ClusterEdit::AwsAuth(patch));
        let aws_auth = &prod(&mut account).aws_auth;
        assert_eq!(matches!(aws_auth, Some(Read::Found(_))), is_known, "{key}");
    }
}

#[test]
fn a_search_sees_the_clusters_that_earlier_edits_created() {
    let mut account = account_in_mode(AuthMode::Api);
    let edits = vec![
        delete_cluster(None, Some("dev")),
        create_cluster(WEST, "dev", AuthMode::Api),
        delete_cluster(None, Some("dev")),
    ];
    apply(&mut account, edits, NOW).unwrap();

    assert_eq!(account.unknowns.len(), 1);
    let dev = ClusterId {
        region: WEST,
        name: "dev",
    };
    assert!(cluster_mut(&mut account, dev).unwrap().is_deleting());
}

#[test]
fn only_a_region_decides_between_clusters_of_one_name() {
    let mut account = account_in_mode(AuthMode::Api);
    let edits = vec![
        create_cluster(WEST, "prod", AuthMode::Api),
        delete_cluster(Some(WEST), Some("prod")),
    ];
    apply(&mut account, edits, NOW).unwrap();
    assert!(!prod(&mut account).is_deleting());

    let outcome = apply(&mut account, vec![delete_cluster(None, Some("prod"))], NOW);
    assert_eq!(
        outcome.err(),
        Some(Refusal::AmbiguousRegion {
            cluster: "prod".to_owned()
        })
    );
}

#[test]
fn a_search_without_a_name_needs_a_cluster_that_is_surely_the_only_one() {
    let mut alone = account_in_mode(AuthMode::Api);
    apply(&mut alone, vec![delete_cluster(None, None)], NOW).unwrap();
    assert!(prod(&mut alone).is_deleting());

    let mut partly_read = account_in_mode(AuthMode::Api);
    partly_read.regions[1].clusters = Read::Unreadable(unknown("clusters"));
    apply(&mut partly_read, vec![delete_cluster(None, None)], NOW).unwrap();
    assert!(!prod(&mut partly_read).is_deleting());
    assert_eq!(partly_read.unknowns.len(), 1);

    let mut with_two = account_in_mode(AuthMode::Api);
    let edits = vec![
        create_cluster(WEST, "dev", AuthMode::Api),
        delete_cluster(None, None),
    ];
    let refusal = Refusal::AmbiguousCluster {
        wanted_by: "the deletion".to_owned(),
        candidates: vec!["prod".to_owned(), "dev".to_owned()],
    };
    assert_eq!(apply(&mut with_two, edits, NOW).unwrap_err(), refusal);
}

#[test]
fn a_required_cluster_is_refused_only_if_it_is_surely_missing() {
    let mut account = account_in_mode(AuthMode::Api);
    let require = AccountEdit::RequireCluster {
        name: "dev".to_owned(),
    };
    assert_eq!(
        apply(&mut account, vec![require], NOW).err(),
        Some(Refusal::NoSuchCluster {
            name: "dev".to_owned()
        })
    );

    account.regions[1].clusters = Read::Unreadable(unknown("clusters"));
    let require = AccountEdit::RequireCluster {
        name: "dev".to_owned(),
    };
    assert!(apply(&mut account, vec![require], NOW).is_ok());
}

#[test]
fn unknown_grants_stay_unknown_for_the_first_reason() {
    let mut account = Account::default();
    let node = RoleName::new("node");
    let edits = vec![
        AccountEdit::Role(
            node.clone(),
            RoleEdit::Create {
                arn: NODE_ARN.to_owned(),
                by: "Role".to_owned(),
            },
        ),
        AccountEdit::Grants(node.clone(), GrantsEdit::Unknown(unknown("first"))),
        AccountEdit::Grants(node.clone(), GrantsEdit::AttachOnly { arns: Vec::new() }),
        AccountEdit::Grants(node.clone(), GrantsEdit::Unknown(unknown("second"))),
    ];
    apply(&mut account, edits, NOW).unwrap();
    assert_eq!(account.iam.failures_of(&node), [&unknown("first")]);
}

#[test]
fn a_profile_holds_its_role_with_the_path() {
    let mut account = Account::default();
    let arn = "arn:aws:iam::111122223333:role/team/Node";
    let profile = ProfileName::new("workers");
    let put = ProfileEdit::Put {
        path: "/".to_owned(),
        role: Some(RoleName::new("node")),
        by: "Profile".to_owned(),
    };
    let edits = vec![
        AccountEdit::Role(
            RoleName::new("Node"),
            RoleEdit::Create {
                arn: arn.to_owned(),
                by: "Role".to_owned(),
            },
        ),
        AccountEdit::Profile(profile.clone(), put),
    ];
    apply(&mut account, edits, NOW).unwrap();
    let held = &account.iam.found_profile(&profile).unwrap().role_arn;
    assert_eq!(held.as_deref(), Some(arn));
}

#[test]
fn a_required_policy_is_unknown_if_it_is_missing_and_empty_if_it_was_deleted() {
    let mut account = Account::default();
    let mut edits = vec![AccountEdit::Policy {
        arn: "deleted".to_owned(),
        edit: PolicyEdit::Delete,
    }];
    for arn in ["deleted", "missing"] {
        edits.push(AccountEdit::Policy {
            arn: arn.to_owned(),
            edit: PolicyEdit::Require {
                if_missing: unknown(arn),
            },
        });
    }
    apply(&mut account, edits, NOW).unwrap();
    assert_eq!(
        account.iam.policies["deleted"],
        Read::Found(PolicyDocument::empty())
    );
    assert_eq!(
        account.iam.policies["missing"],
        Read::Unreadable(unknown("missing"))
    );
}
