//! The log: records in the order of their ids, kept in batches under the id of each batch's last.
//!
//! Damage may show at any call. The file is then set aside, never deleted, a new one is made of what can be read, and
//! the call goes on with that.

use std::fs::{self, File};
use std::ops::Bound::{Excluded, Unbounded};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use redb::{ReadableTable, TableDefinition};

use super::batch::{self, Form, Record};
use super::database::{Check, Damage, Database, guarded, remove};
use crate::base::access::Access;
use crate::base::platform::files;

/// The version of the tables and of the events in them. A store with a higher one is refused untouched.
pub const FORMAT_VERSION: u32 = 1;

/// `format`, the `count` of records, and the `edition`.
const META: TableDefinition<&str, u64> = TableDefinition::new("meta");
const BATCHES: TableDefinition<u128, &[u8]> = TableDefinition::new("batches");
const DRAFT_EXTENSION: &str = "draft";
const DAMAGED_EXTENSION: &str = "damaged-";
/// How much of a draft is written in one commit.
const DRAFT_COMMIT_BYTES: usize = 8 << 20;

pub struct Log {
    path: PathBuf,
    access: Access,
    /// None once closed, and after a failure, since redb then has to be opened again.
    database: Option<Database>,
    /// That of the next opening. A file that was just written is spared the full one, and the syncs that it takes.
    check: Check,
    is_closed: bool,
    warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub count: u64,
    pub last_id: u128,
    /// Drawn anew whenever the file is, so that a cache of another file is not taken for one of this.
    pub edition: u64,
}

/// A new file that will take the log's place whole, or not at all. It has no byte of the old one.
pub struct Draft {
    path: PathBuf,
    database: Database,
    held: Vec<Record>,
    held_bytes: usize,
}

impl Log {
    /// Opens the log. Its one writer also makes it.
    pub fn open(path: &Path, access: Access) -> Result<Self> {
        let mut log = Self {
            path: path.to_owned(),
            access,
            database: None,
            check: Check::Pages,
            is_closed: false,
            warnings: Vec::new(),
        };
        if access.may_write() {
            remove(&path.with_extension(DRAFT_EXTENSION))?;
            if !path.try_exists()? {
                log.replace_with(log.draft()?)?;
            }
            // A writer changes the file just by opening it, so the version is looked at first.
            if let Ok(version) = peek_at_version(path) {
                refuse_newer(path, version)?;
            }
        }
        log.extent()?;
        Ok(log)
    }

    pub fn extent(&mut self) -> Result<Extent> {
        self.attempt(|database| {
            let last_id = database.read()?.open_table(BATCHES)?.last()?.map_or(0, |(id, _)| id.value());
            Ok(Extent { count: number(database, "count")?, last_id, edition: number(database, "edition")? })
        })
    }

    /// Adds records that come after all others, in one durable commit.
    pub fn append(&mut self, records: &[Record]) -> Result<()> {
        self.attempt(|database| {
            // A commit that reported a failure may yet have reached the disk.
            let last_id = database.read()?.open_table(BATCHES)?.last()?.map_or(0, |(id, _)| id.value());
            splice(database, None, &records[records.partition_point(|record| record.id <= last_id)..], Form::Plain)
        })
    }

    /// The next few records after `id`, up to the end of a batch. There are none only at the end of the log.
    pub fn after(&mut self, id: u128) -> Result<Vec<Record>> {
        self.attempt(|database| {
            let batches = database.read()?.open_table(BATCHES)?;
            let Some((key, bytes)) = batches.range((Excluded(id), Unbounded))?.next().transpose()? else {
                return Ok(Vec::new());
            };
            let (_, mut records) = checked(key.value(), bytes.value())?;
            records.retain(|record| record.id > id);
            Ok(records)
        })
    }

    /// The greatest id that is not greater than this.
    pub fn last_up_to(&mut self, id: u128) -> Result<Option<u128>> {
        self.attempt(|database| {
            let batches = database.read()?.open_table(BATCHES)?;
            if let Some((key, bytes)) = batches.range(id..)?.next().transpose()?
                && let Some(record) = checked(key.value(), bytes.value())?.1.iter().rfind(|record| record.id <= id)
            {
                return Ok(Some(record.id));
            }
            Ok(batches.range(..id)?.next_back().transpose()?.map(|(key, _)| key.value()))
        })
    }

    /// When its folder was made, in Unix milliseconds, if the file system says.
    pub fn made_at(&self) -> Option<i64> {
        let made = self.path.parent()?.metadata().and_then(|folder| folder.created()).ok()?;
        Some(jiff::Timestamp::try_from(made).ok()?.as_millisecond())
    }

    /// Replaces all up to `last_id`, which ends what `after` gave, with those of the records that are to stay.
    pub fn thin_out(&mut self, last_id: u128, staying: &[Record]) -> Result<()> {
        self.attempt(|database| splice(database, Some(0..=last_id), staying, Form::Packed))
    }

    /// Deflates the plain batches at the end, once there are enough of them to gain by it.
    pub fn pack(&mut self) -> Result<()> {
        self.attempt(|database| {
            let mut plain = Vec::new();
            for batch in database.read()?.open_table(BATCHES)?.range(0..)?.rev() {
                let (key, bytes) = batch?;
                let (Form::Plain, records) = checked(key.value(), bytes.value())? else { break };
                plain.extend(records.into_iter().rev());
            }
            plain.reverse();
            if plain.iter().map(Record::size).sum::<usize>() < Form::Packed.capacity() {
                return Ok(());
            }
            splice(database, Some(plain[0].id..=u128::MAX), &plain, Form::Packed)
        })
    }

    pub fn draft(&self) -> Result<Draft> {
        ensure!(self.access.may_write() && !self.is_closed, "the memory is not open for writing");
        // A draft may be under way when damage shows and the salvage needs one too.
        let path = self.path.with_extension(DRAFT_EXTENSION);
        ensure!(!path.exists(), "the memory was found damaged while it was being rewritten; try again");
        let draft = Draft { database: Database::create_draft(&path)?, path, held: Vec::new(), held_bytes: 0 };
        draft.database.write(|transaction| {
            let mut meta = transaction.open_table(META)?;
            for (key, value) in [("format", FORMAT_VERSION.into()), ("count", 0), ("edition", fastrand::u64(..))] {
                meta.insert(key, value)?;
            }
            Ok(transaction.open_table(BATCHES).map(drop)?)
        })?;
        Ok(draft)
    }

    pub fn replace_with(&mut self, mut draft: Draft) -> Result<()> {
        draft.write()?;
        draft.database.close();
        File::options().write(true).open(&draft.path)?.sync_all()?;
        self.database = None;
        files::replace(&draft.path, &self.path).with_context(|| format!("cannot replace {}", self.path.display()))?;
        self.check = Check::Header;
        Ok(files::sync_folder(self.path.parent().unwrap_or(Path::new(".")))?)
    }

    /// What has been said of damage since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// The damaged files that were set aside and are still there.
    pub fn set_aside(&self) -> Vec<PathBuf> {
        let prefix = self.path.with_extension(DAMAGED_EXTENSION);
        let siblings = self.path.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
        let is_damaged =
            |path: &PathBuf| path.as_os_str().as_encoded_bytes().starts_with(prefix.as_os_str().as_encoded_bytes());
        siblings.map(|entry| entry.path()).filter(is_damaged).collect()
    }

    pub fn close(&mut self) {
        self.database = None;
        self.is_closed = true;
    }

    fn attempt<T>(&mut self, action: impl Fn(&Database) -> Result<T>) -> Result<T> {
        let error = match self.attempt_once(&action) {
            Ok(outcome) => return Ok(outcome),
            Err(error) => error,
        };
        match error.downcast::<Damage>() {
            Ok(damage) if self.access.may_write() => self.salvage(&damage).and_then(|()| self.attempt_once(&action)),
            Ok(damage) => bail!("{} is damaged ({damage})", self.path.display()),
            Err(error) => Err(error),
        }
    }

    fn attempt_once<T>(&mut self, action: impl Fn(&Database) -> Result<T>) -> Result<T> {
        ensure!(!self.is_closed, "the memory is closed");
        let outcome = guarded(|| match &self.database {
            Some(database) => action(database),
            None => {
                let opened = Database::open(&self.path, self.access, std::mem::replace(&mut self.check, Check::Pages));
                let database = opened.map_err(|error| match error.is::<Damage>() {
                    true => error,
                    false => error.context(format!("cannot open {}", self.path.display())),
                })?;
                refuse_newer(&self.path, number(&database, "format")?)?;
                action(self.database.insert(database))
            }
        });
        outcome.inspect_err(|_| self.database = None)
    }

    fn salvage(&mut self, damage: &Damage) -> Result<()> {
        let (mut draft, mut count) = (self.draft()?, 0);
        for record in batch::carve(&fs::read(&self.path)?) {
            draft.push(record)?;
            count += 1;
        }
        draft.write()?;
        let aside = self.path.with_extension(format!("{DAMAGED_EXTENSION}{}", jiff::Timestamp::now().as_millisecond()));
        // A link, and not a move, so that a crash here leaves the salvage to be done again.
        fs::hard_link(&self.path, &aside)
            .or_else(|_| fs::copy(&self.path, &aside).map(drop))
            .with_context(|| format!("cannot set {} aside", self.path.display()))?;
        self.replace_with(draft)?;
        let aside = aside.display();
        let warning = format!(
            "the memory was damaged ({damage}) and was set aside as {aside}; {count} events were saved from it"
        );
        log::warn!("{warning}");
        self.warnings.push(warning);
        Ok(())
    }
}

impl Draft {
    /// Ids must ascend.
    pub fn push(&mut self, record: Record) -> Result<()> {
        self.held_bytes += record.size();
        self.held.push(record);
        if self.held_bytes >= DRAFT_COMMIT_BYTES { self.write() } else { Ok(()) }
    }

    fn write(&mut self) -> Result<()> {
        let form = if self.held_bytes < Form::Packed.capacity() { Form::Plain } else { Form::Packed };
        self.held_bytes = 0;
        splice(&self.database, None, &std::mem::take(&mut self.held), form)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        self.database.close();
        let _ = remove(&self.path);
    }
}

/// Takes out the batches that end in a range and puts records in, in one commit.
fn splice(database: &Database, out: Option<RangeInclusive<u128>>, records: &[Record], form: Form) -> Result<()> {
    if out.is_none() && records.is_empty() {
        return Ok(());
    }
    let mut count = number(database, "count")? + records.len() as u64;
    database.write(|transaction| {
        let mut batches = transaction.open_table(BATCHES)?;
        if let Some(out) = out {
            let keys: Vec<u128> = batches.range(out)?.map(|batch| Ok(batch?.0.value())).collect::<Result<_>>()?;
            for key in keys {
                let bytes = batches.remove(key)?.ok_or_else(|| Damage("its keys are out of order".into()))?;
                count = count.saturating_sub(checked(key, bytes.value())?.1.len() as u64);
            }
        }
        for (last_id, batch) in form.batches(records) {
            batches.insert(last_id, batch.as_slice())?;
        }
        Ok(transaction.open_table(META)?.insert("count", count).map(drop)?)
    })
}

fn checked(key: u128, bytes: &[u8]) -> Result<(Form, Vec<Record>)> {
    let batch = batch::decode(bytes).filter(|(_, records)| records.last().is_some_and(|last| last.id == key));
    Ok(batch.ok_or_else(|| Damage("a checksum is wrong".into()))?)
}

fn number(database: &Database, key: &str) -> Result<u64> {
    let stored = database.read()?.open_table(META)?.get(key)?.map(|stored| stored.value());
    Ok(stored.ok_or_else(|| Damage(format!("it has no {key}")))?)
}

fn peek_at_version(path: &Path) -> Result<u64> {
    let version = |path: &Path, access, check| guarded(|| number(&Database::open(path, access, check)?, "format"));
    match version(path, Access::ReadOnly, Check::Header) {
        // A flipped bit can look like a later version.
        Ok(later) if later > FORMAT_VERSION.into() => version(path, Access::ReadOnly, Check::Pages),
        Err(error) if !error.is::<Damage>() => {
            // The file of a daemon that was killed opens only for a writer.
            let copy = path.with_extension(DRAFT_EXTENSION);
            let found =
                fs::copy(path, &copy).map_err(Into::into).and_then(|_| version(&copy, Access::Owner, Check::Pages));
            remove(&copy).and(found)
        }
        found => found,
    }
}

fn refuse_newer(path: &Path, version: u64) -> Result<()> {
    ensure!(
        version <= FORMAT_VERSION.into(),
        "{} has format version {version}, and this brainbox reads up to {FORMAT_VERSION}; upgrade brainbox",
        path.display()
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_of_a_newer_version_is_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log.redb");
        let raise = |database: &Database| {
            database.write(|transaction| Ok(transaction.open_table(META)?.insert("format", 99).map(drop)?))
        };
        let mut log = Log::open(&path, Access::Owner).unwrap();
        log.attempt(raise).unwrap();
        let as_if_killed = fs::read(&path).unwrap();
        drop(log);
        assert!(Log::open(&path, Access::ReadOnly).err().unwrap().to_string().contains("format version 99"));
        for before in [fs::read(&path).unwrap(), as_if_killed] {
            fs::write(&path, &before).unwrap();
            assert!(Log::open(&path, Access::Owner).err().unwrap().to_string().contains("format version 99"));
            assert!(fs::read(&path).unwrap() == before);
        }
    }

    #[test]
    fn a_flipped_bit_in_the_version_is_damage_and_no_reason_to_refuse() {
        let folder = tempfile::tempdir().unwrap();
        let (path, records) = (folder.path().join("log.redb"), [Record { id: 1, bytes: b"kept".into() }]);
        Log::open(&path, Access::Owner).unwrap().append(&records).unwrap();
        let mut bytes = fs::read(&path).unwrap();
        // The last key of the table is followed by its three values, in the order of the keys.
        let places: Vec<usize> =
            memchr::memmem::find_iter(&bytes, "format").map(|at| at + "format".len() + 16).collect();
        places.into_iter().for_each(|at| bytes[at] ^= 4);
        fs::write(&path, bytes).unwrap();
        let mut log = Log::open(&path, Access::Owner).unwrap();
        assert_eq!((log.after(0).unwrap(), log.set_aside().len()), (records.to_vec(), 1));
    }
}
