//! Commit objects, and a cache of them that is damaged behind its checksum.

use std::sync::Arc;

use super::{ChangeKind, Commit, FileChange, message};
use crate::fuzz::{self, Reach};
use crate::git::commit_index::{CommitIndex, CommitTerms};
use crate::index::Library;
use crate::memory::Network;

const OBJECT: &str = "tree 0\ncommitter C <c@example.com> 1767225600 -0800\nencoding ISO-8859-1\n\n\
    Mend the ledger's balance\n\nIt drifted.\n\nSigned-off-by: C\n";

fn commits() -> Vec<Arc<Commit>> {
    let path = |number: usize| fuzz::files()[number % 20].0.clone();
    let commit = |number: usize| {
        let kinds =
            [ChangeKind::Added, ChangeKind::Modified, ChangeKind::Deleted, ChangeKind::Renamed { from: path(number) }];
        let changes = (number + 9..).zip(kinds).map(|(file, kind)| FileChange { path: path(file), kind }).collect();
        Commit { changes, ..message::parse(&number.to_string(), OBJECT.as_bytes()) }.into()
    };
    (0..6).map(commit).collect()
}

#[test]
fn damaged_commits() {
    let (writer, sound, mut reach) = (fuzz::index(Library::default()), commits(), Reach::default());
    let stored = postcard::to_stdvec(&sound).unwrap();
    fuzz::run(2, |mutator| {
        let object = match mutator.random.bool() {
            true => mutator.bytes(OBJECT.as_bytes()),
            false => mutator.text(OBJECT, &["\n\n", "9223372036854775807", "encoding UTF-16\n"]).into(),
        };
        let parsed = Commit { changes: sound[0].changes.clone(), ..message::parse("new", &object) };
        assert!(parsed.subject.len() <= 300 && parsed.body.len() <= 400);
        let cached = reach.note(postcard::from_bytes::<Vec<Arc<Commit>>>(&mutator.bytes(&stored)).ok());
        let mut commits = cached.unwrap_or_else(|| sound.clone());
        commits.insert(mutator.random.usize(..=commits.len()), parsed.into());
        let commit_index = CommitIndex::new(&commits, &mut CommitTerms::default());
        fuzz::ask(writer.index(), &Network::default(), &commit_index, "ledger balance");
    });
    reach.check();
}
