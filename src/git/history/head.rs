//! Tells whether HEAD may have moved, cheaply enough to ask before every query.

use std::path::Path;

use crate::base::read::read;
use crate::base::rel_path::RelPath;
use crate::base::stamp::Stamp;
use crate::git::GitDirs;

/// Git follows no more symbolic refs than this.
const MAX_REF_DEPTH: usize = 5;
const MAX_REF_BYTES: u64 = 4096;

/// Differs whenever HEAD may name another commit, or reach more of them. It can also differ when it does not.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HeadStamp {
    /// What HEAD and the refs that it leads to say. Stamps would miss two commits in one clock tick.
    refs: Vec<Vec<u8>>,
    /// Of `packed-refs`, if the branch has no file of its own.
    packed: Option<Stamp>,
    shallow: Option<Stamp>,
}

impl HeadStamp {
    pub fn read(root: &Path) -> Self {
        let Some(dirs) = GitDirs::of(root) else { return Self::default() };
        let contents = |dir: &Path, name: &[u8]| read(dir, &RelPath::from_bytes(name)?, MAX_REF_BYTES).ok();
        let mut stamp = Self { shallow: Stamp::at(&dirs.common_dir.join("shallow")), ..Self::default() };
        stamp.refs.extend(contents(&dirs.git_dir, b"HEAD"));
        while stamp.refs.len() <= MAX_REF_DEPTH
            && let Some(name) = stamp.refs.last().and_then(|text| text.strip_prefix(b"ref:")).map(<[u8]>::trim_ascii)
        {
            if let Some(text) = contents(&dirs.common_dir, name).or_else(|| contents(&dirs.git_dir, name)) {
                stamp.refs.push(text);
                continue;
            }
            stamp.packed = Stamp::at(&dirs.common_dir.join("packed-refs"));
            // With reftable, HEAD's file is a dummy, and every update of a ref changes the list of tables.
            stamp.refs.extend(
                [&dirs.git_dir, &dirs.common_dir]
                    .map(|dir| contents(dir, b"reftable/tables.list"))
                    .into_iter()
                    .flatten(),
            );
            break;
        }
        stamp
    }
}
