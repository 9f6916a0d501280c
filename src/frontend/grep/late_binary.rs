//! A named file that starts as text and may have a NUL further on, as a log has after a crash.
//!
//! ripgrep maps such a file, and calls it binary only at a NUL in a line that it would print. A map would kill this
//! process if the log were cut short meanwhile, so the file is streamed with no detection, and that is done here.

use std::io;

use grep_searcher::{BinaryDetection, Searcher, SearcherBuilder, Sink, SinkContext, SinkFinish, SinkMatch};

pub struct LateBinary<S> {
    printer: S,
    /// Searches nothing. The printer asks it what to do about a NUL.
    detecting: Searcher,
    has_met_nul: bool,
}

impl<S: Sink<Error = io::Error>> LateBinary<S> {
    /// `settings` are those of the searcher that does the work.
    pub fn new(printer: S, settings: &SearcherBuilder) -> Self {
        let detecting = settings.clone().binary_detection(BinaryDetection::convert(0)).build();
        Self { printer, detecting, has_met_nul: false }
    }

    /// Returns whether the printer wants to go on.
    fn check(&mut self, line: &[u8], line_offset: u64) -> io::Result<bool> {
        match memchr::memchr(0, line) {
            Some(at) if !self.has_met_nul => {
                self.has_met_nul = true;
                self.printer.binary_data(&self.detecting, line_offset + at as u64)
            }
            _ => Ok(true),
        }
    }
}

impl<S: Sink<Error = io::Error>> Sink for LateBinary<S> {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, found: &SinkMatch) -> io::Result<bool> {
        Ok(self.check(found.bytes(), found.absolute_byte_offset())? && self.printer.matched(&self.detecting, found)?)
    }

    fn context(&mut self, _: &Searcher, line: &SinkContext) -> io::Result<bool> {
        Ok(self.check(line.bytes(), line.absolute_byte_offset())? && self.printer.context(&self.detecting, line)?)
    }

    fn context_break(&mut self, _: &Searcher) -> io::Result<bool> {
        self.printer.context_break(&self.detecting)
    }

    fn begin(&mut self, _: &Searcher) -> io::Result<bool> {
        self.printer.begin(&self.detecting)
    }

    fn finish(&mut self, _: &Searcher, finish: &SinkFinish) -> io::Result<()> {
        self.printer.finish(&self.detecting, finish)
    }
}
