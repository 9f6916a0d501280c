//! What to search for, where, and how to print it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::protocol::Asker;

/// The fields mean what ripgrep's flags of the same names do. The default prints `path:line:text`.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub patterns: Vec<String>,
    /// Absolute, or relative to the working directory. None stands for the working directory.
    pub paths: Vec<PathBuf>,
    pub globs: Vec<String>,
    pub types: Vec<String>,
    pub types_not: Vec<String>,
    pub matching: Matching,
    pub format: Format,
    pub layout: LineLayout,
    /// Order the files by path, instead of the best-known first.
    pub sort_by_path: bool,
    /// Print only as many whole lines as fit in this many bytes, and stop searching there.
    pub byte_limit: Option<usize>,
    pub asker: Asker,
    /// Once another thread sets this, the search ends early and its result is worthless.
    pub is_cancelled: Arc<AtomicBool>,
}

/// Which lines match.
#[derive(Clone, Debug, Default)]
pub struct Matching {
    pub fixed_strings: bool,
    pub case: CaseMode,
    pub word: bool,
    pub whole_line: bool,
    pub invert: bool,
    pub multiline: bool,
    pub multiline_dotall: bool,
    pub crlf: bool,
    /// Search binary files as if they were text.
    pub text: bool,
    /// The most matching lines in one file.
    pub max_count: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CaseMode {
    #[default]
    Sensitive,
    Insensitive,
    /// Insensitive unless the pattern has a capital.
    Smart,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Lines,
    Json,
    Count,
    CountMatches,
    FilesWithMatches,
    FilesWithoutMatch,
    /// Print nothing, and stop at the first match.
    Quiet,
    /// Print nothing, and stop at the first file with no match.
    QuietWithoutMatch,
}

impl Format {
    pub fn is_quiet(self) -> bool {
        matches!(self, Self::Quiet | Self::QuietWithoutMatch)
    }
}

/// What is printed of and around a match.
#[derive(Clone, Debug, Default)]
pub struct LineLayout {
    pub before: usize,
    pub after: usize,
    pub only_matching: bool,
    pub no_filename: bool,
    pub no_line_number: bool,
    pub heading: bool,
    pub color: bool,
    pub column: bool,
    pub byte_offset: bool,
    /// One line for each match.
    pub vimgrep: bool,
    pub trim: bool,
    /// End each path with a NUL.
    pub null: bool,
    /// Cut longer lines, keeping their start with `max_columns_preview`.
    pub max_columns: Option<u64>,
    pub max_columns_preview: bool,
    /// Instead of all the above but the context: `path:line:text`, with at most so much text around the match.
    pub excerpt_bytes: Option<usize>,
    /// Spell out the control characters of a file's text, which a terminal would obey.
    pub escape_controls: bool,
}

impl Options {
    /// What stands between the lines of two files.
    pub(super) fn file_separator(&self) -> &'static [u8] {
        match self.format {
            Format::Lines if self.layout.heading => b"\n",
            Format::Lines if self.layout.before + self.layout.after > 0 => b"--\n",
            _ => b"",
        }
    }
}
