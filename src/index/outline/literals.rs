//! The kinds of comment and string that several languages share, and where each ends.
//!
//! A search for an end either blanks all that it passed or is short, which keeps masking linear.

use std::ops::Range;

use memchr::{memchr, memchr3, memmem};

use super::cursor::is_word_byte;
use super::mask::Literal;

pub const SLASH_COMMENT: Literal = Literal::comment("//", rest_of_line);
pub const HASH_COMMENT: Literal = Literal::comment("#", rest_of_line);
pub const BLOCK_COMMENT: Literal = Literal::comment("/*", block_comment);
pub const NESTED_COMMENT: Literal = Literal::comment("/*", nested_comment);

/// These end with their line at the latest, so a stray quote does little harm.
pub const DOUBLE_QUOTED: Literal = Literal::string("\"", one_line);
pub const SINGLE_QUOTED: Literal = Literal::string("'", one_line);

pub const LONG_DOUBLE_QUOTED: Literal = Literal::string("\"", many_lines);
pub const LONG_SINGLE_QUOTED: Literal = Literal::string("'", many_lines);
pub const TRIPLE_QUOTED: Literal = Literal::string("\"\"\"", triple);
pub const TRIPLE_SINGLE_QUOTED: Literal = Literal::string("'''", triple);
pub const RAW_TRIPLE_QUOTED: Literal = Literal::string("\"\"\"", raw_triple);
pub const CHARACTER: Literal = Literal::string("'", character);
pub const REGEX: Literal = Literal::string("/", regex);

/// How far to look for the end of something that may not be a literal at all.
const SHORT: usize = 400;

pub fn rest_of_line(text: &[u8], at: usize) -> Option<Range<usize>> {
    Some(at..line_end(text, at))
}

pub fn line_end(text: &[u8], at: usize) -> usize {
    memchr(b'\n', &text[at..]).map_or(text.len(), |len| at + len)
}

/// Each line's offset, and the line without the space at its end.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split('\n').scan(0, |next, line| {
        let start = std::mem::replace(next, *next + line.len() + 1);
        Some((start, line.trim_ascii_end()))
    })
}

/// The offset after the first `closer` from `at` on, or the end of the text.
pub fn after(text: &[u8], at: usize, closer: &[u8]) -> usize {
    memmem::find(&text[at..], closer).map_or(text.len(), |len| at + len + closer.len())
}

/// What the end of a line does to a string.
#[derive(PartialEq)]
pub enum LineBreak {
    Ends,
    Continues,
}

/// The offset after the first `closer` from `at` on that no backslash escapes.
pub fn after_unescaped(text: &[u8], mut at: usize, closer: &[u8], line_break: LineBreak) -> usize {
    let stop = if line_break == LineBreak::Continues { b'\\' } else { b'\n' };
    while let Some(gap) = text.get(at..).and_then(|rest| memchr3(closer[0], b'\\', stop, rest)) {
        at += gap;
        match &text[at..] {
            [b'\n', ..] => return at,
            [b'\\', b'\r', b'\n', ..] => at += 3,
            [b'\\', ..] => at += 2,
            rest if rest.starts_with(closer) => return at + closer.len(),
            _ => at += 1,
        }
    }
    text.len()
}

/// A string with code in it, between `opener` (such as `${`) and the matching bracket. That code may hold strings.
pub fn interpolated(text: &[u8], start: usize, opener: &[u8; 2]) -> Option<Range<usize>> {
    let (quote, open) = (text[start], opener[1]);
    let close = closing_bracket(open);
    let mut awaited = vec![quote];
    let mut at = start + 1;
    while let (Some(&innermost), Some(&byte)) = (awaited.last(), text.get(at)) {
        if byte == innermost {
            awaited.pop();
        } else if innermost == quote && text[at..].starts_with(opener) {
            awaited.push(close);
            at += 1;
        } else if byte == b'\\' {
            at += 1;
        } else if innermost == close {
            match byte {
                _ if byte == open => awaited.push(close),
                b'/' => at = regex(text, at).map_or(at, |regex| regex.end - 1),
                _ if byte == quote => awaited.push(quote),
                b'"' | b'\'' => at = short_string(text, at).map_or(at, |end| end - 1),
                _ => {}
            }
        }
        at += 1;
    }
    Some(start..at.min(text.len()))
}

/// A literal from `start` whose delimiter, at `at`, is the writer's choice: Ruby's `%w(…)`, Elixir's `~r/…/`.
pub fn delimited(text: &[u8], start: usize, at: usize) -> Option<Range<usize>> {
    let open = *text.get(at).filter(|byte| b"([{<|/!\"'".contains(byte))?;
    let close = closing_bracket(open);
    let (mut depth, mut at) = (1, at + 1);
    while depth > 0 && at < text.len() {
        match text[at] {
            b'\\' => at += 1,
            byte if byte == close => depth -= 1,
            byte if byte == open => depth += 1,
            _ => {}
        }
        at += 1;
    }
    Some(start..at.min(text.len()))
}

/// The body of a here-document, whose label comes at `at`, just after the `<<`.
pub fn here_document(text: &[u8], at: usize) -> Option<Range<usize>> {
    let head = &text[at..text.len().min(at + SHORT)];
    let head = &head[..memchr(b'\n', head)?];
    let label = &head[head.iter().position(|byte| !b"~-\"'\\ ".contains(byte))?..];
    let label = &label[..label.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(label.len())];
    if !label.first().is_some_and(|&first| first.is_ascii_alphabetic() || first == b'_') {
        return None;
    }
    let start = at + head.len();
    let mut end = start;
    while end < text.len() {
        let line_start = end + 1;
        end = line_end(text, line_start);
        if let Some(after) = text[line_start..end].trim_ascii_start().strip_prefix(label)
            && after.trim_ascii().first().is_none_or(|next| b";,)".contains(next))
        {
            return Some(start..end - after.len());
        }
    }
    Some(start..end)
}

/// Whether an operand, not an operator, is due after this code.
pub fn awaits_operand(before: &[u8]) -> bool {
    let before = before[before.len().saturating_sub(SHORT)..].trim_ascii_end();
    let ends_with_word = |word: &str| {
        before.strip_suffix(word.as_bytes()).is_some_and(|rest| !rest.last().is_some_and(|&byte| is_word_byte(byte)))
    };
    before.last().is_none_or(|last| b"(,=:[!&|?{;~".contains(last))
        || before.ends_with(b"=>")
        || ["return", "when", "if", "unless", "split", "match"].into_iter().any(ends_with_word)
}

pub fn follows_word(text: &[u8], at: usize) -> bool {
    at > 0 && is_word_byte(text[at - 1])
}

pub fn one_line(text: &[u8], at: usize) -> Option<Range<usize>> {
    Some(at..after_unescaped(text, at + 1, &text[at..=at], LineBreak::Ends))
}

/// A string without escapes.
pub fn raw(text: &[u8], at: usize) -> Option<Range<usize>> {
    Some(at..after(text, at + 1, &text[at..=at]))
}

fn many_lines(text: &[u8], at: usize) -> Option<Range<usize>> {
    Some(at..after_unescaped(text, at + 1, &text[at..=at], LineBreak::Continues))
}

fn triple(text: &[u8], at: usize) -> Option<Range<usize>> {
    Some(at..after_unescaped(text, at + 3, &text[at..at + 3], LineBreak::Continues))
}

fn raw_triple(text: &[u8], at: usize) -> Option<Range<usize>> {
    let end = after(text, at + 3, b"\"\"\"");
    Some(at..end + text[end..].iter().take_while(|&&byte| byte == b'"').count())
}

fn block_comment(text: &[u8], at: usize) -> Option<Range<usize>> {
    let body = &text[at + 2..];
    let slash = memchr::memchr_iter(b'/', body).find(|&slash| body[..slash].ends_with(b"*"));
    Some(at..slash.map_or(text.len(), |slash| at + slash + 3))
}

fn nested_comment(text: &[u8], start: usize) -> Option<Range<usize>> {
    let (mut depth, mut at) = (1, start + 2);
    while depth > 0 && at < text.len() {
        let step = match text[at..] {
            [b'/', b'*', ..] => 1,
            [b'*', b'/', ..] => -1,
            _ => 0,
        };
        depth += step;
        at += if step == 0 { 1 } else { 2 };
    }
    Some(start..at)
}

/// One ASCII character or escape in single quotes, and so not a lifetime or a digit separator.
fn character(text: &[u8], at: usize) -> Option<Range<usize>> {
    const LONGEST: &str = r"'\U0010ffff'";
    match text[at + 1..] {
        [b'\\', ..] => short_string(&text[..text.len().min(at + LONGEST.len())], at).map(|end| at..end),
        [_, b'\'', ..] => Some(at..at + 3),
        _ => None,
    }
}

/// The end of a string that is closed soon and on the same line.
fn short_string(text: &[u8], at: usize) -> Option<usize> {
    let end = after_unescaped(&text[..text.len().min(at + SHORT)], at + 1, &text[at..=at], LineBreak::Ends);
    (end > at + 1 && text[end - 1] == text[at]).then_some(end)
}

fn regex(text: &[u8], start: usize) -> Option<Range<usize>> {
    if !awaits_operand(&text[..start]) {
        return None;
    }
    let (mut at, mut in_class) = (start + 1, false);
    while at < start + SHORT {
        match text.get(at)? {
            b'\n' => break,
            b'\\' => at += 1,
            b'[' => in_class = true,
            b']' => in_class = false,
            b'/' if !in_class => return Some(start..at + 1),
            _ => {}
        }
        at += 1;
    }
    None
}

fn closing_bracket(opener: u8) -> u8 {
    match opener {
        b'(' => b')',
        b'[' => b']',
        b'{' => b'}',
        b'<' => b'>',
        quote => quote,
    }
}
