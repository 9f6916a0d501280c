//! One thread's share of a search: it opens files, and has `grep-searcher` go through them.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;

use grep_matcher::LineTerminator;
use grep_regex::RegexMatcher;
use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink};

use super::late_binary::LateBinary;
use super::matchers::Matchers;
use super::outbox::WorkerMessage;
use super::printer::{PendingSearch, Printer, shown_name};
use super::targets::Target;
use super::{Format, Options, Totals};
use crate::base::platform::files::Start;

/// The most memory for one line with its context, or for one file when a match can span lines.
const HEAP_LIMIT: usize = 512 << 20;
/// A smaller file is read with one call. The searcher looks this far for the NUL of a binary file before it reports
/// anything, whether it is given a slice or a stream, so the two ways agree.
const SMALL_FILE: u64 = 64 << 10;
/// Up to this size, reading a file whole to see that it is ASCII costs less than the matcher for any text.
const CHECKED_FILE: u64 = 1 << 20;

pub struct Worker<'a> {
    options: &'a Options,
    /// The folder that relative paths start from.
    cwd: &'a Start,
    is_abandoned: &'a AtomicBool,
    matchers: &'a Matchers<'a>,
    /// A copy, since threads that share a regex contend for its caches.
    own_matcher: Option<RegexMatcher>,
    settings: SearcherBuilder,
    searcher: Searcher,
    printer: Printer,
    buffer: Vec<u8>,
}

impl<'a> Worker<'a> {
    pub fn new(options: &'a Options, matchers: &'a Matchers, cwd: &'a Start, is_abandoned: &'a AtomicBool) -> Self {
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
        Self {
            options,
            cwd,
            is_abandoned,
            matchers,
            own_matcher: None,
            settings: builder,
            searcher,
            printer,
            buffer: Vec::new(),
        }
    }

    /// A file that cannot be searched costs that file alone.
    pub fn search_batch(&mut self, batch: &[Target], pieces: SyncSender<WorkerMessage>) {
        let mut totals = Totals::default();
        self.printer.outbox().begin_batch(pieces);
        for target in batch {
            match self.search_file(target, &mut totals) {
                Ok(()) => {}
                Err(error) if error.kind() == ErrorKind::BrokenPipe => break,
                // It has changed since it was listed, as it might have a moment earlier.
                Err(error)
                    if !target.is_named && matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidInput) => {}
                Err(error) => totals.failures.push(format!("{}: {error}", target.path.display())),
            }
        }
        self.printer.outbox().end_batch(totals);
    }

    fn search_file(&mut self, target: &Target, totals: &mut Totals) -> io::Result<()> {
        let file = self.cwd.open(&target.path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::new(ErrorKind::InvalidInput, "not a regular file; to search a stream, use rg"));
        }

        let mut rest = Abandonable { file, reasons: [self.is_abandoned, &self.options.is_cancelled] };
        let for_ascii = self.matchers.for_ascii();
        let is_small = metadata.len() < SMALL_FILE;
        let wanted = if is_small || for_ascii.is_some() && metadata.len() <= CHECKED_FILE {
            metadata.len() as usize + 1
        } else if target.is_named {
            SMALL_FILE as usize
        } else {
            0
        };
        if self.buffer.len() < wanted {
            self.buffer = vec![0; wanted.next_power_of_two()];
        }
        let read = if wanted > 0 { rest.read(&mut self.buffer[..wanted])? } else { 0 };
        let (start, is_whole) = (&self.buffer[..read], read as u64 == metadata.len());
        let matcher = match (for_ascii, &mut self.own_matcher) {
            (Some(matcher), _) if is_whole && start.is_ascii() => matcher,
            (_, Some(own)) => own,
            (_, own) => own.insert(self.matchers.for_any_text()?.clone()),
        };
        let is_text = self.options.matching.text;
        let is_judged_late = target.is_named && !is_text && !is_small && starts_as_plain_text(start);
        self.searcher.set_binary_detection(match (is_text || is_judged_late, target.is_named) {
            (true, _) => BinaryDetection::none(),
            (false, true) => BinaryDetection::convert(0),
            (false, false) => BinaryDetection::quit(0),
        });
        let rest = if is_whole { None } else { Some(rest) };
        let search = FileSearch { searcher: &mut self.searcher, matcher, start, rest };
        let name = shown_name(&target.path, self.options);
        if is_judged_late {
            return self.printer.print(matcher, &name, JudgedLate { search, settings: &self.settings }, totals);
        }
        self.printer.print(matcher, &name, search, totals)
    }
}

/// A file with a byte-order mark is decoded as a stream, by ripgrep too.
fn starts_as_plain_text(start: &[u8]) -> bool {
    let head = &start[..start.len().min(SMALL_FILE as usize)];
    memchr::memchr(0, head).is_none() && encoding_rs::Encoding::for_bom(head).is_none()
}

struct FileSearch<'a> {
    searcher: &'a mut Searcher,
    matcher: &'a RegexMatcher,
    start: &'a [u8],
    /// None when `start` is the whole file.
    rest: Option<Abandonable<'a>>,
}

impl PendingSearch for FileSearch<'_> {
    fn run(self, sink: impl Sink<Error = io::Error>) -> io::Result<()> {
        match self.rest {
            Some(rest) => self.searcher.search_reader(self.matcher, self.start.chain(rest), sink),
            None if self.start.len() as u64 >= SMALL_FILE => {
                self.searcher.search_reader(self.matcher, self.start, sink)
            }
            None => self.searcher.search_slice(self.matcher, self.start, sink),
        }
    }
}

struct JudgedLate<'a> {
    search: FileSearch<'a>,
    settings: &'a SearcherBuilder,
}

impl PendingSearch for JudgedLate<'_> {
    fn run(self, sink: impl Sink<Error = io::Error>) -> io::Result<()> {
        self.search.run(LateBinary::new(sink, self.settings))
    }
}

/// A file whose reads fail once nobody wants the results, so that `| head` does not wait for a huge one.
struct Abandonable<'a> {
    file: File,
    reasons: [&'a AtomicBool; 2],
}

impl Read for Abandonable<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.reasons.iter().any(|reason| reason.load(Ordering::Relaxed)) {
            Err(ErrorKind::BrokenPipe.into())
        } else {
            self.file.read(buffer)
        }
    }
}
