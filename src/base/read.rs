//! Reads a workspace file, whatever has taken its place since it was listed.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;

use super::platform::files;
use super::platform::paths::canonical;
use super::rel_path::RelPath;
use super::text::secrets::is_secret_file;
use super::version_control::{is_git_folder, is_reserved_name};

/// The first `max_bytes` of a regular file. A link is followed only if it stays in the workspace, and does
/// not give a secret file a harmless name.
pub fn read(root: &Path, path: &RelPath, max_bytes: u64) -> io::Result<Vec<u8>> {
    read_range(root, path, 0..max_bytes)
}

/// The same for any of its bytes.
pub fn read_range(root: &Path, path: &RelPath, range: Range<u64>) -> io::Result<Vec<u8>> {
    let file = match files::open_without_links(&path.to_path(root)) {
        Ok(file) => file,
        // No link was on the way, so following links would not find it either.
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(error),
        Err(_) => {
            let root = canonical(root)?;
            let target = resolve(&root, path)?;
            if is_secret_file(target.as_str()) && !is_secret_file(path.as_str()) {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "a link leads to a secret file"));
            }
            files::guarded_options().open(target.to_path(&root))?
        }
    };
    read_regular(&file, range)
}

/// Running out of descriptors or memory says nothing about the file, and must not pass for its being gone or locked.
pub fn is_exhaustion(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::OutOfMemory || files::is_out_of_handles(error)
}

/// Like [`read`], for git's own files, which may lie anywhere.
pub fn read_outside(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    read_regular(&files::open(path)?, 0..max_bytes)
}

/// Where `path` leads once its links are followed. `root` must be canonical.
pub fn resolve(root: &Path, path: &RelPath) -> io::Result<RelPath> {
    let is_in_version_control = |target: &RelPath| {
        let mut folders = target.folders().filter_map(RelPath::new);
        // A test's fixture may be a git folder, whose tracked files are read under their own names.
        target.as_str().split('/').any(is_reserved_name)
            || (target != path && folders.any(|folder| is_git_folder(&folder.to_path(root))))
    };
    RelPath::below(root, &canonical(path.to_path(root))?)
        .filter(|target| !is_in_version_control(target))
        .ok_or_else(|| io::Error::new(io::ErrorKind::PermissionDenied, "a link leads out of the workspace"))
}

fn read_regular(file: &File, range: Range<u64>) -> io::Result<Vec<u8>> {
    let found = file.metadata()?;
    if !found.is_file() {
        return Err(io::Error::new(io::ErrorKind::InvalidInput, "not a regular file"));
    }
    // Trusting the size saves the read that would find the end. A file that grows meanwhile is reported again.
    let wanted = usize::try_from(range.end.min(found.len()).saturating_sub(range.start)).unwrap_or(usize::MAX);
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(wanted)?;
    while bytes.len() < wanted {
        let offset = range.start + bytes.len() as u64;
        if files::append_from(file, offset, &mut bytes)? == 0 {
            break;
        }
    }
    bytes.truncate(wanted);
    Ok(bytes)
}
