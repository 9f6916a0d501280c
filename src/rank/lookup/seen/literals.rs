//! The string literals on one line of code, in any language.

pub struct Literal<'a> {
    /// The offsets of its opening quote, and of what follows its closing one.
    pub start: usize,
    pub end: usize,
    pub text: &'a str,
}

pub fn literals(line: &str) -> impl Iterator<Item = Literal<'_>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        loop {
            let start = next + line[next..].find(['"', '\'', '`'])?;
            next = start + 1;
            if let Some(literal) = literal_at(line, start) {
                next = literal.end;
                return Some(literal);
            }
        }
    })
}

/// The literal that the quote at `start` opens, if it is closed.
pub fn literal_at(text: &str, start: usize) -> Option<Literal<'_>> {
    let bytes = text.as_bytes();
    let mut at = start + 1;
    while *bytes.get(at)? != bytes[start] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(Literal { start, end: at + 1, text: &text[start + 1..at] })
}

pub fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    ["//", "/*", "* ", "# ", "-- ", "\"\"\"", "'''"].iter().any(|mark| line.starts_with(mark))
}

pub fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// A letter of an identifier.
pub fn is_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
