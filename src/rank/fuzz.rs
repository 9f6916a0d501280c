//! Any text is a query, and any text can be remembered.

use super::{MAX_CUE_BYTES, cue_of, cue_of_failure};
use crate::base::text::{self, secrets};
use crate::fuzz;
use crate::git::commit_index::CommitIndex;
use crate::index::Library;
use crate::index::gram_query::GramQuery;
use crate::memory::Network;

const QUERIES: [&str; 11] = [
    "(class|struct) [A-Z]\\w+|return self",
    "where is the ledger's balance computed",
    "Pool::acquire",
    "src/ledger.py:12:4",
    "legder.py",
    "Traceback (most recent call last):\n  File \"/srv/app/ledger.py\", line 12, in total\nKeyError: 'a'",
    "at Scheduler.run(Scheduler.java:20)\n    at C:\\app\\emitter.js:3:9\nrouter.go:17 +0x1d",
    "if !self.config { `ring_push`(*c) } \"quoted text\"",
    "https://example.com/a/blob/main/pool.rs#L10-L20 app.ledger.Ledger",
    "export API_TOKEN=\"hunter2hunter2\" postgres://ann:s3cret@db/x Authorization: Bearer abcdef0123456789abcdef",
    r"(?i)(read|write)_[a-z]{2,}\b.*Lock$",
];
const WORDS: [&str; 10] = [" ", "ledger", "Pool", ".py", "fn ", "class ", " line ", "password=", "-----BEGIN ", "://"];

#[test]
fn damaged_queries_get_sound_answers() {
    let (writer, mut network) = (fuzz::index(Library::default()), Network::default());
    fuzz::events().iter().for_each(|event| network.learn(event));
    fuzz::run(1, |mutator| {
        let query = *mutator.pick(&QUERIES);
        let query = mutator.text(query, &WORDS);
        fuzz::ask(writer.index(), &network, &CommitIndex::default(), &query);
    });
}

#[test]
fn damaged_texts_are_cleaned_and_cut() {
    let writer = fuzz::index(Library::default());
    fuzz::run(8, |mutator| {
        let text = *mutator.pick(&QUERIES);
        let text = mutator.text(text, &WORDS);
        for cue in [cue_of(&text, writer.index()), cue_of_failure(&text, writer.index())].into_iter().flatten() {
            assert!(cue.text.len() <= MAX_CUE_BYTES);
        }
        let token = format!("ghp_{}", "aB3d".repeat(9));
        assert!(secrets::scrub(&format!("{text} {token}")).is_none_or(|clean| !clean.contains(&token)));
        assert!(!text::without_escape_codes(&text).contains('\x1b'));
        assert!(!text::printable(text.as_bytes()).contains(char::is_control));
        // Read as a pattern, the text must not lose a file that it matches.
        if let Ok(pattern) = regex::Regex::new(&text) {
            let grams = GramQuery::from_regex(&text);
            let passed: Vec<_> = writer.index().filtered(&grams).map(|(_, file)| &file.path).collect();
            for (path, _) in
                fuzz::files().iter().filter(|(_, contents)| contents.lines().any(|line| pattern.is_match(line)))
            {
                assert!(passed.contains(&path), "{text:?} matches in {path}");
            }
        }
    });
}
