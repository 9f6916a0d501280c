//! Reads a workspace file, whatever has taken its place since it was listed.

use std::io;
use std::ops::Range;
use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::buffer::spare_capacity;
use rustix::fs::{FileType, Mode, OFlags};
use rustix::io::Errno;

use super::platform;
use super::rel_path::RelPath;
use super::text::secrets::is_secret_file;
use super::version_control::{is_git_folder, is_reserved_name};

/// `NONBLOCK` keeps the opening of a pipe from waiting for a writer. It changes nothing for a regular file.
const READ_ONLY: OFlags = OFlags::RDONLY.union(OFlags::NONBLOCK).union(OFlags::NOCTTY).union(OFlags::CLOEXEC);

/// The first `max_bytes` of a regular file. A link is followed only if it stays in the workspace, and does
/// not give a secret file a harmless name.
pub fn read(root: &Path, path: &RelPath, max_bytes: u64) -> io::Result<Vec<u8>> {
    read_range(root, path, 0..max_bytes)
}

/// The same for any of its bytes.
pub fn read_range(root: &Path, path: &RelPath, range: Range<u64>) -> io::Result<Vec<u8>> {
    let file = match platform::open_without_links(&path.to_path(root), READ_ONLY) {
        Ok(file) => file,
        // No link was on the way, so following links would not find it either.
        Err(Errno::NOENT) => return Err(Errno::NOENT.into()),
        Err(_) => {
            let root = root.canonicalize()?;
            let target = resolve(&root, path)?;
            if is_secret_file(target.as_str()) && !is_secret_file(path.as_str()) {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "a link leads to a secret file"));
            }
            rustix::fs::open(target.to_path(&root), READ_ONLY | OFlags::NOFOLLOW, Mode::empty())?
        }
    };
    read_regular(&file, range)
}

/// Running out of descriptors or memory says nothing about the file, and must not pass for its being gone or locked.
pub fn is_exhaustion(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::OutOfMemory
        || matches!(Errno::from_io_error(error), Some(Errno::MFILE | Errno::NFILE))
}

/// Like [`read`], for git's own files, which may lie anywhere.
pub fn read_outside(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    read_regular(&rustix::fs::open(path, READ_ONLY, Mode::empty())?, 0..max_bytes)
}

/// Where `path` leads once its links are followed. `root` must be canonical.
pub fn resolve(root: &Path, path: &RelPath) -> io::Result<RelPath> {
    let is_in_version_control = |target: &RelPath| {
        let mut folders = target.folders().filter_map(RelPath::new);
        // A test's fixture may be a git folder, whose tracked files are read under their own names.
        target.as_str().split('/').any(is_reserved_name)
            || (target != path && folders.any(|folder| is_git_folder(&folder.to_path(root))))
    };
    RelPath::below(root, &path.to_path(root).canonicalize()?)
        .filter(|target| !is_in_version_control(target))
        .ok_or_else(|| io::Error::new(io::ErrorKind::PermissionDenied, "a link leads out of the workspace"))
}

fn read_regular(file: &OwnedFd, range: Range<u64>) -> io::Result<Vec<u8>> {
    let stat = rustix::fs::fstat(file)?;
    if FileType::from_raw_mode(stat.st_mode) != FileType::RegularFile {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
    }
    // Trusting the size saves the read that would find the end. A file that grows meanwhile is reported again.
    let wanted = usize::try_from(range.end.min(stat.st_size as u64).saturating_sub(range.start)).unwrap_or(usize::MAX);
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(wanted)?;
    while bytes.len() < wanted {
        let offset = range.start + bytes.len() as u64;
        if rustix::io::retry_on_intr(|| rustix::io::pread(file, spare_capacity(&mut bytes), offset))? == 0 {
            break;
        }
    }
    bytes.truncate(wanted);
    Ok(bytes)
}
