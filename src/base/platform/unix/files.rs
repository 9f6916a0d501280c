//! Opening, guarding, replacing and telling apart files.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use rustix::buffer::spare_capacity;
use rustix::fs::{Access, Mode, OFlags};
use rustix::io::Errno;

use super::system;

/// `NONBLOCK` keeps the opening of a pipe from waiting for a writer. It changes nothing for a regular file.
const READ_ONLY: OFlags = OFlags::RDONLY.union(OFlags::NONBLOCK).union(OFlags::NOCTTY).union(OFlags::CLOEXEC);

/// A folder from which files are opened by their relative paths.
pub struct Start(File);

impl Start {
    pub fn at(folder: &Path) -> io::Result<Self> {
        File::open(folder).map(Self)
    }

    pub fn open(&self, path: &Path) -> io::Result<File> {
        Ok(rustix::fs::openat(&self.0, path, READ_ONLY, Mode::empty())?.into())
    }
}

/// Opens for reading, and never waits.
pub fn open(path: &Path) -> io::Result<File> {
    Ok(rustix::fs::open(path, READ_ONLY, Mode::empty())?.into())
}

/// The same, unless any part of the path is a link. An old system fails for every path.
pub fn open_without_links(path: &Path) -> io::Result<File> {
    Ok(system::open_without_links(path, READ_ONLY)?.into())
}

/// Options that read, follow no link in the file's own place and wait for no pipe. A file that they make is private.
pub fn guarded_options() -> OpenOptions {
    let mut options = File::options();
    options.read(true).mode(0o600).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK | libc::O_NOCTTY);
    options
}

/// Reads into the spare room of `bytes`, and says how much.
pub fn append_from(file: &File, offset: u64, bytes: &mut Vec<u8>) -> io::Result<usize> {
    Ok(rustix::io::retry_on_intr(|| rustix::io::pread(file, spare_capacity(bytes), offset))?)
}

/// Whether the path has gone, or has become something that is no file.
pub fn is_no_file(error: &io::Error) -> bool {
    matches!(Errno::from_io_error(error), Some(Errno::NOENT | Errno::NOTDIR | Errno::LOOP | Errno::NXIO))
}

pub fn is_out_of_handles(error: &io::Error) -> bool {
    matches!(Errno::from_io_error(error), Some(Errno::MFILE | Errno::NFILE))
}

/// When its contents, and when anything about it, last changed, in Unix nanoseconds.
pub fn times(found: &Metadata) -> (i64, i64) {
    let nanos = |seconds: i64, fraction: i64| seconds.wrapping_mul(1_000_000_000).wrapping_add(fraction);
    (nanos(found.mtime(), found.mtime_nsec()), nanos(found.ctime(), found.ctime_nsec()))
}

/// Zero where the metadata lacks it.
pub fn inode(found: &Metadata) -> u64 {
    found.ino()
}

/// The numbers of its device and of itself, which a move keeps and a copy does not.
pub fn identity(file: &File) -> io::Result<(u64, u64)> {
    file.metadata().map(|found| (found.dev(), found.ino()))
}

/// The same for the file or folder that `path` leads to.
pub fn identity_at(path: &Path) -> io::Result<(u64, u64)> {
    path.metadata().map(|found| (found.dev(), found.ino()))
}

pub fn is_socket(kind: fs::FileType) -> bool {
    kind.is_socket()
}

pub fn is_ours(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.uid() == rustix::process::geteuid().as_raw())
}

pub fn may_write_in(folder: &Path) -> bool {
    rustix::fs::access(folder, Access::WRITE_OK).is_ok()
}

/// Makes a folder that only this user can enter, with those above it. One that is there is made private.
pub fn make_private_folder(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    fs::set_permissions(folder, Permissions::from_mode(0o700))
}

/// A temporary file in `folder`, with the permissions of any new file there. `tempfile`'s own are private.
pub fn ordinary_draft_in(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)
}

/// Deletes a file and frees its name at once. Whoever has it open or mapped can go on reading it.
pub fn discard(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
}

/// Puts `draft` in the place of `path` in one step. This process must have neither open.
pub fn replace(draft: &Path, path: &Path) -> io::Result<()> {
    fs::rename(draft, path)
}

/// Makes the names in a folder durable.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}
