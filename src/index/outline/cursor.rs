//! Reads the first few tokens of a statement in masked code.

use super::mask::STRING;

/// A cursor reads no more tokens than this, and no group nested deeper. So each byte is looked at from a bounded
/// number of statements, and a scan stays linear on any input.
const MAX_TOKENS: u8 = 64;
const MAX_NESTING: usize = 12;

/// Always rests on a token. Copy it to look ahead.
#[derive(Clone, Copy)]
pub struct Cursor<'a, 'c> {
    text: &'a str,
    code: &'c [u8],
    at: usize,
    /// Where the last token ended.
    passed: usize,
    tokens_left: u8,
    starts_line: bool,
}

/// What `<` and `>` are taken for.
#[derive(PartialEq)]
enum Angles {
    Brackets,
    Operators,
}

impl<'a, 'c> Cursor<'a, 'c> {
    /// `code` is the masked `text`, or the start of it, and has a token at `at`.
    pub fn new(text: &'a str, code: &'c [u8], at: usize) -> Self {
        Self { text, code, at, passed: at, tokens_left: MAX_TOKENS, starts_line: false }
    }

    /// The offset after the last token that was read.
    pub fn passed(&self) -> usize {
        self.passed
    }

    /// Whether a line ended since the last token.
    pub fn starts_line(&self) -> bool {
        self.starts_line
    }

    /// Whether the next token follows the last one with no space between.
    pub fn is_adjacent(&self) -> bool {
        self.at == self.passed
    }

    /// Whether the next token stands in the first column.
    pub fn is_at_margin(&self) -> bool {
        self.at == 0 || self.code.get(self.at - 1) == Some(&b'\n')
    }

    /// The next byte, or 0 at the end.
    pub fn peek(&self) -> u8 {
        self.rest().first().copied().unwrap_or(0)
    }

    pub fn sees(&self, symbols: &str) -> bool {
        self.rest().starts_with(symbols.as_bytes())
    }

    pub fn sees_word(&self) -> bool {
        is_word_byte(self.peek()) && !self.peek().is_ascii_digit()
    }

    /// The next word, or "".
    pub fn peek_word(&self) -> &'a str {
        if self.sees_word() { self.peek_run(is_word_byte) } else { "" }
    }

    pub fn eat(&mut self, symbols: &str) -> bool {
        self.sees(symbols) && self.advance(symbols.len())
    }

    pub fn keyword(&mut self, word: &str) -> bool {
        self.sees(word) && !self.rest().get(word.len()).is_some_and(|&b| is_word_byte(b)) && self.advance(word.len())
    }

    /// Reads `=`, but not `==`, `=>` or `=~`.
    pub fn assignment(&mut self) -> bool {
        !matches!(self.rest(), [_, b'=' | b'>' | b'~', ..]) && self.eat("=")
    }

    /// Reads `:`, but not `::` or `:=`.
    pub fn colon(&mut self) -> bool {
        !matches!(self.rest(), [_, b':' | b'=', ..]) && self.eat(":")
    }

    pub fn word(&mut self) -> Option<&'a str> {
        let word = self.peek_word();
        self.advance(word.len()).then_some(word)
    }

    /// Reads the bytes that pass the test as one token.
    pub fn run(&mut self, test: impl Fn(u8) -> bool) -> Option<&'a str> {
        let run = self.peek_run(test);
        self.advance(run.len()).then_some(run)
    }

    /// Reads words joined by any of `separators`, and gives the last.
    pub fn path(&mut self, separators: &[&str]) -> Option<&'a str> {
        let mut last = self.word()?;
        let next_word = |ahead: &mut Self| {
            if separators.iter().any(|separator| ahead.eat(separator)) { ahead.word() } else { None }
        };
        while let Some(word) = self.attempt(next_word) {
            last = word;
        }
        Some(last)
    }

    /// Reads a string literal, and gives it with its quotes.
    pub fn string(&mut self) -> Option<&'a str> {
        self.run(|byte| byte == STRING)
    }

    /// Reads a string literal of one line that is not empty, and gives it without its quotes.
    pub fn quoted_name(&mut self) -> Option<&'a str> {
        let string = self.string()?;
        string.get(1..string.len() - 1).filter(|name| !name.is_empty() && !name.contains('\n'))
    }

    /// Reads a word and then `mark`, as in `self.`.
    pub fn word_before(&mut self, mark: &str) -> Option<&'a str> {
        let word = self.word()?;
        if self.eat(mark) { Some(word) } else { None }
    }

    /// Reads from the bracket `opener` to its partner.
    pub fn group(&mut self, opener: u8) -> bool {
        self.peek() == opener && self.balanced(Angles::Operators)
    }

    /// Reads `<…>`.
    pub fn generics(&mut self) -> bool {
        self.peek() == b'<' && self.balanced(Angles::Brackets)
    }

    /// Reads any one word, string, group or symbol, unless it is a closing bracket.
    pub fn skip(&mut self) -> bool {
        match self.peek() {
            0 | b')' | b']' | b'}' => false,
            b'(' | b'[' | b'{' => self.balanced(Angles::Operators),
            STRING => self.string().is_some(),
            _ => self.run(is_word_byte).is_some() || self.advance(1),
        }
    }

    /// Reads `@Name(…)` as often as it comes.
    pub fn annotations(&mut self) {
        while !self.sees("@interface") && self.eat("@") {
            self.path(&[".", ":"]);
            if self.is_adjacent() {
                self.group(b'(');
            }
        }
    }

    /// Moves only if `read` finds something.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        let found = read(&mut ahead)?;
        *self = ahead;
        Some(found)
    }

    /// The text from where `start` rests to the end of the last token, if that is on one line.
    pub fn since(&self, start: &Self) -> Option<&'a str> {
        self.text.get(start.at..self.passed).filter(|text| !text.is_empty() && !text.contains('\n'))
    }

    fn rest(&self) -> &'c [u8] {
        if self.tokens_left == 0 { &[] } else { &self.code[self.at..] }
    }

    fn peek_run(&self, test: impl Fn(u8) -> bool) -> &'a str {
        let rest = self.rest();
        let len = rest.iter().position(|&byte| !test(byte)).unwrap_or(rest.len());
        self.text.get(self.at..self.at + len).unwrap_or("")
    }

    fn balanced(&mut self, angles: Angles) -> bool {
        let with_angles = angles == Angles::Brackets;
        let rest = self.rest();
        let mut depth = 0;
        for (at, byte) in rest.iter().enumerate() {
            match byte {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth -= 1,
                b'<' if with_angles => depth += 1,
                b'>' if with_angles && !matches!(rest[at - 1], b'-' | b'=') => depth -= 1,
                b';' if with_angles && depth == 1 => return false,
                _ => continue,
            }
            if depth == 0 {
                return (!with_angles || *byte == b'>') && self.advance(at + 1);
            } else if depth > MAX_NESTING {
                return false;
            }
        }
        false
    }

    /// Passes a token, unless it is empty, and the space after it.
    fn advance(&mut self, len: usize) -> bool {
        if len == 0 {
            return false;
        }
        self.tokens_left -= 1;
        self.at += len;
        self.passed = self.at;
        self.starts_line = false;
        while let Some(&byte) = self.code.get(self.at).filter(|byte| byte.is_ascii_whitespace()) {
            self.starts_line |= byte == b'\n';
            self.at += 1;
        }
        true
    }
}

pub fn is_word_byte(byte: u8) -> bool {
    static WORD_BYTES: [bool; 256] = {
        let mut table = [true; 256];
        let mut byte = 0u8;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
            byte += 1;
        }
        table
    };
    WORD_BYTES[usize::from(byte)]
}
