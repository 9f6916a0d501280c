//! Opening, guarding, replacing and telling apart files.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_CANT_RESOLVE_FILENAME, ERROR_DELETE_PENDING, ERROR_NO_SYSTEM_RESOURCES,
    ERROR_SHARING_VIOLATION, ERROR_TOO_MANY_OPEN_FILES,
};
use windows_sys::Win32::Storage::FileSystem::{
    CreateDirectoryW, FILE_ADD_SUBDIRECTORY, FILE_FLAG_BACKUP_SEMANTICS, FILE_FLAG_OPEN_REPARSE_POINT,
    FILE_READ_ATTRIBUTES, READ_CONTROL,
};

use super::calls::{checked, has_code, wide};
use super::paths::canonical;
use super::security::{ADMINISTRATORS, Private, own_user, owner_of};

/// Of a file that was discarded while it was open.
const DISCARDED_EXTENSION: &str = "discarded";
/// How long a virus scanner, or a query with no daemon, may keep a file from being moved or replaced.
const MOVE_PATIENCE: Duration = Duration::from_secs(2);
/// 1970 in the system's count, which is of tenths of a microsecond since 1601.
const UNIX_EPOCH_TICKS: i64 = 116_444_736_000_000_000;

pub struct Start(PathBuf);

impl Start {
    pub fn at(folder: &Path) -> io::Result<Self> {
        Ok(Self(folder.to_owned()))
    }

    pub fn open(&self, path: &Path) -> io::Result<File> {
        open(&self.0.join(path))
    }
}

pub fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// This goes for junctions too.
pub fn open_without_links(path: &Path) -> io::Result<File> {
    if canonical(path)? == path { open(path) } else { Err(ErrorKind::InvalidInput.into()) }
}

/// A new file is as private as its folder.
pub fn guarded_options() -> OpenOptions {
    let mut options = File::options();
    options.read(true).custom_flags(FILE_FLAG_OPEN_REPARSE_POINT);
    options
}

pub fn append_from(mut file: &File, offset: u64, bytes: &mut Vec<u8>) -> io::Result<usize> {
    let filled = bytes.len();
    file.seek(SeekFrom::Start(offset))?;
    bytes.resize(bytes.capacity(), 0);
    let read = file.read(&mut bytes[filled..]);
    bytes.truncate(filled + read.as_ref().unwrap_or(&0));
    read
}

pub fn is_no_file(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
        || has_code(error, &[ERROR_CANT_RESOLVE_FILENAME, ERROR_DELETE_PENDING])
}

pub fn is_out_of_handles(error: &io::Error) -> bool {
    has_code(error, &[ERROR_TOO_MANY_OPEN_FILES, ERROR_NO_SYSTEM_RESOURCES])
}

/// A folder's listing has no time of change, and opening every file for it would make a walk many times as slow.
pub fn times(found: &Metadata) -> (i64, i64) {
    let written = (found.last_write_time() as i64).wrapping_sub(UNIX_EPOCH_TICKS).wrapping_mul(100);
    (written, written)
}

pub fn inode(_: &Metadata) -> u64 {
    0
}

pub fn identity(file: &File) -> io::Result<(u64, u64)> {
    winapi_util::file::information(file).map(|found| (found.volume_serial_number(), found.file_index()))
}

pub fn identity_at(path: &Path) -> io::Result<(u64, u64)> {
    identity(&open_for(FILE_READ_ATTRIBUTES, path)?)
}

pub fn is_socket(_: fs::FileType) -> bool {
    false
}

/// The answer is the same in an elevated terminal, so that both find one state.
pub fn is_ours(path: &Path) -> bool {
    let owner = open_for(READ_CONTROL, path).and_then(|file| owner_of(&file));
    owner.is_ok_and(|owner| owner == ADMINISTRATORS || own_user().is_ok_and(|user| user == owner))
}

pub fn may_write_in(folder: &Path) -> bool {
    open_for(FILE_ADD_SUBDIRECTORY, folder).is_ok()
}

/// One that is there keeps its permissions, since a change would go through every file in it.
pub fn make_private_folder(folder: &Path) -> io::Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    let (Some(parent), Some(name)) = (folder.parent(), folder.file_name()) else { return fs::create_dir(folder) };
    make_private_folder(parent)?;
    #[expect(clippy::disallowed_methods, reason = "only a verbatim path may be long")]
    let (path, private) = (wide(parent.canonicalize()?.join(name)), Private::new()?);
    // SAFETY: The path ends in NUL, and `private` outlives the call.
    match checked(unsafe { CreateDirectoryW(path.as_ptr(), &private.attributes()) }) {
        Err(_) if folder.is_dir() => Ok(()),
        made => made,
    }
}

pub fn ordinary_draft_in(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    tempfile::NamedTempFile::new_in(folder)
}

/// An open file keeps its name after it is deleted, and a mapped one cannot be deleted at all. But either can be moved
/// aside. What cannot be deleted there yet is tried again by the next call.
pub fn discard(path: &Path) -> io::Result<()> {
    let aside = path.with_extension(format!("{:016x}.{DISCARDED_EXTENSION}", fastrand::u64(..)));
    let moved = replace(path, &aside);
    let siblings = path.parent().into_iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    for discarded in siblings.filter(|file| file.extension().is_some_and(|found| found == DISCARDED_EXTENSION)) {
        let _ = fs::remove_file(discarded);
    }
    moved
}

pub fn replace(draft: &Path, path: &Path) -> io::Result<()> {
    let began = Instant::now();
    let is_in_use = |error: &io::Error| has_code(error, &[ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION]);
    loop {
        match fs::rename(draft, path) {
            Err(error) if is_in_use(&error) && began.elapsed() < MOVE_PATIENCE => {
                std::thread::sleep(Duration::from_millis(20));
            }
            moved => return moved,
        }
    }
}

/// NTFS keeps names in its journal, and has no such call.
pub fn sync_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Opens a file or a folder with just these rights.
fn open_for(rights: u32, path: &Path) -> io::Result<File> {
    File::options().access_mode(rights).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)
}
