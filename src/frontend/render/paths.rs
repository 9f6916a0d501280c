//! How a file is named in a reply.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use crate::base::rel_path::RelPath;
use crate::base::text::printable;
use crate::workspace::location::Location;

/// As it is reached from the working directory.
pub fn path(path: &RelPath, location: &Location) -> String {
    printable(location.display(path).as_os_str().as_bytes())
}

/// The `file:` URL of an absolute path.
pub fn file_url(path: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    format!("file://{}", percent_encode(path.as_os_str().as_bytes(), ESCAPED))
}
