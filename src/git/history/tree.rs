//! Reads the files of past commits with no checkout.

use std::fmt;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ChildStdin;

use anyhow::{Context, Result};
use parking_lot::Mutex;

use super::plumbing::{Plumbing, read_object};
use crate::base::rel_path::RelPath;
use crate::git;

/// A SHA-1 or SHA-256 object id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlobId {
    bytes: [u8; 32],
    len: u8,
}

pub struct TreeReader {
    root: PathBuf,
    /// `None` after git has died, until the next read starts another.
    batch: Mutex<Option<(Plumbing, ChildStdin)>>,
}

impl TreeReader {
    pub fn open(root: &Path) -> Result<Self> {
        Ok(Self { root: root.to_owned(), batch: Mutex::new(Some(start_batch(root)?)) })
    }

    /// The commit's regular files, sorted: no links and no submodules.
    pub fn files(&self, commit: &str) -> Result<Vec<(RelPath, BlobId)>> {
        let listing = git::output(&self.root, &["ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit])?;
        let mut files: Vec<_> = listing.split(|&byte| byte == 0).filter_map(parse_entry).collect();
        files.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(files)
    }

    /// A blob's first `max_bytes`. One that a partial clone lacks is an error for that blob only, and is not fetched.
    pub fn read(&self, blob: BlobId, max_bytes: u64) -> Result<Vec<u8>> {
        let mut batch = self.batch.lock();
        let (mut git, mut requests) = batch.take().map_or_else(|| start_batch(&self.root), Ok)?;
        requests.write_all(format!("{blob}\n").as_bytes()).context("git cat-file has ended")?;
        let contents = read_object(&mut git.replies, max_bytes).with_context(|| format!("cannot read blob {blob}"))?;
        *batch = Some((git, requests));
        contents.with_context(|| format!("blob {blob} is not in this clone"))
    }
}

impl BlobId {
    pub(super) fn from_hex(hex: &[u8]) -> Option<Self> {
        if !matches!(hex.len(), 40 | 64) {
            return None;
        }
        let mut id = Self { bytes: [0; 32], len: hex.len() as u8 / 2 };
        let digit = |byte: u8| char::from(byte).to_digit(16);
        for (byte, pair) in id.bytes.iter_mut().zip(hex.chunks(2)) {
            *byte = (digit(pair[0])? << 4 | digit(pair[1])?) as u8;
        }
        Some(id)
    }

    pub(super) fn is_of_empty_file(self) -> bool {
        const SHA1: &[u8] = b"e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
        const SHA256: &[u8] = b"473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813";
        [SHA1, SHA256].into_iter().any(|hex| Self::from_hex(hex) == Some(self))
    }
}

impl fmt::Display for BlobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.bytes[..usize::from(self.len)].iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

fn start_batch(root: &Path) -> Result<(Plumbing, ChildStdin)> {
    Plumbing::start(root, &["cat-file", "--batch"])
}

/// An entry is `MODE TYPE ID\tNAME`, and a regular file's mode starts with 100.
fn parse_entry(entry: &[u8]) -> Option<(RelPath, BlobId)> {
    let (details, name) = entry.split_at(memchr::memchr(b'\t', entry)?);
    let id = details.strip_prefix(b"100")?.rsplit(|&byte| byte == b' ').next()?;
    Some((RelPath::from_bytes(&name[1..])?, BlobId::from_hex(id)?))
}
