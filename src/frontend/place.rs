//! Reads a place as people and models write it: `PATH`, `PATH:LINE` or `PATH:FIRST-LAST`.

use std::path::Path;

use anyhow::{Result, ensure};
use bstr::ByteSlice;

use crate::base::rel_path::RelPath;
use crate::protocol::Lines;
use crate::workspace::location::Location;

/// The file, which must exist, and its lines. A file whose own name ends like a range is taken whole.
pub fn parse(location: &Location, given: &Path) -> Result<(RelPath, Option<Lines>)> {
    match split(given) {
        Some((path, lines)) if !location.cwd.join(given).exists() => {
            let is_range = 1 <= lines.first && lines.first <= lines.last;
            ensure!(is_range, "the lines of {} are not a range counted from 1", given.display());
            Ok((location.name_of_file(path)?, Some(lines)))
        }
        _ => Ok((location.name_of_file(given)?, None)),
    }
}

fn split(given: &Path) -> Option<(&Path, Lines)> {
    let bytes = given.as_os_str().as_encoded_bytes();
    let colon = memchr::memrchr(b':', bytes)?;
    let range = std::str::from_utf8(&bytes[colon + 1..]).ok()?;
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    let lines = Lines { first: first.parse().ok()?, last: last.parse().ok()? };
    Some((bytes[..colon].to_path().ok()?, lines))
}
