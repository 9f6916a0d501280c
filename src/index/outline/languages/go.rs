//! Go.

use super::{Language, Layout};
use crate::index::outline::Kind;
use crate::index::outline::cursor::Cursor;
use crate::index::outline::literals::{self, BLOCK_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED, SLASH_COMMENT};
use crate::index::outline::mask::Literal;
use crate::index::outline::statement::{CodeScope, Statement};

pub static GO: Language = Language {
    literals: &[SLASH_COMMENT, BLOCK_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED, Literal::string("`", literals::raw)],
    layout: Layout::Braces,
    recognise,
};

fn recognise<'a>(cursor: &mut Cursor<'a, '_>, scope: CodeScope) -> Option<Statement<'a>> {
    let word = cursor.word().filter(|word| *word != "_")?;
    let kind = match (word, scope) {
        (_, CodeScope::List(kind)) => return Some(specification(cursor, word, kind)),
        (_, CodeScope::Members) => return member(cursor, word),
        ("import", CodeScope::Top) => return Some(Statement::IMPORT),
        ("func", CodeScope::Top) => {
            cursor.group(b'(');
            return cursor.word().map(|name| Statement::defines(name, Kind::Function));
        }
        ("const" | "var", CodeScope::Top) => Kind::Value,
        ("type", _) => Kind::Type,
        _ => return None,
    };
    if cursor.sees("(") {
        return Some(Statement::opens(CodeScope::List(kind)));
    }
    let name = cursor.word().filter(|name| *name != "_")?;
    Some(specification(cursor, name, kind))
}

/// A method of an interface or a field of a struct. An embedded type is neither.
fn member<'a>(cursor: &mut Cursor<'a, '_>, name: &'a str) -> Option<Statement<'a>> {
    if cursor.sees("(") {
        return Some(Statement::defines(name, Kind::Function));
    }
    let sees_type = cursor.sees_word() || matches!(cursor.peek(), b'*' | b'[' | b'<');
    let is_field = cursor.sees(",") || sees_type && !cursor.is_adjacent() && !cursor.starts_line();
    if is_field { Some(specification(cursor, name, Kind::Value)) } else { None }
}

fn specification<'a>(cursor: &mut Cursor<'a, '_>, name: &'a str, kind: Kind) -> Statement<'a> {
    cursor.group(b'[');
    let has_members = matches!(cursor.peek_word(), "interface" | "struct");
    Statement::defines(name, kind).holding(if has_members { CodeScope::Members } else { CodeScope::Opaque })
}
