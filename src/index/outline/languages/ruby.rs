//! Ruby.

use std::ops::Range;

use super::{Language, Layout};
use crate::index::outline::Kind;
use crate::index::outline::cursor::{Cursor, is_word_byte};
use crate::index::outline::literals::{self, HASH_COMMENT, LONG_SINGLE_QUOTED, REGEX};
use crate::index::outline::mask::Literal;
use crate::index::outline::statement::{CodeScope, Statement};

pub static RUBY: Language = Language {
    literals: &[
        HASH_COMMENT,
        Literal::comment("\n=begin", |text, at| Some(at..literals::after(text, at + 1, b"\n=end"))),
        Literal::string("\"", |text, at| literals::interpolated(text, at, b"#{")),
        LONG_SINGLE_QUOTED,
        Literal::string("/", extended_regex),
        REGEX,
        Literal::string("%", percent_literal),
        Literal::string("<<", here_document),
        Literal::string("?", character),
        // The globals `$'` and `$"`.
        Literal::string("$", |text, at| matches!(text.get(at + 1), Some(b'\'' | b'"')).then_some(at..at + 2)),
    ],
    layout: Layout::End,
    recognise,
};

fn recognise<'a>(cursor: &mut Cursor<'a, '_>, scope: CodeScope) -> Option<Statement<'a>> {
    loop {
        let word = cursor.word()?;
        return match word {
            "private" | "protected" | "public" | "private_class_method" | "module_function" => continue,
            "require" | "require_relative" => Some(Statement::IMPORT),
            "class" | "module" => {
                cursor.eat("::");
                cursor.path(&["::"]).map(|name| Statement::defines(name, Kind::Type))
            }
            "def" | "alias" | "alias_method" => {
                cursor.run(|byte| byte == b'@');
                cursor.attempt(|cursor| cursor.word_before("."));
                cursor.eat(":");
                method_name(cursor).map(|name| Statement::defines(name, Kind::Function))
            }
            "attr_accessor" | "attr_reader" | "attr_writer" | "attribute" | "field" | "belongs_to" | "has_one"
            | "has_many"
                if scope == CodeScope::Members =>
            {
                field(cursor)
            }
            // A column in `schema.rb`: `t.string "name"`.
            "t" if scope == CodeScope::Top && cursor.eat(".") => {
                cursor.word()?;
                cursor.quoted_name().map(|name| Statement::defines(name, Kind::Value))
            }
            _ => {
                let is_constant = scope != CodeScope::Body && word.starts_with(|c: char| c.is_ascii_uppercase());
                (is_constant && cursor.assignment()).then(|| Statement::defines(word, Kind::Value))
            }
        };
    }
}

/// The `:name` after a word that declares a field.
pub fn field<'a>(cursor: &mut Cursor<'a, '_>) -> Option<Statement<'a>> {
    cursor.eat("(");
    if !cursor.colon() {
        return None;
    }
    cursor.word().map(|name| Statement::defines(name, Kind::Value))
}

/// A word with its `?`, `!` or `=`, or an operator.
pub fn method_name<'a>(cursor: &mut Cursor<'a, '_>) -> Option<&'a str> {
    if cursor.sees_word() {
        cursor.run(|byte| is_word_byte(byte) || b"?!=".contains(&byte))
    } else {
        cursor.run(|byte| b"[]=<>+-*/%&|^~!@".contains(&byte))
    }
}

/// `?"`, a string of one character.
fn character(text: &[u8], at: usize) -> Option<Range<usize>> {
    let is_quote = matches!(text[at + 1..], [b'"' | b'\'', b' ' | b')' | b',' | b'\r' | b'\n', ..]);
    (is_quote && literals::awaits_operand(&text[..at])).then_some(at..at + 2)
}

/// A regular expression that starts on the next line.
fn extended_regex(text: &[u8], at: usize) -> Option<Range<usize>> {
    let ends_line = text[at + 1..].iter().find(|byte| !b" \t\r".contains(byte)) == Some(&b'\n');
    let is_regex = ends_line && literals::awaits_operand(&text[..at]);
    if is_regex { literals::delimited(text, at, at) } else { None }
}

fn percent_literal(text: &[u8], at: usize) -> Option<Range<usize>> {
    match text.get(at + 1)? {
        _ if literals::follows_word(text, at) => None,
        b'q' | b'Q' | b'w' | b'W' | b'i' | b'I' | b'r' | b'x' => literals::delimited(text, at, at + 2),
        b'{' => literals::delimited(text, at, at + 1),
        _ if literals::awaits_operand(&text[..at]) => literals::delimited(text, at, at + 1),
        _ => None,
    }
}

/// Told from a shift or an append by the label that follows at once.
fn here_document(text: &[u8], at: usize) -> Option<Range<usize>> {
    let is_label = matches!(text[at + 2..], [b'~' | b'-' | b'A'..=b'Z', ..] | [b'"' | b'\'', b'A'..=b'Z', ..]);
    if is_label && !literals::follows_word(text, at) { literals::here_document(text, at + 2) } else { None }
}
