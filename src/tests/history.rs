//! What the monitor learns of a cluster from look after look, and what later looks make of it.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::world;
use crate::core::audit::AccountAudit;
use crate::core::config::Config;
use crate::core::coverage::Memory;
use crate::core::finding::Finding;
use crate::core::ledger::history::{Harm, KnownAccess, RoleId};
use crate::core::model::{ClusterId, RoleDefinition};

const PROD: ClusterId = ClusterId {
    region: "us-east-1",
    name: "prod",
};
const IAM: &str = "arn:aws:iam::123456789012";
const HOUR: SignedDuration = SignedDuration::from_hours(1);
const WEEKS: SignedDuration = SignedDuration::from_hours(14 * 24);

/// A monitor of the cluster `prod`, without its table.
struct Monitor {
    now: Timestamp,
    known: KnownAccess,
    definitions: Vec<(RoleId, RoleDefinition)>,
    /// What the last look made of aws-auth.
    harm: Harm,
    /// False for a sweep.
    follows_an_event: bool,
}

impl Monitor {
    fn after(first_look: &Value) -> Self {
        let mut monitor = Self {
            now: world::NOW,
            known: KnownAccess::default(),
            definitions: Vec::new(),
            harm: Harm::None,
            follows_an_event: false,
        };
        assert_eq!(monitor.rules(HOUR, first_look), [""; 0]);
        monitor
    }

    fn look(&mut self, later_by: SignedDuration, description: &Value) -> Vec<Finding> {
        self.now += later_by;
        let mut account = world::typed_snapshot(description).accounts.remove(0);
        account.read_at = Some(self.now);
        let mut past = self.known.past();
        for (id, definition) in &self.definitions {
            if self.known.names(id) && account.iam.lacks_role(&id.name) {
                past.lost_roles.push(definition.clone());
            }
        }
        let mut memory = Memory::default();
        memory.set_past(PROD, past);

        let audit = AccountAudit::new(&account, &memory, &Config::default(), self.now);
        let cluster = audit.coverage.cluster(PROD).unwrap();
        let definitions = self
            .known
            .learn_from(&audit, cluster, self.now, self.follows_an_event);
        self.definitions.extend(definitions);
        self.harm = self.known.harm(&audit, cluster, self.now);
        // The next look reads what this one stored.
        self.known = serde_json::from_value(json!(self.known)).unwrap();
        audit.findings.active.clone()
    }

    fn rules(&mut self, later_by: SignedDuration, description: &Value) -> Vec<String> {
        let findings = self.look(later_by, description);
        findings.iter().map(|each| each.rule.to_string()).collect()
    }
}

fn row(role: &str, username: &str, group: &str) -> Value {
    json!({"rolearn": format!("{IAM}:role/{role}"), "username": username, "groups": [group]})
}

fn node() -> Value {
    row("node", "system:node:{{EC2PrivateDNSName}}", "system:nodes")
}

fn administrator(role: &str) -> Value {
    row(role, role, "system:masters")
}

fn with_rows(rows: &[Value]) -> Value {
    let person = json!({"trust": "none", "policies": [], "path": "/people/"});
    json!({
        "roles": {"node": null, "ada": person, "noor": person},
        "clusters": {"prod": {
            "auth_mode": "CONFIG_MAP",
            "admin": false,
            "nodegroups": {"general": "node"},
            "aws_auth": {"mapRoles": json!(rows).to_string()},
        }},
    })
}

fn with_administrators(roles: &[&str]) -> Value {
    let mut rows = vec![node()];
    rows.extend(roles.iter().map(|role| administrator(role)));
    with_rows(&rows)
}

fn commands(finding: &Finding) -> String {
    finding.fix.commands.items().join("\n")
}

#[test]
fn a_look_that_sees_nothing_new_changes_nothing() {
    let world = with_administrators(&["ada"]);
    let mut monitor = Monitor::after(&world);
    let revision = monitor.known.revision;
    monitor.look(HOUR, &world);
    assert_eq!(monitor.known.revision, revision);
}

#[test]
fn only_the_administrators_who_were_lost_last_are_brought_back() {
    let mut monitor = Monitor::after(&with_administrators(&["ada", "noor"]));
    assert_eq!(monitor.rules(HOUR, &with_administrators(&["ada"])), [""; 0]);
    assert_eq!(monitor.harm, Harm::None);

    for later_by in [HOUR, WEEKS, WEEKS] {
        let fix = commands(&monitor.look(later_by, &with_administrators(&[]))[0]);
        assert!(
            fix.contains("role/people/ada") && !fix.contains("noor"),
            "{fix}"
        );
        assert_ne!(monitor.harm, Harm::None);
    }
    assert_eq!(monitor.rules(HOUR, &with_administrators(&["ada"])), [""; 0]);
}

#[test]
fn an_administrator_who_returns_is_news_only_after_a_week() {
    let both = with_administrators(&["ada", "noor"]);
    let one = with_administrators(&["ada"]);
    let mut monitor = Monitor::after(&both);
    monitor.look(HOUR, &one);
    assert_eq!(monitor.rules(HOUR, &both), [""; 0]);

    monitor.look(HOUR, &one);
    monitor.look(WEEKS, &one);
    assert_eq!(monitor.rules(HOUR, &both), ["administrator-added"]);
    assert_eq!(monitor.rules(HOUR, &both), [""; 0]);
}

#[test]
fn of_the_entries_that_come_with_a_switch_only_the_oldest_is_the_creators() {
    let policies = ["AmazonEKSClusterAdminPolicy"];
    let entry = |created| json!({"type": "STANDARD", "policies": policies, "created": created});
    let mut world = with_administrators(&[]);
    let mut monitor = Monitor::after(&world);
    let prod = &mut world["clusters"]["prod"];
    prod["auth_mode"] = json!("API_AND_CONFIG_MAP");
    prod["access_entries"] = json!({"noor": entry("2h ago"), "ada": entry("1h ago")});

    let findings = monitor.look(HOUR, &world);
    let summaries: Vec<&str> = findings.iter().map(|each| each.summary.as_str()).collect();
    assert_eq!(
        summaries,
        ["The cluster has a new administrator: `role/ada`."]
    );
}

#[test]
fn a_look_that_cannot_read_aws_auth_forgets_nothing() {
    let mut world = with_administrators(&["ada"]);
    let mut monitor = Monitor::after(&world);
    let before = monitor.known.clone();
    world["clusters"]["prod"]["kube"] = json!("forbidden");
    assert_eq!(monitor.rules(WEEKS, &world), ["audit-incomplete"]);
    assert_eq!(monitor.known, before);
}

#[test]
fn harm_dates_from_the_edit_even_if_nodes_came_only_later() {
    let mut without_nodes = with_administrators(&["ada"]);
    without_nodes["clusters"]["prod"]["nodegroups"] = json!({});
    let mut monitor = Monitor::after(&without_nodes);

    let without_row = with_rows(&[administrator("ada")]);
    without_nodes["clusters"]["prod"]["aws_auth"] =
        without_row["clusters"]["prod"]["aws_auth"].clone();
    monitor.look(HOUR, &without_nodes);
    let edited_at = monitor.now;
    assert_eq!(monitor.harm, Harm::None);

    monitor.look(HOUR, &without_row);
    assert_eq!(monitor.harm, Harm::at([edited_at]));
}

#[test]
fn nodes_that_were_never_mapped_are_no_edits_fault() {
    let mut world = with_administrators(&["ada"]);
    let mut monitor = Monitor::after(&world);
    world["roles"]["pool"] = json!(null);
    world["asgs"] = json!({"pool": {"cluster": "prod", "role": "pool"}});
    assert_eq!(monitor.rules(HOUR, &world), ["unmapped-node-role"]);
    assert_eq!(monitor.harm, Harm::None);
}

#[test]
fn a_lost_row_comes_back_with_the_name_that_its_nodes_go_by() {
    let by_id = row("node", "system:node:{{SessionName}}", "system:nodes");
    let mut monitor = Monitor::after(&with_rows(&[by_id]));
    let fix = commands(&monitor.look(HOUR, &with_rows(&[]))[0]);
    assert!(
        fix.contains("{{SessionName}}") && !fix.contains("DNS"),
        "{fix}"
    );
}

#[test]
fn a_role_is_made_again_as_it_was_before_it_was_taken_apart() {
    let policies = [
        "AmazonEKSWorkerNodePolicy",
        "AmazonEC2ContainerRegistryReadOnly",
    ];
    let mut world = json!({
        "roles": {"pool": {"path": "/fleet/", "policies": policies}},
        "instance_profiles": {"workers": "pool"},
        "clusters": {"prod": {}},
        "asgs": {"pool": {"cluster": "prod", "profile": "workers"}},
    });
    let mut monitor = Monitor::after(&world);
    world["roles"]["pool"]["policies"] = json!([]);
    assert_eq!(monitor.rules(HOUR, &world), ["missing-node-permissions"]);

    world["roles"] = json!({});
    world["deleted_roles"] = json!(["pool"]);
    world["instance_profiles"]["workers"] = json!({});
    for later_by in [HOUR, WEEKS, WEEKS] {
        let fix = commands(&monitor.look(later_by, &world)[0]);
        let created = "create-role --role-name pool --path /fleet/";
        let put_back = "--role-name pool --instance-profile-name workers";
        for part in policies.into_iter().chain([created, put_back]) {
            assert!(fix.contains(part), "{part} is not in {fix}");
        }
    }
}

#[test]
fn what_is_known_fits_an_item_and_makes_no_false_news_when_it_is_cut() {
    let mut rows = vec![node()];
    for number in 0..3000 {
        let arn = format!("arn:aws:iam::999988887777:role/{number:060}");
        rows.push(json!({"rolearn": arn, "groups": ["system:masters"]}));
        let arn = format!("arn:aws:iam::888877776666:role/{number:060}");
        rows.push(json!({"rolearn": arn, "groups": ["system:nodes"]}));
    }
    rows.push(row("ada", &"a".repeat(100_000), "system:masters"));
    let world = with_rows(&rows);
    let mut monitor = Monitor::after(&world);
    assert!(json!(monitor.known).to_string().len() < 220_000);
    assert_eq!(monitor.rules(HOUR, &world), [""; 0]);
    for _ in 0..2 {
        let rules = monitor.rules(HOUR, &with_administrators(&[]));
        assert_eq!(rules, ["no-administrator"]);
    }
    assert_eq!(monitor.rules(HOUR, &world), [""; 0]);
}

#[test]
fn many_new_administrators_are_one_finding() {
    let mut rows = vec![node()];
    let mut monitor = Monitor::after(&with_rows(&rows));
    for number in 0..11 {
        let arn = format!("arn:aws:iam::999988887777:user/{number}");
        rows.push(json!({"rolearn": arn, "groups": ["system:masters"]}));
    }
    let [finding] = &monitor.look(HOUR, &with_rows(&rows))[..] else {
        panic!("it is not one finding");
    };
    let summary = &finding.summary;
    assert!(summary.starts_with("The cluster has 11 new"), "{summary}");
    assert!(
        summary.ends_with("another account: `999988887777`."),
        "{summary}"
    );
}

#[test]
fn a_move_to_custom_groups_counts_as_harm_only_for_a_day() {
    let mut monitor = Monitor::after(&with_administrators(&["ada"]));
    let moved = with_rows(&[node(), row("ada", "ada", "cluster-admins")]);
    monitor.look(HOUR, &moved);
    assert_ne!(monitor.harm, Harm::None);
    assert_eq!(monitor.rules(HOUR * 25, &moved), ["no-administrator"]);
    assert_eq!(monitor.harm, Harm::None);
}

#[test]
fn another_accounts_role_is_never_taken_for_the_creator() {
    let mut world = with_administrators(&[]);
    let mut monitor = Monitor::after(&world);
    let entry = json!({"type": "STANDARD", "policies": ["AmazonEKSClusterAdminPolicy"]});
    let prod = &mut world["clusters"]["prod"];
    prod["auth_mode"] = json!("API_AND_CONFIG_MAP");
    prod["access_entries"] = json!({"arn:aws:iam::999988887777:role/vendor": entry});
    assert_eq!(monitor.rules(HOUR, &world), ["administrator-added"]);
}

#[test]
fn a_policy_that_is_taken_off_is_forgotten_at_the_next_sweep_and_no_sooner() {
    let needed = [
        "AmazonEKSWorkerNodePolicy",
        "AmazonEC2ContainerRegistryReadOnly",
    ];
    let extra = "AmazonEKS_CNI_Policy";
    let with_policies = |policies: &[&str]| {
        let cluster = json!({"nodegroups": {"general": "node"}});
        json!({"roles": {"node": {"policies": policies}}, "clusters": {"prod": cluster}})
    };
    let mut deleted = with_policies(&[]);
    deleted["roles"] = json!({});
    deleted["deleted_roles"] = json!(["node"]);

    for follows_an_event in [true, false] {
        let mut monitor = Monitor::after(&with_policies(&[needed[0], needed[1], extra]));
        monitor.follows_an_event = follows_an_event;
        monitor.look(HOUR, &with_policies(&needed));
        let fix = commands(&monitor.look(HOUR, &deleted)[0]);
        assert_eq!(fix.contains(extra), follows_an_event, "{fix}");
    }
}
