//! Rows that have a node's username.

use super::{NODE, NODE_NAME, findings, first_fix, manifest, node_row, row, verdict};

const BY_SESSION: &str = "system:node:{{SessionName}}";
const WRONG: &str = "critical wrong-node-identity 5";

#[test]
fn every_kind_of_node_needs_system_nodes_and_is_sound_with_it() {
    for (username, groups) in [
        (NODE_NAME, "system:bootstrappers"),
        (NODE_NAME, "eks:kube-proxy-windows"),
        (BY_SESSION, "system:node-proxier"),
        (BY_SESSION, "system:bootstrappers"),
    ] {
        assert_eq!(verdict(&manifest(&row(NODE, username, groups)), &[]), WRONG);
        let mended = row(NODE, username, &format!("{groups}, system:nodes"));
        assert_eq!(verdict(&manifest(&mended), &[]), "");
    }
}

#[test]
fn system_masters_is_a_fault_only_in_a_nodes_row() {
    for (username, groups, expected) in [
        ("admin", "system:masters", ""),
        ("system:nodes-admin", "system:masters", ""),
        (
            NODE_NAME,
            "system:nodes, system:masters",
            "high privileged-node-role 5",
        ),
        (
            NODE_NAME,
            "system:masters",
            "critical wrong-node-identity 5, high privileged-node-role 5",
        ),
    ] {
        assert_eq!(
            verdict(&manifest(&row(NODE, username, groups)), &[]),
            expected
        );
    }
}

#[test]
fn only_the_row_in_force_is_judged() {
    let faulty = row(NODE, NODE_NAME, "system:masters");
    let overridden = manifest(&(faulty.clone() + &node_row(NODE)));
    assert_eq!(verdict(&overridden, &[]), "medium conflicting-mappings 8");

    let with_path = faulty.replace("role/", "role/eks/");
    assert_eq!(verdict(&manifest(&(with_path + &node_row(NODE))), &[]), "");

    let dropped = manifest(&faulty.replace(NODE, ""));
    assert_eq!(verdict(&dropped, &[]), "high blank-role-arn 5");
}

#[test]
fn a_row_that_overrides_a_sound_one_names_it() {
    let rows = node_row(NODE) + &row(NODE, NODE_NAME, "viewers");
    let finding = &findings(&manifest(&rows), &[])[0];
    assert_eq!(finding["location"]["line"], 8);
    assert_eq!(finding["role"], "node");
    assert!(
        finding["evidence"]
            .to_string()
            .contains("mapRoles line 1 has the group")
    );
}

#[test]
fn a_role_under_map_users_is_judged_too() {
    let content = manifest(&row(NODE, NODE_NAME, ""))
        .replace("mapRoles", "mapUsers")
        .replace("rolearn", "userarn");
    assert_eq!(verdict(&content, &[]), WRONG);
}

#[test]
fn the_fix_fits_the_slip() {
    for (username, groups, advice) in [
        (NODE_NAME, "System:Nodes", "`System:Nodes` is another group"),
        (NODE_NAME, "a - system:nodes", "an item of its own"),
        (NODE_NAME, "'${GROUP}'", "render the file first"),
        (BY_SESSION, "", "add `system:node-proxier` too"),
    ] {
        let fix = first_fix(&manifest(&row(NODE, username, groups)), &[]);
        assert!(fix.contains(advice), "{fix}");
    }
}
