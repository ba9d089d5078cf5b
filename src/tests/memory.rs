//! What the monitor's memory adds to an audit.

use serde_json::{Value, json};

use super::world;
use crate::core::audit::AccountAudit;
use crate::core::config::Config;
use crate::core::coverage::Memory;
use crate::core::finding::{Finding, Severity};
use crate::core::model::{Instance, Owner, ProfileName, RoleName};

fn findings(world: &Value, memory: &Memory, config: &Config) -> Vec<Finding> {
    let snapshot = world::typed_snapshot(world);
    AccountAudit::new(&snapshot.accounts[0], memory, config, world::NOW)
        .findings
        .active
}

/// Remembers an instance of Karpenter's pool `default` in the cluster `prod`.
fn remembering_a_karpenter_node() -> Memory {
    let instance = Instance {
        id: "i-gone".into(),
        cluster: "prod".into(),
        owner: Owner::Karpenter("default".into()),
        profile: Some(ProfileName::new("karpenter")),
        windows: false,
        launched: None,
    };
    Memory {
        lingering: [("us-east-1".into(), vec![instance])].into(),
        ..Memory::default()
    }
}

fn without_karpenter_nodes() -> Value {
    json!({
        "roles": {"karpenter": null},
        "instance_profiles": {"karpenter": "karpenter"},
        "clusters": {"prod": {"unmapped": ["karpenter"]}},
    })
}

#[test]
fn a_pool_whose_nodes_were_ended_is_still_judged() {
    let world = without_karpenter_nodes();
    assert_eq!(findings(&world, Memory::NONE, &Config::default()), []);

    let found = findings(&world, &remembering_a_karpenter_node(), &Config::default());
    assert_eq!(found[0].rule.as_str(), "unmapped-node-role");
    assert!(found[0].only_lingers());
}

#[test]
fn a_running_node_takes_the_place_of_the_remembered_one() {
    let mut world = without_karpenter_nodes();
    world["instances"] = json!({"new": {"cluster": "prod", "profile": "karpenter"}});

    let found = findings(&world, &remembering_a_karpenter_node(), &Config::default());
    assert_eq!(found[0].affected[0].nodes, Some(1));
    assert!(!found[0].only_lingers());
}

#[test]
fn a_remembered_node_does_not_bring_back_a_deleted_cluster() {
    let mut world = without_karpenter_nodes();
    world["clusters"] = json!({});
    world["roles"]["karpenter"] = json!("lambda");
    assert_eq!(
        findings(&world, &remembering_a_karpenter_node(), &Config::default()),
        []
    );
}

#[test]
fn a_401_is_a_lock_out_only_if_aws_auth_could_be_read_before() {
    let cluster = json!({
        "auth_mode": "CONFIG_MAP",
        "kube": "unauthorized",
        "nodegroups": {"general": "node"},
    });
    let world = json!({"roles": {"node": null}, "clusters": {"prod": cluster}});
    let memory = Memory {
        clusters_read_before: [("us-east-1".into(), ["prod".into()].into())].into(),
        ..Memory::default()
    };
    assert_eq!(
        findings(&world, Memory::NONE, &Config::default())[0].severity,
        Severity::High
    );

    let lock_out = findings(&world, &memory, &Config::default()).remove(0);
    assert_eq!(lock_out.severity, Severity::Critical);
    assert_eq!(
        lock_out.evidence[0],
        "at stake, if aws-auth was overwritten: node roles `node`"
    );
    let irreversible = lock_out.fix.commands.items().pop().unwrap();
    assert!(
        irreversible.starts_with("# ") && irreversible.contains("&& aws eks update-cluster-config"),
        "{irreversible}"
    );
}

#[test]
fn a_role_that_runs_nodes_outside_the_scope_is_a_node_role() {
    let world = json!({"roles": {"Misnamed": null}});
    let config = toml::from_str("[[naming]]\nroles = 'node'\npattern = '^eks-'").unwrap();
    let memory = Memory {
        node_roles: [RoleName::new("misnamed")].into(),
        ..Memory::default()
    };

    assert_eq!(findings(&world, Memory::NONE, &config), []);
    assert_eq!(
        findings(&world, &memory, &config)[0].rule.as_str(),
        "role-name-convention"
    );
}
