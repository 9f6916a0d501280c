//! How a file is named in a reply.

use crate::base::rel_path::RelPath;
use crate::base::text::printable;
use crate::workspace::location::Location;

/// As it is reached from the working directory.
pub fn path(path: &RelPath, location: &Location) -> String {
    printable(location.display(path).as_os_str().as_encoded_bytes())
}
