//! How paths are spelled.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub const NULL_DEVICE: &str = "/dev/null";

/// With its links followed, in the spelling that other programs use.
#[expect(clippy::disallowed_methods)]
pub fn canonical(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    path.as_ref().canonicalize()
}

/// Canonical.
pub fn working_directory() -> io::Result<PathBuf> {
    std::env::current_dir()
}

/// The path of `name`, which has `/` between its parts and none that is `..`. It lies below `root`, whatever they hold.
pub fn below(root: &Path, name: &[u8]) -> PathBuf {
    root.join(OsStr::from_bytes(name))
}

/// With `/` between its parts, which every system takes and no shell or JSON has to escape.
pub fn slashed(path: PathBuf) -> PathBuf {
    path
}

/// What a POSIX shell means by a path.
pub fn from_posix(path: &str) -> PathBuf {
    path.into()
}

/// What a `file:` URL with this host and this unescaped path names. None if that is out of this machine's reach.
pub fn from_url(host: &str, path: &[u8]) -> Option<PathBuf> {
    let path = Path::new(OsStr::from_bytes(path));
    (matches!(host, "" | "localhost") && path.is_absolute()).then(|| path.to_owned())
}

/// What follows `file://` in the URL of an absolute path, unescaped: a start that needs no escapes, and the rest.
pub fn to_url(path: &Path) -> (String, Vec<u8>) {
    (String::new(), path.as_os_str().as_bytes().to_vec())
}
