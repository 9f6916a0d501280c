//! Follows long files that only grow, such as logs, without reading them whole.
//!
//! Words come from the start of a file, so more text at the end changes nothing but the filter. A file is taken to
//! have grown if that start and its old end are as they were. Its middle is not checked, so `grep` searches such a file
//! whatever its filter says, and it is read whole once it has come to rest.

use std::path::Path;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::grams::{AddedGrams, GRAM_LEN};
use super::{MAX_FILE_BYTES, MAX_WORDS_BYTES, Role, notebook};
use crate::base::read::read_range;
use crate::base::rel_path::RelPath;
use crate::base::stamp::Stamp;

/// Text that is inserted or removed anywhere before the old end moves these bytes.
const TAIL_BYTES: usize = 4096;
const REST: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct LongFiles(FxHashMap<RelPath, LongFile>);

pub struct LongFile {
    /// Its size is that of the bytes which are known.
    stamp: Stamp,
    head_digest: u64,
    tail_digest: u64,
    /// The size at which it was last read whole.
    whole_size: u64,
    grown_at: Option<Instant>,
}

impl LongFile {
    /// For a text file that was just read whole. People write code, and not only at its end. A notebook's words come
    /// from all over it, and a marked file is searched transcoded.
    pub fn of(path: &RelPath, stamp: Stamp, bytes: &[u8]) -> Option<Self> {
        let known = bytes.get(..stamp.size as usize)?;
        if known.len() <= MAX_WORDS_BYTES
            || Role::of(path).is(Role::CODE)
            || notebook::is_notebook(path)
            || encoding_rs::Encoding::for_bom(known).is_some()
        {
            return None;
        }
        let head_digest = xxh3_64(&known[..MAX_WORDS_BYTES]);
        Some(Self { stamp, head_digest, tail_digest: tail_digest(known), whole_size: stamp.size, grown_at: None })
    }

    fn may_have_grown_to(&self, stamp: Stamp) -> bool {
        // One write may be reported twice.
        let is_repeated = stamp == self.stamp && self.grown_at.is_some();
        // Reading it whole each time that it has grown by half keeps the total in proportion to its size.
        let most = (self.whole_size + self.whole_size / 2).min(MAX_FILE_BYTES);
        is_repeated || (stamp.inode == self.stamp.inode && (self.stamp.size + 1..=most).contains(&stamp.size))
    }
}

impl LongFiles {
    pub fn insert(&mut self, path: RelPath, file: LongFile) {
        self.0.insert(path, file);
    }

    pub fn remove(&mut self, path: &RelPath) {
        self.0.remove(path);
    }

    /// If the file has only grown, adds what is new to the grams that it had gained before.
    pub fn follow(
        &mut self,
        root: &Path,
        (path, stamp): &(RelPath, Stamp),
        gained: Option<&AddedGrams>,
    ) -> Option<AddedGrams> {
        let file = self.0.get_mut(path).filter(|file| file.may_have_grown_to(*stamp))?;
        let wanted = file.stamp.size - TAIL_BYTES as u64..stamp.size;
        let end = read_range(root, path, wanted.clone()).ok()?;
        if end.len() as u64 != wanted.end - wanted.start
            || xxh3_64(&end[..TAIL_BYTES]) != file.tail_digest
            || xxh3_64(&read_range(root, path, 0..MAX_WORDS_BYTES as u64).ok()?) != file.head_digest
        {
            return None;
        }
        (file.stamp, file.tail_digest, file.grown_at) = (*stamp, tail_digest(&end), Some(Instant::now()));
        // Some grams lie across the old end.
        Some(AddedGrams::of(&end[TAIL_BYTES + 1 - GRAM_LEN..], gained))
    }

    /// The stamp of a file that has grown, once it has come to rest.
    pub fn rested(&self, path: &RelPath, now: Instant) -> Option<Stamp> {
        let file = self.0.get(path)?;
        if now.duration_since(file.grown_at?) >= REST { Some(file.stamp) } else { None }
    }
}

fn tail_digest(bytes: &[u8]) -> u64 {
    xxh3_64(&bytes[bytes.len() - TAIL_BYTES..])
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::sync::Arc;

    use super::*;
    use crate::index::gram_query::GramQuery;
    use crate::index::{Checkout, IndexWriter, Work};

    #[test]
    fn a_file_that_has_come_to_rest_is_indexed_as_a_fresh_one() {
        let (folder, path) = (tempfile::tempdir().unwrap(), RelPath::new("run.log").unwrap());
        let (root, mut file) = (folder.path(), std::fs::File::create(folder.path().join("run.log")).unwrap());
        let mut append = |text: &str| {
            file.write_all(text.as_bytes()).unwrap();
            (path.clone(), Stamp::at(&path.to_path(root)).unwrap())
        };
        let [mut writer, mut fresh] = [(); 2].map(|()| IndexWriter::new(Arc::default()));
        writer.update(&Checkout(root), vec![append(&"all is well\n".repeat(60_000))], &Work::default()).unwrap();
        assert!(writer.follow_growth(root, &append("the kiln ")));
        let last = append("is cold\n");
        assert!(writer.follow_growth(root, &last));
        let [held, absent] =
            ["well\nthe kiln is cold", "the glaze ran"].map(|text| GramQuery::literal(text.as_bytes()));
        let index = writer.index();
        assert_eq!([&held, &absent].map(|grams| index.filtered(grams).count()), [1, 0]);
        assert_eq!(index.to_search(&absent).count(), 1);

        assert!(writer.rested(Instant::now()).is_empty());
        writer.update(&Checkout(root), writer.rested(Instant::now() + REST), &Work::default()).unwrap();
        fresh.update(&Checkout(root), vec![last], &Work::default()).unwrap();
        assert_eq!(writer.index().fingerprint(), fresh.index().fingerprint());
        assert_eq!([&held, &absent].map(|grams| writer.index().to_search(grams).count()), [1, 0]);
    }
}
