//! The Bourne shell and its heirs.

use std::ops::Range;

use super::{Language, Layout};
use crate::index::outline::cursor::{Cursor, is_word_byte};
use crate::index::outline::mask::Literal;
use crate::index::outline::statement::{CodeScope, Statement};
use crate::index::outline::{Kind, literals};

pub static SHELL: Language = Language {
    literals: &[
        Literal::comment("#", comment),
        Literal::string("\\", |text, at| text.get(at + 1).filter(|byte| byte.is_ascii_graphic()).map(|_| at..at + 2)),
        Literal::string("\"", |text, at| literals::interpolated(text, at, b"$(")),
        Literal::string("$'", |text, at| {
            Some(at..literals::after_unescaped(text, at + 2, b"'", literals::LineBreak::Continues))
        }),
        Literal::string("'", literals::raw),
        Literal::string("<<<", |_, at| Some(at..at + 3)),
        Literal::string("<<", here_document),
    ],
    layout: Layout::End,
    recognise,
};

fn recognise<'a>(cursor: &mut Cursor<'a, '_>, scope: CodeScope) -> Option<Statement<'a>> {
    let is_global = scope == CodeScope::Top && cursor.is_at_margin();
    let word = name(cursor)?;
    match word {
        "source" | "." if !cursor.is_adjacent() => Some(Statement::IMPORT),
        "function" => name(cursor).map(|name| Statement::defines(name, Kind::Function)),
        "export" | "readonly" | "declare" if is_global => {
            while cursor.sees("-") && name(cursor).is_some() {}
            let name = cursor.word()?;
            cursor.sees("=").then(|| Statement::defines(name, Kind::Value))
        }
        _ if cursor.eat("(") => cursor.eat(")").then(|| Statement::defines(word, Kind::Function)),
        _ => (is_global && cursor.is_adjacent() && cursor.sees("=")).then(|| Statement::defines(word, Kind::Value)),
    }
}

fn name<'a>(cursor: &mut Cursor<'a, '_>) -> Option<&'a str> {
    cursor.run(|byte| is_word_byte(byte) || b"-:.".contains(&byte))
}

/// A `#` inside a word, as in `${#list}`, is no comment.
fn comment(text: &[u8], at: usize) -> Option<Range<usize>> {
    text[..at].last().is_none_or(u8::is_ascii_whitespace).then(|| at..literals::line_end(text, at))
}

/// Told from a shift by the `((` that arithmetic needs earlier in the line.
fn here_document(text: &[u8], at: usize) -> Option<Range<usize>> {
    const LOOK_BACK: usize = 120;
    let line = text[at.saturating_sub(LOOK_BACK)..at].rsplit(|&byte| byte == b'\n').next()?;
    let is_arithmetic = line.windows(2).any(|pair| pair == b"((");
    if is_arithmetic { None } else { literals::here_document(text, at + 2) }
}
