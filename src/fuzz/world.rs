//! A small workspace and a small memory, and the questions that must get a sound answer from whatever was parsed.

use std::fs;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};

use crate::base::rel_path::RelPath;
use crate::base::stamp::Stamp;
use crate::git::commit_index::CommitIndex;
use crate::index::{Checkout, Index, IndexWriter, Library, Source, Work};
use crate::memory::Network;
use crate::memory::event::Event;
use crate::protocol::uses::UsesRequest;
use crate::protocol::{Asker, FindRequest, NextRequest};
use crate::rank::model::Models;
use crate::rank::{self, Scope, Without};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/outline");
const NOW: i64 = 1_767_225_600_000;

/// A file in each language, sorted.
pub fn files() -> &'static [(RelPath, String)] {
    static FILES: LazyLock<Vec<(RelPath, String)>> = LazyLock::new(|| {
        let paths = fs::read_dir(ROOT).unwrap().map(|entry| entry.unwrap().path());
        let read = |path: &Path| (RelPath::below(Path::new(ROOT), path).unwrap(), fs::read_to_string(path).unwrap());
        let mut files: Vec<_> = paths.map(|path| read(&path)).collect();
        files.sort();
        files
    });
    &FILES
}

/// The writer of an index of those files.
pub fn index(library: Library) -> IndexWriter {
    let mut writer = IndexWriter::new(Arc::new(library));
    let changed = files().iter().map(|(path, _)| (path.clone(), Stamp::default())).collect();
    writer.update(&Checkout(Path::new(ROOT)), changed, &Work::default()).unwrap();
    writer
}

/// The lines of an export after its header, with an event of every kind.
pub fn export() -> Vec<Value> {
    let cue = json!({"text": "ledger balance", "terms": {"ledger": 40, "balanc": 30}});
    let place = json!({"path": "ledger.py", "line": 9, "end_line": 14, "symbol": "Ledger", "symbol_terms": ["entri"]});
    let results = json!({"results": ["ledger.py", "pool.rs"], "confidence": 0.8, "tier": "search", "index": "0f"});
    let file = json!({"path": "pool.rs", "verdict": "good", "likely": {"ring.c": 500}});
    let other = json!({"from": "old.rs", "to": "pool.rs", "all": false, "salt": "00", "digests": ["0a"]});
    let kinds = "prompt search grep answer hint read edit error write revert choice open prediction rename feedback pin unpin \
        end prompt edit end forget";
    let line = |(number, kind): (i64, &str)| {
        let millis = NOW - 3_600_000 + 1000 * number;
        let time = jiff::Timestamp::from_millisecond(millis).unwrap().to_string();
        let mut line = json!({"id": format!("{millis:012x}{:020x}", 1), "time": time, "session": "s", "kind": kind});
        let mut groups = vec![&cue, &file, &results, &other];
        if number % 3 == 0 {
            groups.push(&place);
        }
        for fields in groups {
            line.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        }
        // By way of an event, which keeps the fields of its kind.
        serde_json::to_value(serde_json::from_value::<Event>(line).unwrap()).unwrap()
    };
    (0..).zip(kinds.split(' ')).map(line).collect()
}

pub fn events() -> Vec<Event> {
    export().into_iter().map(|line| serde_json::from_value(line).unwrap()).collect()
}

/// With the shipped weights, shortly after those events.
pub fn scope<'a>(
    index: &'a Index,
    source: &'a dyn Source,
    network: &'a Network,
    commit_index: &'a CommitIndex,
) -> Scope<'a> {
    let models = Models::shipped();
    Scope {
        index,
        source,
        network,
        commit_index,
        models,
        tree: Default::default(),
        now: NOW,
        without: Without::default(),
    }
}

/// Asks `find`, also as if `query` were still being typed, `uses` and `next`. They must not panic, and must name only
/// files of the index.
pub fn ask(index: &Index, network: &Network, commit_index: &CommitIndex, query: &str) {
    let source = Checkout(Path::new(ROOT));
    let scope = scope(index, &source, network, commit_index);
    let asker = Asker { session: Some("s".into()), agent: None, learn: true };
    for symbol in query.split_whitespace().take(1).chain([query]) {
        let request = UsesRequest { symbol: symbol.to_owned(), limit: 3, globs: Vec::new(), nested_at: None };
        assert!(rank::uses::uses(&scope, &request).ok().is_none_or(|answer| answer.uses.len() <= answer.use_count()));
    }
    let (query, limit) = (query.to_owned(), 3);
    let find = FindRequest { query, limit, asker: asker.clone(), explain: true, ..FindRequest::default() };
    let typed = FindRequest { typing: true, ..find.clone() };
    let next =
        NextRequest { paths: vec![RelPath::new("ledger.py").unwrap()], is_change: false, limit, asker, explain: true };
    let [found, found_while_typing] = [find, typed].map(|request| rank::find(&scope, &request).unwrap().answer);
    for answer in [found, found_while_typing, rank::next(&scope, &next)] {
        assert!(answer.hits.len() <= limit);
        for hit in answer.hits {
            assert!(index.files().any(|(_, file)| file.path == hit.path), "{hit:?}");
            assert!(hit.lines().is_none_or(|lines| lines.first <= lines.last), "{hit:?}");
        }
    }
}
