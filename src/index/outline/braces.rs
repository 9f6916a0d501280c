//! Walks code whose structure lies in its brackets.
//!
//! Any line may start a statement, unless it goes on with one that was recognised. So a line that is not understood,
//! such as a macro call without a semicolon, costs nothing but itself.

use super::Kind;
use super::builder::{Builder, Pending};
use super::cursor::Cursor;
use super::indentation::indent_at;
use super::languages::{Language, Layout};
use super::literals::line_end;
use super::mask::ByteSet;
use super::statement::CodeScope;

/// Brackets nested deeper than this are only counted.
const MAX_FRAMES: usize = 128;
/// Further into a line than this, the code is minified and its names mean nothing.
pub const MAX_COLUMN: usize = 1000;

static BRACKETS: ByteSet = ByteSet::new(b"()[]{}#");
static BRACKETS_AND_ENDS: ByteSet = ByteSet::new(b"()[]{}#;\n");
static BRACKETS_AND_COMMAS: ByteSet = ByteSet::new(b"()[]{}#;\n,");
static BRACES: ByteSet = ByteSet::new(b"{}#");

pub fn walk<'a>(text: &'a str, code: &[u8], language: &Language, builder: &mut Builder<'a>) {
    let frame = Frame { scope: CodeScope::Top, opener: 0, depth: 0, indent: 0, is_indented: false, statement: None };
    let (outer, conditionals) = (Vec::new(), Vec::new());
    let mut walker = Walker { text, code, language, builder, frame, outer, excess: 0, conditionals, line_start: 0 };
    let mut at = walker.start_line(0);
    while let Some(gap) = walker.stops().find(&code[at..]) {
        at = walker.step(at + gap);
    }
    let last = walker.last_before(code.len());
    walker.end_statement(last);
    while walker.pop() {
        walker.end_statement(last);
    }
}

struct Walker<'a, 'w> {
    text: &'a str,
    code: &'w [u8],
    language: &'w Language,
    builder: &'w mut Builder<'a>,
    frame: Frame,
    outer: Vec<Frame>,
    /// Open brackets beyond `MAX_FRAMES`.
    excess: usize,
    /// For each open `#if`, how many brackets were open at it.
    conditionals: Vec<usize>,
    line_start: usize,
}

/// The inside of one pair of brackets, or the file.
#[derive(Clone, Copy)]
struct Frame {
    scope: CodeScope,
    opener: u8,
    /// How many definitions enclose it.
    depth: u8,
    /// That of the line on which its current statement started.
    indent: usize,
    /// Whether the statement that opened it was indented.
    is_indented: bool,
    /// Its current statement, if that was recognised, and the scope inside that.
    statement: Option<(Pending, CodeScope)>,
}

impl Walker<'_, '_> {
    fn stops(&self) -> &'static ByteSet {
        match self.frame.scope {
            CodeScope::Opaque if self.frame.opener == b'{' => &BRACES,
            CodeScope::Opaque | CodeScope::Arguments | CodeScope::Schema => &BRACKETS,
            CodeScope::List(_) => &BRACKETS_AND_COMMAS,
            CodeScope::Top | CodeScope::Members | CodeScope::PlainStruct | CodeScope::Record | CodeScope::Body => {
                &BRACKETS_AND_ENDS
            }
        }
    }

    /// Deals with the byte at `at`, and says where to go on.
    fn step(&mut self, at: usize) -> usize {
        match self.code[at] {
            b'\n' => self.start_line(at),
            b';' | b',' => {
                self.end_statement(at);
                self.start_statement(at + 1)
            }
            b'#' if self.language.layout == Layout::BracesWithDirectives => self.directive(at),
            b'#' => at + 1,
            opener @ (b'(' | b'[' | b'{') => {
                self.open(opener);
                self.start_statement(at + 1)
            }
            _ => {
                self.close(at);
                at + 1
            }
        }
    }

    /// Goes from the end of a line to the next that has code.
    fn start_line(&mut self, at: usize) -> usize {
        let mut first = at;
        while let Some(&byte) = self.code.get(first).filter(|byte| byte.is_ascii_whitespace()) {
            first += 1;
            if byte == b'\n' {
                self.line_start = first;
            }
        }
        let indent = indent_at(self.text, self.line_start);
        if self.frame.statement.is_some() {
            let last = self.last_before(at);
            if self.continues(last, first, indent) {
                return first;
            }
            self.end_statement(last);
        }
        self.frame.indent = indent;
        // A long comment may have come first.
        self.line_start = first;
        self.start_statement(first)
    }

    /// Whether the line whose code starts at `first` goes on with the statement that has got as far as `last`.
    fn continues(&self, last: usize, first: usize, indent: usize) -> bool {
        let next = Cursor::new(self.text, self.code, first);
        matches!(next.peek(), b'{' | b'?' | b'|' | b'&' | b'=' | b'>')
            || next.sees(":") && !next.sees("::")
            || next.sees(".") && !next.sees("...")
            || next.sees(";") && self.code[last] != b'}'
            || self.code[last] == b'='
            || indent > self.frame.indent && self.code[last] != b'}'
            || matches!(next.peek_word(), "where" | "extends" | "implements" | "throws")
    }

    fn start_statement(&mut self, at: usize) -> usize {
        let Frame { scope, depth, .. } = self.frame;
        let holds_statements = !matches!(scope, CodeScope::Arguments | CodeScope::Schema | CodeScope::Opaque);
        if !holds_statements || at > self.line_start + MAX_COLUMN {
            return at;
        }
        let at = at + self.code[at..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r')).count();
        if matches!(self.code.get(at), None | Some(b'\n' | b'}')) {
            return at;
        }
        let mut cursor = Cursor::new(self.text, self.code, at);
        let Some(statement) = (self.language.recognise)(&mut cursor, scope) else { return at };
        self.frame.statement = Some((statement.record(self.builder, at, depth), statement.inner));
        cursor.passed()
    }

    fn end_statement(&mut self, last: usize) {
        if let Some((pending, _)) = self.frame.statement.take() {
            self.builder.end(pending, last);
        }
    }

    fn open(&mut self, opener: u8) {
        if self.outer.len() == MAX_FRAMES {
            self.excess += 1;
            return;
        }
        let parent = self.frame;
        let scope = match (opener, parent.statement) {
            _ if parent.scope == CodeScope::Opaque => CodeScope::Opaque,
            (b'(', Some((_, CodeScope::Record))) => CodeScope::List(Kind::Value),
            (b'{', Some((_, CodeScope::Record))) => CodeScope::Members,
            (b'(', Some((pending, CodeScope::Schema))) => {
                // The calls that are chained to it take options.
                self.frame.statement = Some((pending, CodeScope::Body));
                CodeScope::Schema
            }
            (b'{', None) if parent.scope == CodeScope::Schema => CodeScope::List(Kind::Value),
            (b'{', Some((_, inner))) | (b'(', Some((Pending::Other, inner @ CodeScope::List(_)))) => inner,
            (b'{', None) => CodeScope::Body,
            _ => CodeScope::Arguments,
        };
        let frame = Frame {
            scope,
            opener,
            depth: parent.inner_depth(),
            indent: parent.indent,
            is_indented: parent.indent > 0 || parent.scope == CodeScope::Opaque,
            statement: None,
        };
        self.outer.push(std::mem::replace(&mut self.frame, frame));
    }

    fn close(&mut self, at: usize) {
        if self.excess > 0 {
            self.excess -= 1;
        } else if self.code[at] == b'}' {
            // A lone brace at the margin closes whatever was left open inside, so that one fault does not spread.
            let is_lone = matches!(self.code[at.saturating_sub(1)..], [b'\n', b'}', b'\n' | b'\r', ..]);
            let opened_at_margin = |frame: &Frame| frame.opener == b'{' && !frame.is_indented;
            let unwinds = is_lone && self.frame.is_indented && self.outer.iter().any(opened_at_margin);
            loop {
                let is_partner = if unwinds { opened_at_margin(&self.frame) } else { self.frame.opener == b'{' };
                if !self.leave(at) || is_partner {
                    break;
                }
            }
        } else if self.frame.opener != b'{' {
            self.leave(at);
        }
    }

    /// Leaves the innermost brackets, if there are any, at the closing one.
    fn leave(&mut self, closer: usize) -> bool {
        if self.frame.statement.is_some() {
            self.end_statement(self.last_before(closer));
        }
        self.pop()
    }

    fn pop(&mut self) -> bool {
        self.outer.pop().map(|parent| self.frame = parent).is_some()
    }

    /// Reads a line of C's preprocessor, whose brackets do not count.
    fn directive(&mut self, mut at: usize) -> usize {
        // When a branch of an `#if` leaves brackets open, the others do too, so they are passed over up to this level.
        let mut skip_to_level = None;
        loop {
            let mut end = line_end(self.code, at);
            while end < self.code.len() && matches!(self.code[..end], [.., b'\\'] | [.., b'\\', b'\r']) {
                end = line_end(self.code, end + 1);
            }
            let mut cursor = Cursor::new(self.text, &self.code[..end], at);
            cursor.eat("#");
            let mut pending = Pending::Other;
            match cursor.word().unwrap_or("") {
                "define" if cursor.sees_word() => {
                    pending = self.builder.define(cursor.peek_word(), Kind::Value, self.frame.depth);
                }
                "include" | "import" | "include_next" => pending = self.builder.import(at),
                "if" | "ifdef" | "ifndef" => self.conditionals.push(self.outer.len()),
                "else" | "elif" if self.conditionals.last().is_some_and(|&open| open != self.outer.len()) => {
                    skip_to_level.get_or_insert(self.conditionals.len() - 1);
                }
                "endif" => drop(self.conditionals.pop()),
                _ => {}
            }
            self.builder.end(pending, end - 1);
            let is_skipping = skip_to_level.is_some_and(|level| self.conditionals.len() > level);
            if !is_skipping {
                return end;
            }
            match memchr::memchr(b'#', &self.code[end..]) {
                Some(gap) => at = end + gap,
                None => return end,
            }
        }
    }

    /// The offset of the last byte of code before `at`.
    fn last_before(&self, at: usize) -> usize {
        self.code[..at].trim_ascii_end().len().saturating_sub(1)
    }
}

impl Frame {
    fn inner_depth(&self) -> u8 {
        self.depth + u8::from(matches!(self.statement, Some((Pending::Definition { .. }, _))))
    }
}
