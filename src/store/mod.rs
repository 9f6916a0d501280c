//! The memory's file: an ordered log of opaque records and one checkpoint, in redb. No other module names redb.
//!
//! Every commit is durable and uses quick repair, so a killed daemon loses nothing that it acknowledged and reopens in
//! milliseconds. Other processes may read while the daemon writes.

use std::ops::Bound;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use redb::{
    Builder, ConcurrencyMode, Database, DatabaseError, ReadOnlyDatabase, ReadTransaction, ReadableDatabase,
    ReadableTable, ReadableTableMetadata, StorageError, TableDefinition, TableError,
};

/// The version of the tables and of the events in them. A store with a higher one is refused untouched.
pub const FORMAT_VERSION: u32 = 1;

const META: TableDefinition<&str, u32> = TableDefinition::new("meta");
const EVENTS: TableDefinition<u128, &[u8]> = TableDefinition::new("events");
/// The checkpoint, in pieces, because redb rounds a value's space up to a power of two.
const CHECKPOINT: TableDefinition<u32, &[u8]> = TableDefinition::new("checkpoint");
const PIECE_BYTES: usize = 63 << 10;
const CACHE_BYTES: usize = 4 << 20;

pub struct Store {
    path: PathBuf,
    handle: Handle,
}

enum Handle {
    Writer(Database),
    Reader(ReadOnlyDatabase),
    /// After a failed write redb has to be opened again, which the next call does.
    Failed,
    Closed,
}

impl Store {
    /// Opens or makes the store. A damaged file is set aside, never deleted, and the message says where.
    pub fn open(path: &Path) -> Result<(Self, Option<String>)> {
        if let Ok(Ok(reader)) = catch_unwind(|| builder().open_read_only(path)) {
            // A writer changes the file just by opening it, so the version is looked at first.
            if let Ok(Ok(version)) = catch_unwind(AssertUnwindSafe(|| format_version(&reader.begin_read()?))) {
                refuse_newer(path, version)?;
            }
        }
        let (database, warning) = match open_writer(path)? {
            Ok(database) => (database, None),
            Err(damage) => {
                let aside = path.with_extension(format!("damaged-{}", jiff::Timestamp::now().as_millisecond()));
                std::fs::rename(path, &aside).with_context(|| format!("cannot set {} aside", path.display()))?;
                let warning = format!("the memory was damaged ({damage}) and was set aside as {}", aside.display());
                (open_writer(path)?.map_err(|damage| anyhow!(damage))?, Some(warning))
            }
        };
        Ok((Self { path: path.to_owned(), handle: Handle::Writer(database) }, warning))
    }

    pub fn open_read_only(path: &Path) -> Result<Self> {
        let opened = catch_unwind(|| builder().open_read_only(path)).map_err(|_| anyhow!("it is damaged"))?;
        let reader = opened.with_context(|| format!("cannot read {}", path.display()))?;
        refuse_newer(path, format_version(&reader.begin_read()?)?)?;
        Ok(Self { path: path.to_owned(), handle: Handle::Reader(reader) })
    }

    /// Adds records, and replaces the checkpoint if there is one with its version, in one durable commit.
    pub fn append(&mut self, records: &[(u128, Vec<u8>)], checkpoint: Option<(u32, &[u8])>) -> Result<()> {
        self.reopen()?;
        let Handle::Writer(database) = &self.handle else { bail!("the memory is not open for writing") };
        commit(database, records, checkpoint).inspect_err(|_| self.handle = Handle::Failed)
    }

    /// Calls `each` with up to `limit` records whose ids are greater than `id`, in order.
    pub fn events_after(&mut self, id: u128, limit: usize, mut each: impl FnMut(u128, &[u8])) -> Result<()> {
        for record in self.read()?.open_table(EVENTS)?.range((Bound::Excluded(id), Bound::Unbounded))?.take(limit) {
            let (id, bytes) = record?;
            each(id.value(), bytes.value());
        }
        Ok(())
    }

    pub fn event_count(&mut self) -> Result<u64> {
        Ok(self.read()?.open_table(EVENTS)?.len()?)
    }

    /// The checkpoint, if there is one of this version.
    pub fn checkpoint(&mut self, version: u32) -> Result<Option<Vec<u8>>> {
        let transaction = self.read()?;
        if transaction.open_table(META)?.get("checkpoint")?.map(|stored| stored.value()) != Some(version) {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        for piece in transaction.open_table(CHECKPOINT)?.range(0..)? {
            bytes.extend(piece?.1.value());
        }
        Ok(Some(bytes))
    }

    pub fn close(&mut self) {
        self.handle = Handle::Closed;
    }

    fn read(&mut self) -> Result<ReadTransaction> {
        self.reopen()?;
        match &self.handle {
            Handle::Writer(database) => Ok(database.begin_read()?),
            Handle::Reader(database) => Ok(database.begin_read()?),
            Handle::Failed | Handle::Closed => bail!("the memory is closed"),
        }
    }

    fn reopen(&mut self) -> Result<()> {
        if matches!(self.handle, Handle::Failed) {
            self.handle = Handle::Writer(builder().open(&self.path)?);
        }
        Ok(())
    }
}

fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_cache_size(CACHE_BYTES).set_concurrency_mode(ConcurrencyMode::SingleWriter);
    builder
}

/// The inner error describes damage to the file. The outer one is any other failure, such as a full disk.
fn open_writer(path: &Path) -> Result<Result<Database, String>> {
    use std::io::ErrorKind::{InvalidData, UnexpectedEof};
    let open = || -> Result<Database> {
        let database = builder().create(path)?;
        let version = format_version(&database.begin_read()?)?;
        refuse_newer(path, version)?;
        if version.is_none() {
            commit(&database, &[], None)?;
        }
        Ok(database)
    };
    let Ok(opened) = catch_unwind(open) else { return Ok(Err("it cannot be parsed".into())) };
    match opened {
        Ok(database) => Ok(Ok(database)),
        Err(error) => {
            let storage = match (error.downcast_ref(), error.downcast_ref()) {
                (Some(DatabaseError::Storage(storage)), _) | (_, Some(TableError::Storage(storage))) => Some(storage),
                _ => error.downcast_ref(),
            };
            match storage {
                Some(StorageError::Corrupted(_)) => Ok(Err(error.to_string())),
                Some(StorageError::Io(io)) if matches!(io.kind(), InvalidData | UnexpectedEof) => {
                    Ok(Err(io.to_string()))
                }
                _ => Err(error).with_context(|| format!("cannot open {}", path.display())),
            }
        }
    }
}

/// None for a store that was just made.
fn format_version(transaction: &ReadTransaction) -> Result<Option<u32>> {
    match transaction.open_table(META) {
        Err(TableError::TableDoesNotExist(_)) => Ok(None),
        table => Ok(table?.get("format")?.map(|version| version.value())),
    }
}

fn refuse_newer(path: &Path, version: Option<u32>) -> Result<()> {
    match version {
        Some(version) if version > FORMAT_VERSION => bail!(
            "{} has format version {version}, and this brainbox reads up to {FORMAT_VERSION}; upgrade brainbox",
            path.display()
        ),
        _ => Ok(()),
    }
}

fn commit(database: &Database, records: &[(u128, Vec<u8>)], checkpoint: Option<(u32, &[u8])>) -> Result<()> {
    let mut transaction = database.begin_write()?;
    transaction.set_quick_repair(true);
    {
        let (mut meta, mut events) = (transaction.open_table(META)?, transaction.open_table(EVENTS)?);
        meta.insert("format", FORMAT_VERSION)?;
        for (id, bytes) in records {
            events.insert(id, bytes.as_slice())?;
        }
        if let Some((version, bytes)) = checkpoint {
            meta.insert("checkpoint", version)?;
            transaction.delete_table(CHECKPOINT)?;
            let mut pieces = transaction.open_table(CHECKPOINT)?;
            for (number, piece) in (0..).zip(bytes.chunks(PIECE_BYTES)) {
                pieces.insert(number, piece)?;
            }
        }
    }
    Ok(transaction.commit()?)
}
