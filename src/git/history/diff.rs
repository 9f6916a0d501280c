//! The files that commits changed. Renames are found from names and blob ids alone, because git's own detection reads
//! the blobs, which is slow and impossible in a partial clone.

use std::hash::Hash;
use std::io::BufRead;
use std::path::Path;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::plumbing::{Plumbing, Replies};
use super::{BlobId, ChangeKind, FileChange};
use crate::base::rel_path::RelPath;

/// How many of a commit's files are searched for renames, and how many are kept.
const MAX_RECORDS: usize = 50_000;
pub const MAX_CHANGES: usize = 500;

/// Git dies at a commit whose trees it lacks, and is started again after it. In a clone with no trees that would be
/// every commit.
const MAX_STARTS: usize = 4;

const DIFF_TREE: [&str; 10] = [
    "diff-tree",
    "--stdin",
    "--always",
    "--root",
    "-r",
    "-z",
    "--raw",
    "--no-abbrev",
    "--no-renames",
    "--ignore-submodules",
];

struct DiffRecord {
    change: FileChange,
    /// The old contents of a deleted file, or else the new.
    blob: BlobId,
}

/// Calls `found` with each commit of `ids` whose changes git can tell.
pub fn read_changes(root: &Path, mut ids: &[&str], mut found: impl FnMut(&str, Vec<FileChange>)) -> Result<()> {
    for _ in 0..MAX_STARTS {
        if ids.is_empty() {
            break;
        }
        let mut answered = 0;
        let finished = Plumbing::ask_all(root, &DIFF_TREE, ids, |replies| {
            while let Some(id) = read_field(replies)? {
                found(&String::from_utf8_lossy(&id), with_renames(read_records(replies)?));
                answered += 1;
            }
            Ok(())
        })?;
        ids = if finished { &[] } else { ids.get(answered + 1..).unwrap_or(&[]) };
    }
    Ok(())
}

/// Each record is two fields: `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`, and the name.
fn read_records(replies: &mut Replies) -> Result<Vec<DiffRecord>> {
    let mut records = Vec::new();
    while replies.fill_buf()?.starts_with(b":") {
        let (Some(details), Some(name)) = (read_field(replies)?, read_field(replies)?) else { break };
        let (kind, blob) = match details.split(|&byte| byte == b' ').collect::<Vec<_>>()[..] {
            _ if records.len() == MAX_RECORDS => continue,
            [_, _, _, new, b"A"] => (ChangeKind::Added, new),
            [_, _, old, _, b"D"] => (ChangeKind::Deleted, old),
            [_, _, _, new, _] => (ChangeKind::Modified, new),
            _ => continue,
        };
        if let (Some(path), Some(blob)) = (RelPath::from_bytes(&name), BlobId::from_hex(blob)) {
            records.push(DiffRecord { change: FileChange { path, kind }, blob });
        }
    }
    Ok(records)
}

fn read_field(replies: &mut Replies) -> Result<Option<Vec<u8>>> {
    let mut field = Vec::new();
    replies.read_until(0, &mut field)?;
    Ok((field.pop() == Some(0)).then_some(field))
}

/// Pairs deletions with additions, the surest evidence first.
fn with_renames(mut records: Vec<DiffRecord>) -> Vec<FileChange> {
    let name = |record: &DiffRecord| record.change.path.name().to_owned();
    if records.iter().any(|record| record.change.kind == ChangeKind::Deleted) {
        pair(&mut records, |record| Some((record.blob, name(record))));
        pair(&mut records, |record| Some(record.blob).filter(|blob| !blob.is_of_empty_file()));
        pair(&mut records, |record| Some(name(record)));
    }
    if records.len() > MAX_CHANGES {
        // A commit this large says little about its files, but memory must still follow the ones that it moved.
        records.sort_by_key(|record| !matches!(record.change.kind, ChangeKind::Renamed { .. }));
    }
    let mut changes: Vec<_> = records.into_iter().take(MAX_CHANGES).map(|record| record.change).collect();
    changes.shrink_to_fit();
    changes
}

/// Makes a rename of each deletion and addition that share a key with each other and with no third.
fn pair<K: Hash + Eq>(records: &mut Vec<DiffRecord>, key: impl Fn(&DiffRecord) -> Option<K>) {
    let mut groups: FxHashMap<K, (Vec<usize>, Vec<usize>)> = FxHashMap::default();
    for (at, record) in records.iter().enumerate() {
        match (&record.change.kind, key(record)) {
            (ChangeKind::Deleted, Some(key)) => groups.entry(key).or_default().0.push(at),
            (ChangeKind::Added, Some(key)) => groups.entry(key).or_default().1.push(at),
            _ => {}
        }
    }
    let mut is_paired = vec![false; records.len()];
    for (deleted, added) in groups.into_values() {
        if let ([deleted], [added]) = (&deleted[..], &added[..]) {
            records[*added].change.kind = ChangeKind::Renamed { from: records[*deleted].change.path.clone() };
            is_paired[*deleted] = true;
        }
    }
    let mut is_paired = is_paired.into_iter();
    records.retain(|_| is_paired.next() == Some(false));
}
