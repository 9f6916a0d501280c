//! Elixir.

use std::ops::Range;

use super::{Language, Layout, ruby};
use crate::index::outline::Kind;
use crate::index::outline::cursor::Cursor;
use crate::index::outline::literals::{self, HASH_COMMENT, SINGLE_QUOTED, TRIPLE_QUOTED, TRIPLE_SINGLE_QUOTED};
use crate::index::outline::mask::Literal;
use crate::index::outline::statement::{CodeScope, Statement};

pub static ELIXIR: Language = Language {
    literals: &[
        HASH_COMMENT,
        TRIPLE_QUOTED,
        Literal::string("\"", |text, at| literals::interpolated(text, at, b"#{")),
        TRIPLE_SINGLE_QUOTED,
        SINGLE_QUOTED,
        Literal::string("~", sigil),
        Literal::string("?", character),
    ],
    layout: Layout::End,
    recognise,
};

fn recognise<'a>(cursor: &mut Cursor<'a, '_>, _: CodeScope) -> Option<Statement<'a>> {
    let kind = match cursor.word()? {
        "alias" | "import" | "require" | "use" if cursor.sees_word() => return Some(Statement::IMPORT),
        "field" | "belongs_to" | "has_one" | "has_many" | "many_to_many" | "embeds_one" | "embeds_many" => {
            return ruby::field(cursor);
        }
        "defmodule" | "defprotocol" => Kind::Type,
        "defimpl" => Kind::Block,
        "def" | "defp" | "defmacro" | "defmacrop" | "defguard" | "defguardp" | "defdelegate" | "defn" | "defnp" => {
            let name = ruby::method_name(cursor).filter(|name| *name != "unquote")?;
            return Some(Statement::defines(name, Kind::Function));
        }
        _ => return None,
    };
    cursor.path(&["."]).map(|name| Statement::defines(name, kind))
}

/// `~r/…/`. With quotes for delimiters it is masked as the string that it looks like.
fn sigil(text: &[u8], at: usize) -> Option<Range<usize>> {
    let is_sigil = matches!(text[at + 1..], [name, open, ..] if name.is_ascii_alphabetic() && !b"\"'".contains(&open));
    if is_sigil { literals::delimited(text, at, at + 2) } else { None }
}

/// `?"`, the code of a character.
fn character(text: &[u8], at: usize) -> Option<Range<usize>> {
    let len = if text.get(at + 1) == Some(&b'\\') { 3 } else { 2 };
    let is_symbol = text.get(at + len - 1).is_some_and(u8::is_ascii_punctuation);
    (is_symbol && !literals::follows_word(text, at)).then_some(at..at + len)
}
