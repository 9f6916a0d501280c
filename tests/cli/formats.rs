//! Stores and exports of every format version stay readable, and those of a later one are left alone.
//!
//! `fixtures/formats/N/` has one of each, with the same events, as version N wrote them. They are never made again: a
//! change that they do not survive needs a new version, a migration, and a new folder.

use std::fs;
use std::path::{Path, PathBuf};

use redb::{Database, TableDefinition};
use serde_json::Value;

use crate::support::Sandbox;

const STORE: &str = "memory.redb";

fn shop() -> Sandbox {
    Sandbox::with_files("--- src/cart.rs\nfn total() {}\n--- src/tax.rs\nfn rate() {}")
}

fn current_version() -> u64 {
    Sandbox::new().run(&["export"]).exits(0).json()["version"].as_u64().unwrap()
}

fn fixture(version: u64, name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("fixtures/formats/{version}/{name}"))
}

fn shop_with_store(version: u64) -> Sandbox {
    let repo = shop();
    repo.write(repo.state_dir().join(STORE), fs::read(fixture(version, STORE)).unwrap());
    repo
}

#[test]
fn the_store_and_the_export_of_every_version_open_with_nothing_lost() {
    for version in 1..=current_version() {
        let (export, imported) = (fixture(version, "export.jsonl"), shop());
        imported.run(&["import", export.to_str().unwrap()]).exits(0);
        let text = fs::read_to_string(export).unwrap();
        let written: Vec<Value> = text.lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect();
        for repo in [shop_with_store(version), imported] {
            assert_eq!(repo.events(), written);
            let answer = repo.find("add up the basket");
            assert_eq!((answer["tier"].as_str(), answer.first()), (Some("wormhole"), "src/cart.rs"));
        }
    }
}

#[test]
fn a_store_of_a_later_version_is_refused_untouched_and_search_goes_on() {
    let version = current_version();
    let repo = shop_with_store(version);
    let store = repo.state_dir().join(STORE);
    {
        let database = Database::open(&store).unwrap();
        let transaction = database.begin_write().unwrap();
        let meta = TableDefinition::<&str, u64>::new("meta");
        transaction.open_table(meta).unwrap().insert("format", version + 1).unwrap();
        transaction.commit().unwrap();
    }
    let before = fs::read(&store).unwrap();

    let export = fixture(version, "export.jsonl");
    for args in [&["export"][..], &["record", "end"], &["forget", "--all"], &["import", export.to_str().unwrap()]] {
        assert_eq!(repo.run(args).fails_with(&format!("format version {}", version + 1)).stdout, "");
    }
    let answer = repo.find("rate");
    assert_eq!((answer.first(), &answer["complete"]), ("src/tax.rs", &Value::Bool(false)));
    repo.stop();
    assert!(fs::read(&store).unwrap() == before);
}
