//! Lua.

use std::ops::Range;

use super::{Language, Layout};
use crate::index::outline::Kind;
use crate::index::outline::cursor::Cursor;
use crate::index::outline::literals::{self, DOUBLE_QUOTED, SINGLE_QUOTED};
use crate::index::outline::mask::Literal;
use crate::index::outline::statement::{CodeScope, Statement};

pub static LUA: Language = Language {
    literals: &[
        Literal::comment("--[", |text, at| long_bracket(text, at + 2).map(|body| at..body.end)),
        Literal::comment("--", literals::rest_of_line),
        Literal::string("[", long_bracket),
        DOUBLE_QUOTED,
        SINGLE_QUOTED,
    ],
    layout: Layout::End,
    recognise,
};

fn recognise<'a>(cursor: &mut Cursor<'a, '_>, _: CodeScope) -> Option<Statement<'a>> {
    let is_at_margin = cursor.is_at_margin();
    cursor.keyword("local");
    if cursor.keyword("function") {
        return cursor.path(&[".", ":"]).map(|name| Statement::defines(name, Kind::Function));
    }
    if cursor.keyword("require") {
        return is_at_margin.then_some(Statement::IMPORT);
    }
    let name = cursor.path(&["."])?;
    if !cursor.assignment() {
        return None;
    }
    match cursor.peek_word() {
        "function" => Some(Statement::defines(name, Kind::Function)),
        "require" => Some(Statement::IMPORT.holding(CodeScope::Body)),
        _ => is_at_margin.then(|| Statement::defines(name, Kind::Value)),
    }
}

/// `[[…]]` or `[==[…]==]`.
fn long_bracket(text: &[u8], at: usize) -> Option<Range<usize>> {
    let second = at + 1 + text[at + 1..].iter().take_while(|&&byte| byte == b'=').count();
    if text.get(second) != Some(&b'[') {
        return None;
    }
    let closer = [b"]", &text[at + 1..second], b"]"].concat();
    Some(at..literals::after(text, second + 1, &closer))
}
