//! Any other language: a keyword that commonly starts a definition, and then a name.

use super::{Language, Layout};
use crate::index::outline::Kind;
use crate::index::outline::cursor::{Cursor, is_word_byte};
use crate::index::outline::literals::{
    self, BLOCK_COMMENT, DOUBLE_QUOTED, HASH_COMMENT, RAW_TRIPLE_QUOTED, SLASH_COMMENT,
};
use crate::index::outline::mask::Literal;
use crate::index::outline::statement::{CodeScope, Statement};

pub static WITH_SLASH_COMMENTS: Language = guess(&[SLASH_COMMENT, BLOCK_COMMENT, RAW_TRIPLE_QUOTED, DOUBLE_QUOTED]);
pub static WITH_HASH_COMMENTS: Language = guess(&[HASH_COMMENT, RAW_TRIPLE_QUOTED, DOUBLE_QUOTED]);
pub static WITH_DASH_COMMENTS: Language = guess(&[Literal::comment("--", literals::rest_of_line), DOUBLE_QUOTED]);

const fn guess(literals: &'static [Literal]) -> Language {
    Language { literals, layout: Layout::End, recognise }
}

fn recognise<'a>(cursor: &mut Cursor<'a, '_>, scope: CodeScope) -> Option<Statement<'a>> {
    if matches!(scope, CodeScope::List(_)) {
        return column(cursor);
    }
    if scope == CodeScope::Members
        && let Some(name) = cursor.attempt(typed_field).or_else(|| cursor.attempt(numbered_field))
    {
        return Some(Statement::defines(name, Kind::Value));
    }
    let is_at_margin = cursor.is_at_margin();
    let is_lisp = is_at_margin && cursor.eat("(");
    loop {
        let word = name(cursor)?;
        let kind = match word.to_ascii_lowercase().trim_end_matches(['!', '-']) {
            "pub" | "public" | "private" | "protected" | "export" | "static" | "async" | "inline" | "override"
            | "final" | "abstract" | "sealed" | "implicit" | "mutable" | "case" | "create" | "or" | "replace" => {
                continue;
            }
            "import" | "use" | "using" | "require" | "open" if is_at_margin => return Some(Statement::IMPORT),
            "def" | "fn" | "func" | "function" | "fun" | "sub" | "proc" | "procedure" | "subroutine" | "macro"
            | "rpc" | "defn" | "defun" | "defmacro" | "define" => Kind::Function,
            "class" | "struct" | "enum" | "trait" | "interface" | "object" | "module" | "message" | "service"
            | "contract" | "defrecord" | "defprotocol" => Kind::Type,
            "type" | "data" | "newtype" | "table" | "view" if is_at_margin => Kind::Type,
            "const" | "let" | "val" | "var" | "defvar" | "defcustom" if scope == CodeScope::Top && is_at_margin => {
                Kind::Value
            }
            // Haskell's `name :: Type` and R's `name <- function`.
            _ => {
                let is_function = cursor.sees(":: ") || cursor.eat("<-") && cursor.keyword("function");
                return (is_at_margin && is_function).then(|| Statement::defines(word, Kind::Function));
            }
        };
        while ["IF", "NOT", "EXISTS", "rec"].into_iter().any(|filler| cursor.keyword(filler)) {}
        let _ = is_lisp && cursor.eat("(");
        if word.eq_ignore_ascii_case("table") {
            return sql_name(cursor).map(|name| Statement::defines(name, kind).holding(CodeScope::List(Kind::Value)));
        }
        return name(cursor).map(|name| Statement::defines(name, kind));
    }
}

/// `name: Type`, as in GraphQL, Zig and Scala.
fn typed_field<'a>(cursor: &mut Cursor<'a, '_>) -> Option<&'a str> {
    let name = cursor.word()?;
    cursor.group(b'(');
    if cursor.colon() && cursor.peek() != 0 { Some(name) } else { None }
}

/// `repeated Type name = 1;`, as in Protocol Buffers.
fn numbered_field<'a>(cursor: &mut Cursor<'a, '_>) -> Option<&'a str> {
    let _ = cursor.keyword("repeated") || cursor.keyword("optional") || cursor.keyword("required");
    cursor.path(&["."])?;
    cursor.generics();
    let name = cursor.word()?;
    if cursor.assignment() && cursor.peek().is_ascii_digit() { Some(name) } else { None }
}

/// A line in SQL's `CREATE TABLE`.
fn column<'a>(cursor: &mut Cursor<'a, '_>) -> Option<Statement<'a>> {
    const CLAUSES: [&str; 10] =
        ["check", "constraint", "foreign", "from", "index", "key", "primary", "select", "unique", "where"];
    if CLAUSES.iter().any(|clause| cursor.peek_word().eq_ignore_ascii_case(clause)) {
        return None;
    }
    let name = sql_name(cursor)?;
    if cursor.peek() == 0 { None } else { Some(Statement::defines(name, Kind::Value).holding(CodeScope::Opaque)) }
}

/// The last part of `public."users"`.
fn sql_name<'a>(cursor: &mut Cursor<'a, '_>) -> Option<&'a str> {
    loop {
        cursor.eat("`");
        let name = cursor.word().or_else(|| cursor.quoted_name())?;
        cursor.eat("`");
        if !cursor.eat(".") {
            return Some(name);
        }
    }
}

fn name<'a>(cursor: &mut Cursor<'a, '_>) -> Option<&'a str> {
    if cursor.sees_word() { cursor.run(|byte| is_word_byte(byte) || b"-?!".contains(&byte)) } else { None }
}
