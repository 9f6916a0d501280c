//! Swift.

use std::ops::Range;

use super::{Language, Layout};
use crate::index::outline::Kind;
use crate::index::outline::cursor::Cursor;
use crate::index::outline::literals::{self, NESTED_COMMENT, SLASH_COMMENT, TRIPLE_QUOTED};
use crate::index::outline::mask::Literal;
use crate::index::outline::statement::{CodeScope, Statement};

pub static SWIFT: Language = Language {
    literals: &[
        SLASH_COMMENT,
        NESTED_COMMENT,
        Literal::string("\"", raw_string),
        TRIPLE_QUOTED,
        Literal::string("\"", |text, at| literals::interpolated(text, at, b"\\(")),
    ],
    layout: Layout::Braces,
    recognise,
};

fn recognise<'a>(cursor: &mut Cursor<'a, '_>, scope: CodeScope) -> Option<Statement<'a>> {
    loop {
        cursor.annotations();
        let word = cursor.word()?;
        let kind = match word {
            "public" | "private" | "fileprivate" | "internal" | "package" | "open" | "final" | "static"
            | "override" | "required" | "convenience" | "mutating" | "nonmutating" | "lazy" | "weak" | "unowned"
            | "dynamic" | "optional" | "indirect" | "nonisolated" | "prefix" | "postfix" | "consuming"
            | "borrowing" => {
                cursor.group(b'(');
                continue;
            }
            "class" if matches!(cursor.peek_word(), "func" | "var" | "override" | "final" | "subscript") => continue,
            "import" => return Some(Statement::IMPORT),
            "init" | "deinit" | "subscript" if scope == CodeScope::Members => {
                return Some(Statement::defines(word, Kind::Function));
            }
            "extension" => Kind::Block,
            "class" | "struct" | "enum" | "protocol" | "actor" | "typealias" | "associatedtype" => Kind::Type,
            "func" => Kind::Function,
            "let" | "var" if scope != CodeScope::Body => Kind::Value,
            _ => return None,
        };
        cursor.eat("`");
        let operator = |cursor: &mut Cursor<'a, '_>| cursor.run(|byte| b"=<>+-*/%&|^~!?".contains(&byte));
        let name = match cursor.path(&["."]) {
            Some(name) => name,
            None if kind == Kind::Function => operator(cursor)?,
            None => return None,
        };
        return Some(Statement::defines(name, kind));
    }
}

/// `#"…"#`, met at its first quote.
fn raw_string(text: &[u8], at: usize) -> Option<Range<usize>> {
    if !text[..at].ends_with(b"#") {
        return None;
    }
    let closer: &[u8] = if text[at..].starts_with(b"\"\"\"") { b"\"\"\"#" } else { b"\"#" };
    Some(at - 1..literals::after(text, at + 1, closer))
}
