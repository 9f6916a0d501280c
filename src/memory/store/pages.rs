//! The network's file: checked values under numbers, and one long head that says what they are.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result};
use redb::{ReadOnlyTable, ReadableTable, TableDefinition};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::database::{Check, Database, guarded, remove};
use crate::base::access::Access;

const PAGES: TableDefinition<u64, &[u8]> = TableDefinition::new("pages");
/// The head is in pieces, because redb rounds a value's space up to a power of two.
const HEAD: TableDefinition<u64, &[u8]> = TableDefinition::new("head");
const PIECE_BYTES: usize = 63 << 10;

/// The file as one commit left it. Later commits, and the file's deletion, change nothing that this reads.
pub struct Pages {
    pages: ReadOnlyTable<u64, &'static [u8]>,
    head: ReadOnlyTable<u64, &'static [u8]>,
    database: Arc<Database>,
    /// Shared by the file's commits, since copies of a network share what they have read.
    has_failed: Arc<AtomicBool>,
}

impl Pages {
    pub fn open(path: &Path, access: Access) -> Result<Self> {
        guarded(|| Self::latest(Arc::new(Database::open(path, access, Check::Header)?)))
    }

    /// Starts a new file, in place of any other.
    pub fn create(path: &Path, head: &[u8], pages: &[(u64, Option<Vec<u8>>)]) -> Result<Self> {
        let created = commit(Arc::new(Database::create(path)?), head, pages);
        if created.is_err() {
            let _ = remove(path);
        }
        created
    }

    pub fn delete(path: &Path) -> Result<()> {
        remove(path)
    }

    /// Replaces the head and writes or removes pages, in one commit.
    pub fn update(&self, head: &[u8], pages: &[(u64, Option<Vec<u8>>)]) -> Result<Self> {
        // redb hands back what the last commit replaced only in a later one. Without this empty one, the file would
        // need room for three versions of its busy pages.
        let emptied = guarded(|| self.database.write(|_| Ok(())));
        let updated = self.noting_failure(emptied.and_then(|()| commit(self.database.clone(), head, pages)))?;
        Ok(Self { has_failed: self.has_failed.clone(), ..updated })
    }

    pub fn head(&self) -> Result<Vec<u8>> {
        guarded(|| {
            let mut head = Vec::new();
            for piece in self.head.range(0..)? {
                let (number, bytes) = piece?;
                head.extend(unseal(number.value(), bytes.value())?);
            }
            Ok(head)
        })
    }

    /// Reads a page that must be there.
    pub fn read<T>(&self, number: u64, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        let read = || parse(unseal(number, self.pages.get(number)?.context("a page is missing")?.value())?);
        self.noting_failure(guarded(read))
    }

    /// Whether a read or a write has gone wrong, so that the file is of no more use.
    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Relaxed)
    }

    fn noting_failure<T>(&self, outcome: Result<T>) -> Result<T> {
        if outcome.is_err() {
            self.has_failed.store(true, Relaxed);
        }
        outcome
    }

    fn latest(database: Arc<Database>) -> Result<Self> {
        let transaction = database.read()?;
        let (pages, head) = (transaction.open_table(PAGES)?, transaction.open_table(HEAD)?);
        Ok(Self { pages, head, database, has_failed: Arc::default() })
    }
}

fn commit(database: Arc<Database>, head: &[u8], pages: &[(u64, Option<Vec<u8>>)]) -> Result<Pages> {
    guarded(|| {
        database.write(|transaction| {
            transaction.delete_table(HEAD)?;
            let mut table = transaction.open_table(HEAD)?;
            for (number, piece) in (0..).zip(head.chunks(PIECE_BYTES)) {
                table.insert(number, seal(number, piece).as_slice())?;
            }
            let mut table = transaction.open_table(PAGES)?;
            for (number, bytes) in pages {
                match bytes {
                    Some(bytes) => table.insert(number, seal(*number, bytes).as_slice())?,
                    None => table.remove(number)?,
                };
            }
            Ok(())
        })?;
        Pages::latest(database)
    })
}

/// redb checks its own checksums only in a repair, so each value carries one.
fn seal(number: u64, bytes: &[u8]) -> Vec<u8> {
    [&checksum(number, bytes), bytes].concat()
}

fn unseal(number: u64, sealed: &[u8]) -> Result<&[u8]> {
    let whole = sealed.split_first_chunk().filter(|(stored, bytes)| **stored == checksum(number, bytes));
    Ok(whole.context("a checksum is wrong")?.1)
}

fn checksum(number: u64, bytes: &[u8]) -> [u8; 4] {
    (xxh3_64_with_seed(bytes, number) as u32).to_le_bytes()
}
