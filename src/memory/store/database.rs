//! What both files need of redb: opening, durable commits, and telling damage from other failures.

use std::fmt;
use std::io::ErrorKind;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use anyhow::{Context, Result, bail};
use redb::{
    Builder, CommitError, ConcurrencyMode, DatabaseError, ReadOnlyDatabase, ReadTransaction, ReadableDatabase,
    StorageError, TableError, TransactionError, WriteTransaction,
};

use super::unsynced::Unsynced;
use crate::base::access::Access;
use crate::base::platform::files;

/// Small, because the network keeps its own hot part and the kernel caches the rest.
const CACHE_BYTES: usize = 2 << 20;

/// None once it is closed.
pub struct Database(Option<Handle>);

enum Handle {
    Writer(redb::Database),
    Reader(ReadOnlyDatabase),
}

/// How much of a file is checked as it is opened.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Check {
    Header,
    /// The checksum of every page in use, so that a flipped bit in a key or a branch cannot hide records.
    Pages,
}

/// The file's contents are wrong, as opposed to out of reach or out of room.
#[derive(Debug)]
pub struct Damage(pub String);

impl Database {
    /// Makes an empty database in place of any file at `path`. Whoever has the old one open can go on reading it.
    pub fn create(path: &Path) -> Result<Self> {
        remove(path)?;
        let database = builder().create(path).with_context(|| format!("cannot make {}", path.display()))?;
        Ok(Self(Some(Handle::Writer(database))))
    }

    /// The same for a file that nobody opens before it is closed and synced. Its commits do not wait for the disk.
    pub fn create_draft(path: &Path) -> Result<Self> {
        remove(path)?;
        let create =
            || anyhow::Ok(Builder::new().set_cache_size(CACHE_BYTES).create_with_backend(Unsynced::create(path)?)?);
        let database = create().with_context(|| format!("cannot make {}", path.display()))?;
        Ok(Self(Some(Handle::Writer(database))))
    }

    pub fn open(path: &Path, access: Access, check: Check) -> Result<Self> {
        let mut builder = builder();
        builder.set_check_integrity_on_open(check == Check::Pages);
        guarded(|| {
            let handle = if access.may_write() {
                Handle::Writer(builder.open(path)?)
            } else {
                Handle::Reader(builder.open_read_only(path)?)
            };
            Ok(Self(Some(handle)))
        })
    }

    pub fn read(&self) -> Result<ReadTransaction> {
        match self.0.as_ref().context("the memory is closed")? {
            Handle::Writer(database) => Ok(database.begin_read()?),
            Handle::Reader(database) => Ok(database.begin_read()?),
        }
    }

    pub fn close(&mut self) {
        // redb commits once more as it closes, which can panic on a damaged file.
        let _ = catch_unwind(AssertUnwindSafe(|| self.0 = None));
    }

    /// One durable commit. Quick repair lets the file reopen in milliseconds after a kill.
    pub fn write<T>(&self, change: impl FnOnce(&WriteTransaction) -> Result<T>) -> Result<T> {
        let Some(Handle::Writer(database)) = &self.0 else { bail!("the memory is not open for writing") };
        let mut transaction = database.begin_write()?;
        transaction.set_quick_repair(true);
        let outcome = change(&transaction)?;
        transaction.commit()?;
        Ok(outcome)
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.close();
    }
}

/// Runs code that uses redb. Every sign of a damaged file, a panic included, comes back as a `Damage`.
pub fn guarded<T>(action: impl FnOnce() -> Result<T>) -> Result<T> {
    match catch_unwind(AssertUnwindSafe(action)) {
        Err(_) => Err(Damage("it cannot be parsed".into()).into()),
        Ok(Err(error)) if is_damage(&error) => Err(Damage(error.to_string()).into()),
        Ok(outcome) => outcome,
    }
}

/// Deletes a file that may not be there.
pub fn remove(path: &Path) -> Result<()> {
    match files::discard(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot delete {}", path.display())),
    }
}

fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_cache_size(CACHE_BYTES).set_concurrency_mode(ConcurrencyMode::SingleWriter);
    builder
}

fn is_damage(error: &anyhow::Error) -> bool {
    let storage = match (error.downcast_ref(), error.downcast_ref(), error.downcast_ref(), error.downcast_ref()) {
        (Some(DatabaseError::Storage(storage)), ..)
        | (_, Some(TableError::Storage(storage)), ..)
        | (_, _, Some(TransactionError::Storage(storage)), _)
        | (.., Some(CommitError::Storage(storage))) => Some(storage),
        // Every table is made with its file, so one that is missing or of another type was overwritten.
        (_, Some(_), ..) => return true,
        _ => error.downcast_ref(),
    };
    match storage {
        Some(StorageError::Corrupted(_)) => true,
        Some(StorageError::Io(io)) => matches!(io.kind(), ErrorKind::InvalidData | ErrorKind::UnexpectedEof),
        _ => false,
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Damage {}
