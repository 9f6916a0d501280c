//! Lists git's configuration, with where each setting was made.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bstr::ByteSlice;

use super::run::output;

pub struct ConfigEntry {
    pub level: ConfigLevel,
    /// None for the environment, and for `git -c`.
    pub file: Option<PathBuf>,
    pub key: OsString,
    pub value: OsString,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ConfigLevel {
    /// The system's or the user's files, which every repository reads.
    Machine,
    /// The environment, or `git -c`.
    Command,
    /// A file of the repository or of the work tree.
    Repository,
}

impl ConfigEntry {
    pub fn is_true(&self) -> bool {
        let is_word = ["true", "yes", "on"].iter().any(|word| self.value.eq_ignore_ascii_case(word));
        is_word || self.value.to_string_lossy().parse::<i64>().is_ok_and(|number| number != 0)
    }
}

/// Every setting that holds in the work tree at `root`. One that is given with no value is `true`.
pub fn list(root: &Path) -> Result<Vec<ConfigEntry>> {
    let listed = output(root, &["config", "--list", "--show-scope", "--show-origin", "-z"])?;
    let fields: Vec<&[u8]> = listed.split(|&byte| byte == 0).collect();
    Ok(fields.as_chunks().0.iter().map(|&[scope, origin, setting]| parse(root, scope, origin, setting)).collect())
}

fn parse(root: &Path, scope: &[u8], origin: &[u8], setting: &[u8]) -> ConfigEntry {
    let level = match scope {
        b"system" | b"global" => ConfigLevel::Machine,
        b"command" => ConfigLevel::Command,
        _ => ConfigLevel::Repository,
    };
    let (key, value) = match memchr::memchr(b'\n', setting) {
        Some(end) => (&setting[..end], &setting[end + 1..]),
        None => (setting, &b"true"[..]),
    };
    let file = origin.strip_prefix(b"file:").map(|file| root.join(file.to_path_lossy()));
    ConfigEntry { level, file, key: key.to_os_str_lossy().into_owned(), value: value.to_os_str_lossy().into_owned() }
}
