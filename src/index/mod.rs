//! What the files say: an inverted index in immutable segments, with each file's definitions and n-gram filter.
//!
//! It knows nothing of queries or memory. `IndexWriter` changes it, and `Index` is a snapshot to read.

mod attributes;
mod backing;
mod builder;
mod by_hash;
mod dictionary;
mod file_text;
mod filters;
mod folder;
#[cfg(test)]
mod fuzz;
mod gathering;
pub mod gram_query;
mod grams;
mod growth;
mod holders;
mod layout;
mod library;
mod liveness;
mod manifest;
mod merge;
mod name_table;
mod names;
mod near_name;
mod notebook;
pub mod outline;
mod part;
mod posting;
mod posting_list;
mod registry;
mod role;
mod segment;
mod segment_writer;
mod sketch;
mod snapshot;
mod stamps;
mod tally;
mod varint;
mod vocabulary;
mod writer;

use std::io;
use std::path::Path;

pub use file_text::{indexed_bytes, read_indexed_text, whole_text};
pub use holders::Holders;
pub use layout::IndexedDefinition;
pub use library::Library;
pub use merge::{Merge, MergedSegment};
pub use near_name::Nearness;
pub use part::FileId;
pub use posting::{Marks, Posting};
pub use role::{Role, module_name};
pub use segment::Contents;
pub use sketch::{PathSketch, Sketch};
pub use snapshot::Index;
pub use writer::{Changed, IndexWriter, Work};

use crate::base::rel_path::RelPath;

/// A larger file is known by name alone, and `grep` searches it directly.
pub const MAX_FILE_BYTES: u64 = 32 << 20;
/// Words are taken from this much of a file. What goes on for longer is nearly always generated.
pub const MAX_WORDS_BYTES: usize = 512 << 10;

/// Where files' contents come from: a work tree, or a commit that is not checked out.
pub trait Source: Sync {
    fn read(&self, path: &RelPath, max_bytes: u64) -> io::Result<Vec<u8>>;
}

/// The work tree at a root.
pub struct Checkout<'a>(pub &'a Path);

impl Source for Checkout<'_> {
    fn read(&self, path: &RelPath, max_bytes: u64) -> io::Result<Vec<u8>> {
        crate::base::read::read(self.0, path, max_bytes)
    }
}

/// The dictionary entry that lists the files with a term in an import. No term begins with a slash.
fn import_key(term: &str) -> String {
    format!("/{term}")
}
