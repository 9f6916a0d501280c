//! A file's id depends on how the index was built. No feature may, down to its last bit, or a refit is not repeatable.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::Timing;
use super::fitting::examples::Examples;
use super::model::Target;
use super::workings::{Collector, Outcome};
use crate::base::rel_path::RelPath;
use crate::base::stamp::Stamp;
use crate::fuzz;
use crate::git::commit_index::CommitIndex;
use crate::index::{Checkout, IndexWriter, Library, Work};
use crate::memory::Network;
use crate::protocol::{Asker, FindRequest, NextRequest};

const TARGETS: [Target; 3] = [Target::Find, Target::Usage, Target::Next];
const WORDS: [&str; 6] = ["ledger", "balance", "invoice", "refund", "total", "currency"];

#[test]
fn features_are_the_same_in_whatever_order_the_files_were_indexed() {
    let folder = tempfile::tempdir().unwrap();
    let mut paths = write_modules_that_import_each_other(folder.path());
    let forwards = examples(folder.path(), &paths);
    paths.reverse();
    let backwards = examples(folder.path(), &paths);

    for target in TARGETS {
        let rows = |examples: &Examples| examples.of(target)[0].rows.clone();
        let (forwards, backwards) = (rows(&forwards), rows(&backwards));
        assert!(!forwards.is_empty());
        assert_eq!(forwards.len(), backwards.len());
        for ((a, b), name) in forwards.iter().zip(&backwards).zip(target.features().iter().cycle()) {
            assert_eq!(a.to_bits(), b.to_bits(), "{name} is {a} or {b}");
        }
    }
}

fn write_modules_that_import_each_other(root: &Path) -> Vec<RelPath> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut paths = Vec::new();
    for name in WORDS.map(str::to_owned).into_iter().chain((0..40).map(|number| format!("part{number}"))) {
        let imports: String = WORDS.iter().filter(|_| rng.bool()).map(|word| format!("import {word}\n")).collect();
        let body: Vec<&str> = (0..rng.usize(1..30)).map(|_| rng.choice(WORDS).unwrap()).collect();
        let path = format!("{name}.py");
        fs::write(root.join(&path), format!("{imports}\ndef run():\n    return {}\n", body.join(" + "))).unwrap();
        paths.push(RelPath::new(&path).unwrap());
    }
    paths
}

/// Indexes the files one at a time, so that their ids follow the list.
fn examples(root: &Path, paths: &[RelPath]) -> Examples {
    let (source, mut writer) = (Checkout(root), IndexWriter::new(Arc::new(Library::default())));
    for path in paths {
        writer.update(&source, vec![(path.clone(), Stamp::default())], &Work::default()).unwrap();
    }
    let mut network = Network::default();
    fuzz::events().iter().for_each(|event| network.learn(event));
    let no_history = CommitIndex::default();
    let scope = fuzz::scope(writer.index(), &source, &network, &no_history);

    let wanted = [RelPath::new("ledger.py").unwrap()];
    let outcome = Outcome { files: &wanted, touched: &wanted };
    let asker = Asker { session: Some("s".into()), agent: None, learn: true };
    let query = "the refund of an invoice is missing from the balance".to_owned();
    let find = FindRequest { query, limit: 16, asker: asker.clone(), ..FindRequest::default() };
    let next = NextRequest { paths: wanted.to_vec(), asker, ..NextRequest::default() };
    let mut examples = Examples::new("shop");
    let mut collector = Collector { examples: &mut examples, targets: &TARGETS, group: "test" };
    collector.find(&scope, &find, Timing::Search, outcome).unwrap();
    collector.next(&scope, &next, outcome);
    examples
}
