//! How a search went.

use grep_printer::Stats;

#[derive(Debug, Default)]
pub struct Totals {
    pub matched: bool,
    /// There was more to print than `byte_limit` let through.
    pub is_cut_short: bool,
    /// The globs and types have left no file to search.
    pub is_all_filtered_out: bool,
    /// A message for each path that could not be searched.
    pub failures: Vec<String>,
    /// The links and work trees that no search enters. It is no failure, and is worth saying if nothing matches.
    pub unsearched: Option<String>,
    pub(super) stats: Stats,
}
