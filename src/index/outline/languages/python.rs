//! Python, with Cython and Starlark.

use super::{Language, Layout};
use crate::index::outline::Kind;
use crate::index::outline::cursor::Cursor;
use crate::index::outline::literals::{
    DOUBLE_QUOTED, HASH_COMMENT, SINGLE_QUOTED, TRIPLE_QUOTED, TRIPLE_SINGLE_QUOTED,
};
use crate::index::outline::statement::{CodeScope, Statement};

pub static PYTHON: Language = Language {
    literals: &[HASH_COMMENT, TRIPLE_QUOTED, DOUBLE_QUOTED, TRIPLE_SINGLE_QUOTED, SINGLE_QUOTED],
    layout: Layout::Indentation,
    recognise,
};

fn recognise<'a>(cursor: &mut Cursor<'a, '_>, scope: CodeScope) -> Option<Statement<'a>> {
    let is_at_margin = cursor.is_at_margin();
    let _ = cursor.keyword("async") || cursor.keyword("cdef");
    let word = cursor.word()?;
    let kind = match word {
        "def" => Kind::Function,
        "class" => Kind::Type,
        "type" if scope != CodeScope::Body && cursor.sees_word() => Kind::Type,
        "import" | "cimport" | "from" => return Some(Statement::IMPORT),
        "else" | "try" | "except" | "finally" => return None,
        _ => {
            let is_constant = scope != CodeScope::Body && !word.bytes().any(|byte| byte.is_ascii_lowercase());
            let is_field = scope == CodeScope::Members && !word.starts_with("__");
            let is_bound = cursor.assignment() || cursor.eat(":") && cursor.peek() != 0;
            return (is_bound && (is_at_margin || is_constant || is_field))
                .then(|| Statement::defines(word, Kind::Value));
        }
    };
    cursor.word().map(|name| Statement::defines(name, kind))
}
