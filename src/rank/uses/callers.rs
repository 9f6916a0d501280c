//! A few of a function's callers, found with so little work that any `find` can afford it.

use super::mentions::{Mention, Mentions};
use super::symbol::{Symbol, is_word_char};
use crate::base::text;
use crate::index::gram_query::GramQuery;
use crate::index::outline::Kind;
use crate::index::{Contents, FileId, Posting, Role};
use crate::protocol::uses::{Callers, Use};
use crate::rank::Scope;

/// The most files that are read, and the most bytes after which no other is begun.
const MAX_FILES: usize = 12;
const MAX_BYTES: usize = 384 << 10;
/// The calls of a name that more files define are mostly those of its namesakes.
const MAX_DEFINERS: usize = 3;
/// A name in more files than this is a common word, and a few of its calls say nothing.
const MAX_HOLDERS: usize = 2000;
const COMMENT_MARKS: [&str; 6] = ["//", "/*", "* ", "# ", "-- ", "\"\"\""];

/// At most `limit` callers of the function with exactly this name. None if there are none to trust.
pub fn callers(scope: &Scope, name: &str, limit: usize) -> Option<Callers> {
    let holders = scope.index.holders(text::terms(name).last()?);
    if *holders.count_bounds().start() > MAX_HOLDERS {
        return None;
    }
    let holders = holders.to_vec();
    if holders.len() > MAX_HOLDERS || scope.index.definers(name).nth(MAX_DEFINERS).is_some() {
        return None;
    }
    let (symbol, files) = (Symbol { name: name.to_owned(), owner: None }, likely_files(scope, name, &holders));
    let (mut calls, mut files_read, mut bytes_read) = (Vec::<Use>::new(), 0, 0);
    for &file in files.iter().take(MAX_FILES) {
        if bytes_read > MAX_BYTES || calls.iter().filter(|call| !call.is_test).count() > limit {
            break;
        }
        let text = scope.text(file).unwrap_or_default();
        calls.extend(calls_in(scope, &symbol, file, &text, limit.saturating_add(1)));
        files_read += 1;
        bytes_read += text.len();
    }
    calls.sort_by_key(|call| call.is_test);
    let is_partly_read = |&file: &FileId| scope.index.file(file).contents == Contents::LongText;
    let has_more = calls.len() > limit || files_read < files.len() || files.iter().any(is_partly_read);
    calls.truncate(limit);
    if calls.is_empty() { None } else { Some(Callers { name: symbol.name, calls, has_more }) }
}

/// The files of code that may hold the very spelling, the product's own first. One more than is read.
fn likely_files(scope: &Scope, name: &str, holders: &[Posting]) -> Vec<FileId> {
    let grams = GramQuery::literal(name.as_bytes());
    let promise = |posting: &Posting| {
        let role = scope.index.role(posting.file);
        let worth = if role.is_source() { 1.0 } else { 0.001 };
        (posting.file, if role.is(Role::CODE) { worth * f32::from(posting.count()) } else { 0.0 })
    };
    let may_hold = |file| scope.index.filter(file).is_some_and(|filter| filter.passes(&grams));
    scope.best_allowed(holders.iter().map(promise), MAX_FILES + 1, may_hold).into_iter().map(|(file, _)| file).collect()
}

/// The first call in each definition.
fn calls_in(scope: &Scope, symbol: &Symbol, file: FileId, text: &str, limit: usize) -> Vec<Use> {
    let definitions = scope.index.definitions(file);
    let mentions = Mentions::new(symbol, scope.path(file), text, &definitions);
    let (mut calls, mut seen) = (Vec::new(), Vec::new());
    for mention in mentions.iter().filter(|mention| mention.defines.is_none()) {
        let caller = mention.within.map(|within| within.line);
        if !seen.contains(&caller) && is_call(symbol, &mentions, &mention) {
            seen.push(caller);
            calls.push(mentions.to_use(&mention));
            if calls.len() == limit {
                break;
            }
        }
    }
    calls
}

/// Tells a call from a comment, an import, a prototype, and a variable of the same name.
fn is_call(symbol: &Symbol, mentions: &Mentions, mention: &Mention) -> bool {
    let (before, after) = mentions.sides(mention);
    if COMMENT_MARKS.iter().any(|mark| before.trim_start().starts_with(mark)) || before.ends_with(['`', '"', '\'']) {
        return false;
    }
    let has_arguments = ["(", "!(", "::<"].iter().any(|opener| after.starts_with(opener));
    if mention.within.is_some_and(|within| matches!(within.kind, Kind::Function | Kind::Value)) {
        // Ruby and the shell need no brackets, and a callback has none. Few variables share a name of several words.
        return has_arguments || before.ends_with('<') || text::parts(&symbol.name).len() > 1;
    }
    let before = before.trim_end();
    let follows_type = before.ends_with(|c| is_word_char(c) || c == '*' || c == '&') && !before.ends_with("await");
    has_arguments && !follows_type
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::base::rel_path::RelPath;
    use crate::base::stamp::Stamp;
    use crate::git::commit_index::CommitIndex;
    use crate::index::{Checkout, IndexWriter, Work};
    use crate::memory::Network;
    use crate::rank::Without;
    use crate::rank::model::Models;

    /// The callers of `dial`, as `path:line`, and whether there may be more.
    fn check(files: &[(&str, &str)], limit: usize) -> Option<(Vec<String>, bool)> {
        let (root, mut writer) = (tempfile::tempdir().unwrap(), IndexWriter::new(Arc::default()));
        files.iter().for_each(|(path, text)| std::fs::write(root.path().join(path), text).unwrap());
        let changed = files.iter().map(|(path, _)| (RelPath::new(path).unwrap(), Stamp::default())).collect();
        let source = &Checkout(root.path());
        writer.update(source, changed, &Work::default()).unwrap();
        let (network, commit_index, models) = (&Network::default(), &CommitIndex::default(), Models::shipped());
        let scope = Scope {
            index: writer.index(),
            source,
            network,
            commit_index,
            models,
            tree: Default::default(),
            now: 0,
            without: Without::default(),
        };
        let found = callers(&scope, "dial", limit)?;
        Some((found.calls.iter().map(|call| format!("{}:{}", call.path, call.line)).collect(), found.has_more))
    }

    #[test]
    fn only_calls_count_and_each_caller_once() {
        let files = [
            ("a_test.py", "def test_it():\n    dial(1)\n"),
            (
                "app.py",
                "from net import dial\ndef run():\n    # dial(0)\n    dial = 1\n    dial(1)\n    dial(2)\ndial(3)\n",
            ),
            ("net.h", "int dial(int port);\n"),
            ("net.py", "def dial(port):\n    pass\n"),
            ("notes.md", "Call dial(1).\n"),
        ];
        assert_eq!(check(&files, 5), Some((["app.py:5", "app.py:7", "a_test.py:2"].map(Into::into).into(), false)));
        assert_eq!(check(&files, 1), Some((vec!["app.py:5".into()], true)));
        assert_eq!(check(&files[2..], 5), None);
    }

    #[test]
    fn a_name_with_many_definitions_has_none() {
        assert_eq!(check(&["a.py", "b.py", "c.py", "d.py"].map(|path| (path, "def dial(): pass\ndial()\n")), 5), None);
    }
}
