//! Prints `path:line:text` as ripgrep does, but of a long line the part around the match instead of the start.

use std::io::{self, Write};
use std::path::Path;

use grep_matcher::Matcher;
use grep_regex::RegexMatcher;
use grep_searcher::{Searcher, Sink, SinkContext, SinkFinish, SinkMatch};

use super::outbox::Outbox;

/// The matches of one file.
pub struct Excerpts<'a> {
    out: &'a mut Outbox,
    matcher: &'a RegexMatcher,
    path: &'a Path,
    /// The most bytes of a line.
    width: usize,
    pub has_match: bool,
    is_binary: bool,
}

impl<'a> Excerpts<'a> {
    pub fn new(out: &'a mut Outbox, matcher: &'a RegexMatcher, path: &'a Path, width: usize) -> Self {
        Self { out, matcher, path, width, has_match: false, is_binary: false }
    }

    /// Returns whether to go on. Nothing is printed of a named file once it has turned out to be binary.
    fn print(&mut self, searcher: &Searcher, mark: char, number: Option<u64>, line: &[u8]) -> io::Result<bool> {
        if self.is_binary && searcher.binary_detection().convert_byte().is_some() {
            return Ok(false);
        }
        self.out.write_all(self.path.as_os_str().as_encoded_bytes())?;
        write!(self.out, "{mark}{}{mark}", number.unwrap_or_default())?;
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        if line.len() <= self.width {
            self.out.write_all(line)?;
        } else {
            self.print_part(line)?;
        }
        writeln!(self.out).map(|()| true)
    }

    fn print_part(&mut self, line: &[u8]) -> io::Result<()> {
        let found = self.matcher.find(line)?.map_or(0..0, |found| found.start()..found.end());
        let margin = self.width.saturating_sub(found.len()) / 2;
        let wanted = found.start.saturating_sub(margin).min(line.len() - self.width);
        let (start, end) = (next_character(line, wanted), next_character(line, wanted + self.width));
        if start > 0 {
            self.out.write_all(b"[...] ")?;
        }
        self.out.write_all(&line[start..end])?;
        if end < line.len() {
            let has_more = self.matcher.is_match_at(line, end.max(found.end))?;
            self.out.write_all(if has_more { b" [... more matches]" } else { b" [...]" })?;
        }
        Ok(())
    }
}

impl Sink for Excerpts<'_> {
    type Error = io::Error;

    fn matched(&mut self, searcher: &Searcher, found: &SinkMatch) -> io::Result<bool> {
        self.has_match = true;
        self.print(searcher, ':', found.line_number(), found.bytes())
    }

    fn context(&mut self, searcher: &Searcher, line: &SinkContext) -> io::Result<bool> {
        // The search goes on, since a match has yet to be seen if this line comes before it.
        self.print(searcher, '-', line.line_number(), line.bytes()).map(|_| true)
    }

    fn context_break(&mut self, _: &Searcher) -> io::Result<bool> {
        writeln!(self.out, "--").map(|()| true)
    }

    fn binary_data(&mut self, _: &Searcher, _: u64) -> io::Result<bool> {
        self.is_binary = true;
        Ok(true)
    }

    fn finish(&mut self, _: &Searcher, _: &SinkFinish) -> io::Result<()> {
        if self.is_binary && self.has_match {
            self.out.write_all(self.path.as_os_str().as_encoded_bytes())?;
            writeln!(self.out, ": binary file matches, and was not searched to its end")?;
        }
        Ok(())
    }
}

/// The first place from `at` on that is not inside a UTF-8 character.
fn next_character(line: &[u8], at: usize) -> usize {
    at + line[at..].iter().take(3).take_while(|&&byte| byte & 0xC0 == 0x80).count()
}
