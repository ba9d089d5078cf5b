//! A deployed table outlives an upgrade or a rollback, so every item must keep its key and its
//! body.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::core::ledger::history::{KnownAccess, VersionText, Versions};
use crate::core::ledger::index::{
    AccountRecord, ClusterRecord, Fingerprint, Index, Record, RegionRecord, StuckStacks, Use,
};
use crate::core::ledger::{Area, Entry, Head, ItemKey, KeyRange, Place};
use crate::core::model::{ClusterId, RoleDefinition, RoleName};

const ACCOUNT: &str = "123456789012";
const PROD: ClusterId = ClusterId {
    region: "us-east-1",
    name: "prod",
};
const LOOKED: &str = "2026-12-25T11:40:25.388589627Z";

/// The body of the item with this key, in a table that version 1 of the format wrote.
fn stored_body(key: ItemKey) -> String {
    let parts = [
        include_str!("../../../../tests/data/ledger-v1.json"),
        include_str!("../../../../tests/data/ledger-v1-history.json"),
    ];
    let items: Vec<Value> = parts
        .into_iter()
        .flat_map(|part| serde_json::from_str::<Vec<Value>>(part).unwrap())
        .collect();
    let item = items
        .iter()
        .find(|item| item["pk"]["S"] == key.partition_key() && item["sk"]["S"] == key.sort_key())
        .unwrap_or_else(|| panic!("no item has the key {key:?}"));
    item["body"]["S"].as_str().unwrap().to_owned()
}

/// Reads a body, and checks that it is written back byte for byte.
fn round_trip<T: Serialize + DeserializeOwned>(body: &str) -> T {
    let value = serde_json::from_str(body).unwrap();
    assert_eq!(serde_json::to_string(&value).unwrap(), body);
    value
}

/// Reads the stored record that has this one's key, and checks how it is written back.
fn stored_record(key: &Record) -> Record {
    let body = stored_body(ItemKey::Record(key));
    let record: Record = serde_json::from_str(&body).unwrap();
    // These records lack `stacks`, which has a default.
    let with_stacks = body.replace(r#""karpenter""#, r#""stacks":[],"karpenter""#);
    assert_eq!(serde_json::to_string(&record).unwrap(), with_stacks);
    record
}

#[test]
fn the_head_of_an_account() {
    let place = Place::of_account(ACCOUNT);
    let head: Head = round_trip(&stored_body(ItemKey::Head(&place)));
    let areas: Vec<Area> = head.looked.into_keys().collect();
    assert_eq!(areas, [Area::Global, Area::Region("us-east-1".into())]);
}

#[test]
fn the_head_and_an_entry_of_a_cluster() {
    let place = &Place::of_cluster(ACCOUNT, PROD);
    let head: Head = round_trip(&stored_body(ItemKey::Head(place)));
    assert_eq!(head.revision, 2);

    let finding_id = "f50c9b613d8951b3";
    let entry: Entry = round_trip(&stored_body(ItemKey::Entry { place, finding_id }));
    assert_eq!(&Place::of(&entry.finding), place);
    assert_eq!(entry.worsened_at.len(), 1);
}

#[test]
fn the_record_of_an_account() {
    let record = Record::Account(AccountRecord {
        account: ACCOUNT.into(),
        looked: LOOKED.parse().unwrap(),
        regions: vec!["us-east-1".into()],
    });
    assert_eq!(stored_record(&record), record);
}

#[test]
fn the_record_of_a_region() {
    let record = Record::Region(RegionRecord {
        account: ACCOUNT.into(),
        region: "us-east-1".into(),
        looked: LOOKED.parse().unwrap(),
        read_before: true,
        stuck_stacks: StuckStacks::default(),
    });
    assert_eq!(stored_record(&record), record);
}

#[test]
fn the_record_of_a_cluster() {
    let key = Record::from(ClusterRecord::new(ACCOUNT, PROD));
    let Record::Cluster(record) = stored_record(&key) else {
        panic!("it was read as another kind of record");
    };
    assert_eq!(record.id(), PROD);
    assert!(matches!(record.aws_auth, Some(Fingerprint::Digest(_))));
    assert!(record.has_answered && record.read_before && record.has_live_findings);
    assert!(record.depends_on(Use::Role("Prod-EKS-Node")));
    assert!(!record.depends_on(Use::Role("another")));
}

#[test]
fn the_record_of_a_cluster_with_stacks_and_karpenter_instances() {
    let instance = json!({
        "id": "i-1",
        "cluster": "prod",
        "owner": {"karpenter": "default"},
        "profile": "nodes",
        "windows": false,
        "launched": null,
    });
    let body = json!({
        "account": ACCOUNT,
        "region": "us-east-1",
        "cluster": "prod",
        "looked": LOOKED,
        "regions": [],
        "aws_auth": "failed: 401",
        "answered": true,
        "read_before": false,
        "troubled": true,
        "node_roles": ["node"],
        "uses": [],
        "uses_everything": true,
        "stacks": [["eu-west-1", "roles"]],
        "karpenter": [[instance, LOOKED]],
    });
    let record: Record = serde_json::from_value(body.clone()).unwrap();
    assert_eq!(json!(record), body);

    // The first release also stores this field, always as false, and reads it with that default.
    let mut first_release = body;
    first_release["karpenter"][0][0]["lingering"] = json!(false);
    let same: Record = serde_json::from_value(first_release).unwrap();
    assert_eq!(same, record);

    let index = Index::new(vec![record]);
    let stack = index.cluster(PROD).unwrap().stacks.first().unwrap();
    assert_eq!(stack.region, "eu-west-1");
    assert_eq!(stack.name, "roles");
    let memory = index.memory(LOOKED.parse().unwrap());
    assert!(memory.node_roles.contains(&RoleName::new("node")));
    assert_eq!(memory.lingering["us-east-1"][0].id, "i-1");
}

#[test]
fn a_range_holds_the_keys_of_its_items() {
    let record = Record::Account(AccountRecord::never_swept(ACCOUNT));
    let key = ItemKey::Record(&record);
    let range = KeyRange::IndexOfAccount(ACCOUNT);
    assert_eq!(range.partition_key(), key.partition_key());
    assert!(
        key.sort_key()
            .starts_with(&range.sort_key_prefix().unwrap())
    );

    let place = Place::of_cluster(ACCOUNT, PROD);
    let range = KeyRange::Place(&place);
    assert_eq!(range.partition_key(), ItemKey::Head(&place).partition_key());
    assert_eq!(range.sort_key_prefix(), None);
}

#[test]
fn a_key_is_cut_only_if_dynamodb_would_refuse_it() {
    let sort_key = |name: &str| {
        let record = ClusterRecord::new(ACCOUNT, ClusterId { name, ..PROD });
        ItemKey::Record(&Record::from(record)).sort_key()
    };
    let prefix = format!("{ACCOUNT}#us-east-1#");
    let longest = "a".repeat(1024 - prefix.len());
    assert_eq!(sort_key(&longest), format!("{prefix}{longest}"));

    let emoji = "😀".repeat(255);
    let keys = ["🙂", "🙃"].map(|last| sort_key(&format!("{emoji}{last}")));
    assert_ne!(keys[0], keys[1]);
    assert!(
        keys.iter()
            .all(|key| key.len() <= 1024 && key.starts_with(&prefix))
    );

    let name = &emoji.repeat(8);
    let place = Place::of_cluster(ACCOUNT, ClusterId { name, ..PROD });
    assert!(ItemKey::Head(&place).partition_key().len() <= 2048);
}

#[test]
fn the_versions_of_an_aws_auth() {
    let place = &Place::of_cluster(ACCOUNT, PROD);
    let versions: Versions = round_trip(&stored_body(ItemKey::Versions(place)));
    assert_eq!(versions.last_good().unwrap().number, 1);

    let id = versions.newest().unwrap().text_id();
    let text: VersionText = round_trip(&stored_body(ItemKey::VersionText(place, &id)));
    assert!(text.config_map().unwrap().data["mapRoles"].contains("role/newcomer"));
    assert_eq!(text.changes().unwrap().len(), 6);
}

#[test]
fn who_got_into_a_cluster_and_what_its_roles_were() {
    let place = &Place::of_cluster(ACCOUNT, PROD);
    let access: KnownAccess = round_trip(&stored_body(ItemKey::KnownAccess(place)));
    assert_eq!(access.past().administrators.len(), 2);

    let pool = access.roles().find(|role| role.name().is("pool-node"));
    let id = pool.unwrap().id().unwrap();
    let definition: RoleDefinition = round_trip(&stored_body(ItemKey::RoleDefinition(place, &id)));
    assert_eq!(definition.attached.len(), 3);
}
