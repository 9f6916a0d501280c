//! Erlang. Each clause of a function is a definition, as in Elixir.

use std::ops::Range;

use super::{Language, Layout};
use crate::index::outline::Kind;
use crate::index::outline::cursor::Cursor;
use crate::index::outline::literals::{self, LONG_DOUBLE_QUOTED, RAW_TRIPLE_QUOTED, SINGLE_QUOTED};
use crate::index::outline::mask::Literal;
use crate::index::outline::statement::{CodeScope, Statement};

pub static ERLANG: Language = Language {
    literals: &[
        Literal::comment("%", literals::rest_of_line),
        Literal::string("$", character),
        RAW_TRIPLE_QUOTED,
        LONG_DOUBLE_QUOTED,
        SINGLE_QUOTED,
    ],
    layout: Layout::End,
    recognise,
};

fn recognise<'a>(cursor: &mut Cursor<'a, '_>, scope: CodeScope) -> Option<Statement<'a>> {
    if scope == CodeScope::Members {
        // A record's field.
        cursor.eat(",");
        return atom(cursor).map(|name| Statement::defines(name, Kind::Value).holding(CodeScope::Opaque));
    }
    if !cursor.is_at_margin() {
        return None;
    }
    if cursor.eat("-") {
        return attribute(cursor);
    }
    let name = atom(cursor)?;
    if cursor.sees("(") { Some(Statement::defines(name, Kind::Function).holding(CodeScope::Opaque)) } else { None }
}

fn attribute<'a>(cursor: &mut Cursor<'a, '_>) -> Option<Statement<'a>> {
    let word = cursor.word()?;
    cursor.eat("(");
    let (name, kind) = match word {
        "include" | "include_lib" | "import" | "behaviour" | "behavior" => return Some(Statement::IMPORT),
        "record" => return Some(Statement::defines(atom(cursor)?, Kind::Type)),
        "module" | "type" | "opaque" | "nominal" => (atom(cursor)?, Kind::Type),
        "callback" => (atom(cursor)?, Kind::Function),
        "define" => (cursor.word()?, Kind::Value),
        _ => return None,
    };
    Some(Statement::defines(name, kind).holding(CodeScope::Opaque))
}

fn atom<'a>(cursor: &mut Cursor<'a, '_>) -> Option<&'a str> {
    if cursor.peek().is_ascii_lowercase() { cursor.word() } else { cursor.quoted_name() }
}

/// `$"`, the code of a character.
fn character(text: &[u8], at: usize) -> Option<Range<usize>> {
    let len = if text.get(at + 1) == Some(&b'\\') { 3 } else { 2 };
    if text.get(at + len - 1)?.is_ascii_punctuation() { Some(at..at + len) } else { None }
}
