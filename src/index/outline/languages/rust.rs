//! Rust.

use std::ops::Range;

use super::{Language, Layout};
use crate::index::outline::Kind;
use crate::index::outline::cursor::Cursor;
use crate::index::outline::literals::{self, CHARACTER, LONG_DOUBLE_QUOTED, NESTED_COMMENT, SLASH_COMMENT};
use crate::index::outline::mask::Literal;
use crate::index::outline::statement::{CodeScope, Statement};

pub static RUST: Language = Language {
    literals: &[SLASH_COMMENT, NESTED_COMMENT, Literal::string("\"", raw_string), LONG_DOUBLE_QUOTED, CHARACTER],
    layout: Layout::Braces,
    recognise,
};

fn recognise<'a>(cursor: &mut Cursor<'a, '_>, scope: CodeScope) -> Option<Statement<'a>> {
    while cursor.eat("#") && cursor.group(b'[') {}
    loop {
        if scope == CodeScope::Members
            && let Some(name) = cursor.attempt(field)
        {
            return Some(Statement::defines(name, Kind::Value));
        }
        let word = cursor.word()?;
        let kind = match word {
            "pub" => {
                cursor.group(b'(');
                continue;
            }
            "default" | "async" | "unsafe" | "safe" | "auto" => continue,
            "const" if matches!(cursor.peek_word(), "fn" | "unsafe" | "async" | "extern") => continue,
            "use" => return Some(Statement::IMPORT),
            "extern" if cursor.keyword("crate") => return Some(Statement::IMPORT),
            "extern" => {
                cursor.string();
                if cursor.sees("{") {
                    return Some(Statement::opens(scope));
                }
                continue;
            }
            "impl" => return implemented_type(cursor).map(|name| Statement::defines(name, Kind::Block)),
            "mod" => {
                let name = name(cursor)?;
                let kind = if cursor.sees(";") { Kind::Block } else { Kind::Type };
                return Some(Statement::defines(name, kind).holding(CodeScope::Top));
            }
            "fn" => Kind::Function,
            // An associated type is defined by its trait, and only filled in by each `impl`.
            "type" if scope == CodeScope::Members => Kind::Block,
            "struct" | "enum" | "union" | "trait" | "type" => Kind::Type,
            "const" | "static" if scope != CodeScope::Body => {
                let _ = cursor.keyword("mut") || cursor.keyword("ref");
                Kind::Value
            }
            "macro_rules" if cursor.eat("!") => Kind::Value,
            // Macros such as `thread_local! { … }` hold items.
            _ if scope != CodeScope::Body && cursor.eat("::") => continue,
            _ => return (scope != CodeScope::Body && cursor.eat("!")).then(|| Statement::opens(scope)),
        };
        return name(cursor).map(|name| Statement::defines(name, kind));
    }
}

fn field<'a>(cursor: &mut Cursor<'a, '_>) -> Option<&'a str> {
    let name = name(cursor)?;
    if cursor.colon() { Some(name) } else { None }
}

fn name<'a>(cursor: &mut Cursor<'a, '_>) -> Option<&'a str> {
    cursor.eat("r#");
    cursor.word().filter(|name| *name != "_" && !name.starts_with('$'))
}

/// The `Type` of `impl<T> Trait for &path::Type<T>`.
fn implemented_type<'a>(cursor: &mut Cursor<'a, '_>) -> Option<&'a str> {
    let mut name = None;
    while !cursor.sees("{") && cursor.peek_word() != "where" {
        if cursor.sees_word() {
            name = cursor.word().filter(|word| !matches!(*word, "for" | "mut" | "dyn")).or(name);
        } else if cursor.eat("'") || cursor.eat("+") {
            cursor.word();
        } else if cursor.sees(";") || !(cursor.generics() || cursor.skip()) {
            return None;
        }
    }
    name
}

/// `r#"…"#`, met at its first quote.
fn raw_string(text: &[u8], at: usize) -> Option<Range<usize>> {
    let hashes = text[..at].iter().rev().take_while(|&&byte| byte == b'#').count();
    if !text[..at - hashes].ends_with(b"r") {
        return None;
    }
    let closer = [b"\"", &text[at - hashes..at]].concat();
    Some(at - hashes..literals::after(text, at + 1, &closer))
}
