//! Looks into a memory, and makes one by hand.

use std::fs;
use std::path::Path;

use redb::{Database, TableDefinition};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::Sandbox;

impl Sandbox {
    /// Replaces the memory with a store of format 1 that has these lines of an export, whatever they say.
    pub fn write_first_releases_store(&self, lines: &[String]) {
        self.run(&["export"]).exits(0);
        let store = self.state_dir().join("memory.redb");
        self.stop();
        let (mut payload, mut last_id) = (Vec::new(), 0);
        for line in lines {
            let event: Value = serde_json::from_str(line).unwrap();
            last_id = u128::from_str_radix(event["id"].as_str().unwrap(), 16).unwrap();
            payload.extend([&last_id.to_le_bytes()[..], &(line.len() as u32).to_le_bytes(), line.as_bytes()].concat());
        }
        let checked = [&[0][..], &(payload.len() as u32).to_le_bytes(), &payload].concat();
        let batch = [&b"\xb1brainb\x01"[..], &xxh3_64(&checked).to_le_bytes(), &checked].concat();

        fs::remove_file(&store).unwrap();
        let database = Database::create(&store).unwrap();
        let transaction = database.begin_write().unwrap();
        for (key, value) in [("format", 1), ("count", lines.len() as u64), ("edition", 1)] {
            transaction.open_table(TableDefinition::<&str, u64>::new("meta")).unwrap().insert(key, value).unwrap();
        }
        let batches = TableDefinition::<u128, &[u8]>::new("batches");
        transaction.open_table(batches).unwrap().insert(last_id, &batch[..]).unwrap();
        transaction.commit().unwrap();
    }

    /// The stored texts of its prompts, queries and errors, in order.
    pub fn texts(&self) -> Vec<String> {
        self.events().iter().filter_map(|event| Some(event["text"].as_str()?.to_owned())).collect()
    }
}

/// Where the query leads without a search.
pub fn wormhole(shop: &Sandbox, query: &str) -> Option<String> {
    let answer = shop.find_with(query, &["--no-learn"]);
    (answer["tier"] == "wormhole").then(|| answer.first().to_owned())
}

/// The files below a folder that hold a text, apart from the index, which is of the workspace's own files.
pub fn holders(folder: &Path, text: &str) -> Vec<String> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let holds = |path: &Path| fs::read(path).is_ok_and(|bytes| memchr::memmem::find(&bytes, text.as_bytes()).is_some());
    let found = paths.flat_map(|path| match path.is_dir() {
        true => holders(&path, text),
        false => Vec::from_iter(holds(&path).then(|| path.display().to_string())),
    });
    found.collect()
}

#[track_caller]
pub fn assert_erased(shop: &Sandbox, text: &str) {
    assert!(!shop.run(&["export"]).exits(0).stdout.contains(text));
    assert_eq!(holders(&shop.state_dir(), text), [""; 0]);
}
