//! How paths are spelled.

use std::io;
use std::path::{Path, PathBuf};

use crate::base::platform::windows_names::{confined, with_drive, without_verbatim_prefix};

pub const NULL_DEVICE: &str = "NUL";

#[expect(clippy::disallowed_methods)]
pub fn canonical(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let verbatim = path.as_ref().canonicalize()?;
    Ok(verbatim.to_str().map(without_verbatim_prefix).map_or(verbatim, PathBuf::from))
}

/// The system keeps it as it was typed.
pub fn working_directory() -> io::Result<PathBuf> {
    canonical(std::env::current_dir()?)
}

pub fn below(root: &Path, name: &[u8]) -> PathBuf {
    root.join(confined(&String::from_utf8_lossy(name)))
}

pub fn slashed(path: PathBuf) -> PathBuf {
    path.to_str().map(|text| text.replace('\\', "/")).map_or(path, PathBuf::from)
}

pub fn from_posix(path: &str) -> PathBuf {
    with_drive(path).into()
}

pub fn from_url(host: &str, path: &[u8]) -> Option<PathBuf> {
    let path = std::str::from_utf8(path).ok()?;
    let path = match host {
        "" | "localhost" => with_drive(path),
        // Some clients put the whole path after `file://`.
        _ if host.get(1..2) == Some(":") => format!("{host}{path}"),
        _ => format!("//{host}{path}"),
    };
    Some(PathBuf::from(path.replace('/', r"\"))).filter(|path| path.is_absolute())
}

pub fn to_url(path: &Path) -> (String, Vec<u8>) {
    let path = without_verbatim_prefix(&path.to_string_lossy()).replace('\\', "/");
    match path.split_at_checked(2) {
        Some(("//", on_host)) => (String::new(), on_host.into()),
        Some((drive, rest)) if drive.ends_with(':') => (format!("/{drive}"), rest.into()),
        _ => (String::new(), path.into()),
    }
}
