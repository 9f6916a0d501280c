//! Tells a running program's output from a file that someone has saved.

use std::path::Path;

use xxhash_rust::xxh3::Xxh3;

use crate::base::logs;
use crate::base::read::read;
use crate::git::commit_index::CommitIndex;
use crate::index::{FileId, Index, MAX_WORDS_BYTES, Role};

const PROSE_EXTENSIONS: [&str; 4] = ["md", "mdx", "rst", "adoc"];

/// Whether a file has only grown at its end since the index `before`, and is not of a kind that people write: code, prose, or
/// anything else that has been committed.
pub fn is_appended(root: &Path, before: &Index, file: FileId, commits: Option<&CommitIndex>) -> bool {
    let old = before.file(file);
    let path = &old.path;
    let is_committed = commits.is_some_and(|commits| commits.file(path.as_str()).is_some());
    // Programs add to files of records even when those are committed.
    let is_written_by_hand = before.role(file).is(Role::CODE)
        || PROSE_EXTENSIONS.contains(&path.extension())
        || (is_committed && !logs::is_named_like_records(path));
    if is_written_by_hand {
        return false;
    }
    read(root, path, MAX_WORDS_BYTES as u64).is_ok_and(|contents| starts_with_digest(&contents, old.digest))
}

/// Whether some first lines of `contents` have this digest.
fn starts_with_digest(contents: &[u8], digest: u64) -> bool {
    let mut hasher = Xxh3::new();
    contents.split_inclusive(|&byte| byte == b'\n').any(|line| {
        hasher.update(line);
        hasher.digest() == digest
    })
}
