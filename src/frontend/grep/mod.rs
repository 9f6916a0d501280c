//! ripgrep's search over the workspace's files, best-known first, for the command line and the MCP server.
//!
//! The daemon only says which files are worth opening. They are searched here, in the client, so the lines are always
//! those on disk now and never cross the socket.

mod excerpts;
mod fold;
mod late_binary;
mod matchers;
mod options;
mod ordered;
mod outbox;
mod pattern;
mod printer;
mod targets;
mod totals;
mod worker;

use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use grep_printer::Stats;
use serde_json::json;

pub use options::{CaseMode, Format, LineLayout, Matching, Options};
pub use pattern::{BadPattern, Remedy};
pub use totals::Totals;

use crate::base::platform::files::Start;
use crate::protocol::{Asker, MAX_QUERY_BYTES};
use crate::workspace::location::Location;
use fold::Fold;
use matchers::Matchers;
use outbox::WorkerMessage;
use targets::Target;
use worker::Worker;

/// Files are handed out in batches of up to this many, so that the threads rarely have to meet.
const MAX_BATCH_FILES: usize = 64;
/// A short list is still cut this finely, for the sake of one large file in it.
const BATCHES_PER_THREAD: usize = 8;
/// Fewer lines cost about as much as their summary.
const MIN_FOLDED_LINES: usize = 3;

/// Searches, and prints to `out`. Fails before it prints or teaches anything if a pattern, glob or type is bad.
pub fn search(location: &Location, options: &Options, out: &mut dyn Write) -> Result<Totals> {
    let began = Instant::now();
    let mut totals = Totals::default();
    let (search, targets) = Search::prepare(location, options, &mut totals)?;
    search.run(&targets, options, out, &mut totals)?;
    if options.format == Format::Json && !totals.is_cut_short {
        writeln!(out, "{}", json_summary(&totals.stats, began.elapsed()))?;
    }
    out.flush()?;
    Ok(totals)
}

/// The same with the written files first. If any of those match, the matches in translations, generated files and the
/// like are summed up in a line.
pub fn search_folded(location: &Location, options: &Options, out: &mut Vec<u8>) -> Result<Totals> {
    let mut totals = Totals::default();
    let (search, mut targets) = Search::prepare(location, options, &mut totals)?;
    targets.sort_by_key(|target| target.bulk);
    let (written, bulk) = targets.split_at(targets.partition_point(|target| target.bulk.is_none()));
    search.run(written, options, out, &mut totals)?;
    if totals.is_cut_short {
        return Ok(totals);
    }
    let room = options.byte_limit.map(|limit| limit - out.len());
    if totals.matched {
        let layout = LineLayout { null: true, ..LineLayout::default() };
        let counting = Options { format: Format::Count, layout, byte_limit: None, ..options.clone() };
        let (mut counts, mut counted) = (Vec::new(), Totals::default());
        search.run(bulk, &counting, &mut counts, &mut counted)?;
        let fold = Fold::new(bulk, &counts);
        if fold.lines == 0 || fold.lines >= MIN_FOLDED_LINES {
            totals.failures.extend(counted.failures);
            let summary = if fold.lines == 0 { String::new() } else { fold.summary() };
            totals.is_cut_short = room.is_some_and(|room| summary.len() > room);
            if !totals.is_cut_short {
                out.extend(summary.bytes());
            }
            return Ok(totals);
        }
    }
    let separator = if totals.matched { options.file_separator() } else { b"" };
    out.extend(separator);
    let byte_limit = room.map(|room| room.saturating_sub(separator.len()));
    search.run(bulk, &Options { byte_limit, ..options.clone() }, out, &mut totals)?;
    Ok(totals)
}

/// What the passes of one search share.
struct Search<'a> {
    matchers: Matchers<'a>,
    cwd: Start,
}

impl<'a> Search<'a> {
    fn prepare(location: &Location, options: &'a Options, totals: &mut Totals) -> Result<(Self, Vec<Target>)> {
        let bytes: usize = options.patterns.iter().map(String::len).sum();
        ensure!(bytes <= MAX_QUERY_BYTES, "the patterns are longer than {} KiB", MAX_QUERY_BYTES >> 10);
        let matchers = Matchers::new(options)?;
        let targets = targets::list(location, options, totals)?;
        totals.is_all_filtered_out =
            targets.is_empty() && totals.failures.is_empty() && leaves_no_file(location, options)?;
        let cwd = Start::at(&location.cwd).with_context(|| format!("cannot open {}", location.cwd.display()))?;
        Ok((Self { matchers, cwd }, targets))
    }

    /// `options` may differ from the prepared ones only in what is printed.
    fn run(&self, targets: &[Target], options: &Options, out: &mut dyn Write, totals: &mut Totals) -> io::Result<()> {
        if targets.is_empty() {
            return Ok(());
        }
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(targets.len());
        let batch_len = (targets.len() / (threads * BATCHES_PER_THREAD)).clamp(1, MAX_BATCH_FILES);
        let work = |batches: &ordered::Jobs<_, _>| {
            let mut worker = Worker::new(options, &self.matchers, &self.cwd, batches.is_abandoned());
            while let Some((batch, pieces)) = batches.take() {
                worker.search_batch(batch, pieces);
            }
        };
        ordered::run(targets.chunks(batch_len), threads, work, |pieces| print(pieces, options, out, totals))
    }
}

/// The index passes over the files that cannot match, so it takes a list of all files to tell.
pub fn leaves_no_file(location: &Location, options: &Options) -> Result<bool> {
    if [&options.globs, &options.types, &options.types_not].iter().all(|filter| filter.is_empty()) {
        return Ok(false);
    }
    let asker = Asker { learn: false, ..options.asker.clone() };
    let of_every_file = Options { format: Format::FilesWithoutMatch, asker, ..options.clone() };
    Ok(targets::list(location, &of_every_file, &mut Totals::default())?.is_empty())
}

fn print(
    pieces: &mut dyn Iterator<Item = WorkerMessage>,
    options: &Options,
    out: &mut dyn Write,
    totals: &mut Totals,
) -> io::Result<()> {
    let mut leading_separator = options.file_separator().len();
    // A piece can end within a line, so limited output is held back until its last whole line is known.
    let mut held = Vec::new();
    for piece in pieces {
        match piece {
            WorkerMessage::Output(bytes) => {
                let bytes = &bytes[std::mem::take(&mut leading_separator)..];
                let Some(limit) = options.byte_limit else {
                    out.write_all(bytes)?;
                    continue;
                };
                held.extend_from_slice(bytes);
                if held.len() > limit {
                    held.truncate(memchr::memrchr(b'\n', &held[..limit]).map_or(0, |end| end + 1));
                    (totals.matched, totals.is_cut_short) = (true, true);
                    break;
                }
            }
            WorkerMessage::Tally(batch) => {
                totals.matched |= batch.matched;
                totals.failures.extend(batch.failures);
                totals.stats += batch.stats;
                if totals.matched && options.format.is_quiet() {
                    break;
                }
            }
        }
    }
    out.write_all(&held)
}

/// The message that closes ripgrep's JSON.
fn json_summary(stats: &Stats, elapsed: Duration) -> serde_json::Value {
    let human = format!("{:.6}s", elapsed.as_secs_f64());
    let elapsed = json!({"secs": elapsed.as_secs(), "nanos": elapsed.subsec_nanos(), "human": human});
    json!({"type": "summary", "data": {"elapsed_total": elapsed, "stats": stats}})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_limit_keeps_whole_lines_and_says_when_more_was_left() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().to_owned();
        std::fs::write(root.join("a"), "one\ntwo\n").unwrap();
        let location = Location { cwd: root.clone(), state_dir: root.join("state"), root, git: None };
        for (limit, expected) in [(7, ""), (15, "a:1:one\n"), (16, "a:1:one\na:2:two\n")] {
            let (patterns, paths) = (vec!["o".into()], vec!["a".into()]);
            let options = Options { patterns, paths, byte_limit: Some(limit), ..Options::default() };
            let mut out = Vec::new();
            let totals = search(&location, &options, &mut out).unwrap();
            assert_eq!((&out[..], totals.matched, totals.is_cut_short), (expected.as_bytes(), true, limit < 16));
        }
    }
}
