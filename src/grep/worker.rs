//! One thread's share of a search: it opens files, and has `grep-searcher` go through them.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;

use grep_matcher::LineTerminator;
use grep_regex::RegexMatcher;
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink};
use rustix::fs::{Mode, OFlags};

use super::outbox::Piece;
use super::printer::{Printer, Search, shown_name};
use super::targets::Target;
use super::{Format, Options, Tally};

/// The most memory for one line with its context, or for one file when a match can span lines.
const HEAP_LIMIT: usize = 512 << 20;
/// A smaller file is read with one call. The searcher looks this far for the NUL of a binary file before it reports
/// anything, whether it is given a slice or a stream, so the two ways agree.
const SMALL_FILE: usize = 64 << 10;

pub struct Worker<'a> {
    options: &'a Options,
    /// The folder that relative paths start from.
    cwd: &'a File,
    is_abandoned: &'a AtomicBool,
    /// A copy, since threads that share a regex contend for its caches.
    matcher: RegexMatcher,
    searcher: Searcher,
    printer: Printer,
    buffer: Vec<u8>,
}

impl<'a> Worker<'a> {
    pub fn new(options: &'a Options, matcher: &RegexMatcher, cwd: &'a File, is_abandoned: &'a AtomicBool) -> Self {
        let Options { matching, layout, format, .. } = options;
        let prints_lines = matches!(format, Format::Lines | Format::Json);
        let mut builder = SearcherBuilder::new();
        builder
            .line_terminator(if matching.crlf { LineTerminator::crlf() } else { LineTerminator::byte(b'\n') })
            .invert_match(matching.invert)
            .multi_line(matching.multiline)
            .max_matches(matching.max_count)
            .line_number(prints_lines && !layout.no_line_number)
            .heap_limit(Some(HEAP_LIMIT));
        if prints_lines {
            builder.before_context(layout.before).after_context(layout.after);
        }
        let (searcher, printer) = (builder.build(), Printer::new(options));
        Self { options, cwd, is_abandoned, matcher: matcher.clone(), searcher, printer, buffer: vec![0; SMALL_FILE] }
    }

    /// A file that cannot be searched costs that file alone.
    pub fn search_batch(&mut self, batch: &[Target], pieces: SyncSender<Piece>) {
        let mut tally = Tally::default();
        self.printer.outbox().begin_batch(pieces);
        for target in batch {
            match self.search_file(target, &mut tally) {
                Ok(()) => {}
                Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
                // It has changed since it was listed, as it might have a moment earlier.
                Err(error)
                    if !target.is_named && matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidInput) => {}
                Err(error) => tally.failures.push(format!("{}: {error}", target.path.display())),
            }
        }
        self.printer.outbox().end_batch(tally);
    }

    fn search_file(&mut self, target: &Target, tally: &mut Tally) -> io::Result<()> {
        // Without `NONBLOCK`, opening a pipe would wait for a writer.
        let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NONBLOCK | OFlags::NOCTTY;
        let file = File::from(rustix::fs::openat(self.cwd, &target.path, flags, Mode::empty())?);
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::new(ErrorKind::InvalidInput, "not a regular file; to search a stream, use rg"));
        }
        self.searcher.set_binary_detection(match (self.options.matching.text, target.is_named) {
            (true, _) => BinaryDetection::none(),
            (false, true) => BinaryDetection::convert(0),
            (false, false) => BinaryDetection::quit(0),
        });

        let mut rest = Abandonable { file, is_abandoned: self.is_abandoned };
        let is_small = metadata.len() < SMALL_FILE as u64;
        let read = if is_small { rest.read(&mut self.buffer)? } else { 0 };
        let search = FileSearch {
            searcher: &mut self.searcher,
            matcher: &self.matcher,
            start: &self.buffer[..read],
            rest: (read as u64 != metadata.len()).then_some(rest),
        };
        self.printer.print(&self.matcher, &shown_name(&target.path, self.options), search, tally)
    }
}

struct FileSearch<'a> {
    searcher: &'a mut Searcher,
    matcher: &'a RegexMatcher,
    start: &'a [u8],
    /// None when `start` is the whole file.
    rest: Option<Abandonable<'a>>,
}

impl Search for FileSearch<'_> {
    fn run(self, sink: impl Sink<Error = io::Error>) -> io::Result<()> {
        match self.rest {
            Some(rest) => self.searcher.search_reader(self.matcher, self.start.chain(rest), sink),
            None => self.searcher.search_slice(self.matcher, self.start, sink),
        }
    }
}

/// A file whose reads fail once nobody wants the results, so that `| head` does not wait for a huge one.
struct Abandonable<'a> {
    file: File,
    is_abandoned: &'a AtomicBool,
}

impl Read for Abandonable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.is_abandoned.load(Ordering::Relaxed) {
            Err(ErrorKind::BrokenPipe.into())
        } else {
            self.file.read(buffer)
        }
    }
}
