//! `file:` URLs. Libraries' own conversions ignore the scheme, or damage names that are not UTF-8.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use super::platform::paths;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The URL of an absolute path.
pub fn from_path(path: &Path) -> String {
    let (start, rest) = paths::to_url(path);
    format!("file://{start}{}", percent_encode(&rest, ESCAPED))
}

/// The path that a URL with this host and this escaped path names. None if that is out of this machine's reach.
pub fn to_path(host: &str, escaped: &str) -> Option<PathBuf> {
    paths::from_url(host, &percent_decode_str(escaped).collect::<Vec<u8>>())
}

/// For a client that may give either a URL or a plain path.
pub fn url_or_path(text: &str) -> Option<PathBuf> {
    let Some(rest) = text.strip_prefix("file://") else { return Some(text.into()) };
    let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    to_path(host, path)
}
