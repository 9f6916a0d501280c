//! JavaScript and TypeScript.

use std::ops::Range;

use super::{Language, Layout};
use crate::index::outline::Kind;
use crate::index::outline::cursor::Cursor;
use crate::index::outline::literals::{self, BLOCK_COMMENT, DOUBLE_QUOTED, REGEX};
use crate::index::outline::mask::Literal;
use crate::index::outline::statement::{CodeScope, Statement};

pub static JAVASCRIPT: Language = Language {
    literals: &[
        Literal::comment("//", line_comment),
        BLOCK_COMMENT,
        REGEX,
        DOUBLE_QUOTED,
        Literal::string("'", single_quoted),
        Literal::string("`", |text, at| literals::interpolated(text, at, b"${")),
    ],
    layout: Layout::Braces,
    recognise,
};

fn recognise<'a>(cursor: &mut Cursor<'a, '_>, scope: CodeScope) -> Option<Statement<'a>> {
    if matches!(scope, CodeScope::List(_))
        && let Some(field) = cursor.attempt(schema_field)
    {
        return Some(field);
    }
    cursor.annotations();
    loop {
        cursor.eat("*");
        let start = *cursor;
        cursor.eat("#");
        let word = cursor.word()?;
        // Nearly every keyword is also a valid name for a member.
        let leads = !cursor.starts_line() && (cursor.sees_word() || matches!(cursor.peek(), b'*' | b'#'));
        return match word {
            "export" if is_reexport(*cursor) => Some(Statement::IMPORT),
            "export" | "default" | "declare" | "abstract" | "async" | "public" | "private" | "protected" | "static"
            | "readonly" | "override" | "accessor" | "get" | "set"
                if leads =>
            {
                continue;
            }
            "return" | "await" if leads => continue,
            "const" if cursor.peek_word() == "enum" => continue,
            "import" if scope == CodeScope::Top && !cursor.sees("(") && !cursor.sees(".") => Some(Statement::IMPORT),
            "function" if scope != CodeScope::Members => {
                cursor.eat("*");
                let name = cursor.word()?;
                signature(cursor);
                Some(Statement::defines(name, Kind::Function))
            }
            "class" if cursor.sees("{") || cursor.peek_word() == "extends" => {
                Some(Statement::opens(CodeScope::Members))
            }
            "class" | "interface" | "enum" | "type" if leads => {
                let name = cursor.word()?;
                cursor.generics();
                (word != "type" || cursor.sees("=")).then(|| Statement::defines(name, Kind::Type))
            }
            "namespace" | "module" if leads => {
                cursor.path(&["."]).map(|name| Statement::defines(name, Kind::Type).holding(CodeScope::Top))
            }
            "module" | "global" if cursor.string().is_some() || cursor.sees("{") => {
                Some(Statement::opens(CodeScope::Top))
            }
            "new" => None,
            "const" | "let" | "var" if leads || cursor.sees("{") => variable(cursor, scope),
            "if" | "for" | "while" | "switch" | "catch" | "return" | "await" | "super"
                if scope != CodeScope::Members =>
            {
                None
            }
            _ => member(cursor, cursor.since(&start)?, scope),
        };
    }
}

/// Whether `* from` or `{ … } from` follows.
fn is_reexport(mut cursor: Cursor) -> bool {
    cursor.keyword("type");
    cursor.sees("*") || cursor.group(b'{') && cursor.keyword("from")
}

fn variable<'a>(cursor: &mut Cursor<'a, '_>, scope: CodeScope) -> Option<Statement<'a>> {
    let name = if cursor.group(b'{') { None } else { Some(cursor.word()?) };
    if cursor.eat(":") {
        skip_type(cursor);
    }
    let is_assigned = cursor.assignment();
    if is_assigned && cursor.peek_word() == "require" {
        return Some(Statement::IMPORT);
    }
    let assigned = if is_assigned { value_kind(*cursor) } else { None };
    let kind = match assigned {
        Some(kind) => kind,
        None if scope == CodeScope::Top => Kind::Value,
        None => return None,
    };
    Some(binding(*cursor, name?, kind))
}

fn schema_field<'a>(cursor: &mut Cursor<'a, '_>) -> Option<Statement<'a>> {
    let name = cursor.word().or_else(|| cursor.quoted_name())?;
    if !cursor.colon() {
        return None;
    }
    Some(binding(*cursor, name, value_kind(*cursor).unwrap_or(Kind::Value)))
}

/// A name that is given the expression at the cursor, which may be a schema of Zod, Mongoose, Drizzle or the like.
fn binding<'a>(mut value: Cursor, name: &'a str, kind: Kind) -> Statement<'a> {
    value.keyword("new");
    let callee = value.path(&["."]).unwrap_or("");
    let is_schema = ["object", "Object", "Schema", "Table", "shape"].iter().any(|ending| callee.ends_with(ending));
    let statement = Statement::defines(name, kind);
    if is_schema && value.sees("(") { statement.holding(CodeScope::Schema) } else { statement }
}

/// A method, a field, a property that holds a function, or an assignment such as `A.prototype.name = function`.
fn member<'a>(cursor: &mut Cursor<'a, '_>, mut name: &'a str, scope: CodeScope) -> Option<Statement<'a>> {
    let mut owner = None;
    while cursor.eat(".") {
        owner = Some(std::mem::replace(&mut name, cursor.word()?));
    }
    let _ = cursor.eat("?") || cursor.eat("!");
    if scope != CodeScope::Members
        && let Some(name) = named_callback(*cursor)
    {
        return Some(Statement::defines(name, Kind::Function));
    }
    if owner.is_none() && signature(cursor) {
        let is_method = scope == CodeScope::Members || cursor.sees("{") && !cursor.starts_line();
        return is_method.then(|| Statement::defines(name, Kind::Function));
    }
    if cursor.eat(":") {
        if scope != CodeScope::Members {
            return value_kind(*cursor).map(|kind| Statement::defines(name, kind));
        }
        if cursor.sees("{") {
            return Some(Statement::defines(name, Kind::Value).holding(CodeScope::Members));
        }
        skip_type(cursor);
        if !cursor.assignment() {
            return Some(Statement::defines(name, Kind::Value));
        }
    } else if !cursor.assignment() {
        return None;
    }
    if (owner, name) == (Some("module"), "exports")
        && let Some(exported) = cursor.attempt(|cursor| recognise(cursor, CodeScope::Body))
    {
        return Some(exported);
    }
    match value_kind(*cursor) {
        Some(kind) => Some(Statement::defines(name, kind)),
        None if scope == CodeScope::Members || owner == Some("exports") => Some(Statement::defines(name, Kind::Value)),
        None => None,
    }
}

/// The `name` of `(path, function name() { … })`.
fn named_callback<'a>(mut cursor: Cursor<'a, '_>) -> Option<&'a str> {
    if !cursor.eat("(") {
        return None;
    }
    while !cursor.keyword("function") {
        if cursor.sees("=>") || cursor.sees("{") || !cursor.skip() {
            return None;
        }
    }
    cursor.word()
}

/// Reads `<T>(…): Type`, whose braces are not the function's body.
fn signature(cursor: &mut Cursor) -> bool {
    cursor.generics();
    let has_parameters = cursor.group(b'(');
    if has_parameters && !cursor.starts_line() && cursor.eat(":") {
        skip_type(cursor);
    }
    has_parameters
}

/// Whether the expression at the cursor is a function or a class.
fn value_kind(mut cursor: Cursor) -> Option<Kind> {
    cursor.keyword("async");
    cursor.generics();
    match cursor.word() {
        Some("function") => return Some(Kind::Function),
        Some("class") => return Some(Kind::Type),
        None if cursor.group(b'(') && cursor.eat(":") => {
            while !cursor.sees("=>") && !cursor.starts_line() && (cursor.generics() || cursor.skip()) {}
        }
        _ => {}
    }
    cursor.sees("=>").then_some(Kind::Function)
}

/// Reads a type, up to the `=`, body or line that follows it.
fn skip_type(cursor: &mut Cursor) {
    let mut needs_operand = true;
    loop {
        if cursor.eat("=>") || cursor.eat("|") || cursor.eat("&") || cursor.eat("?") || cursor.eat(":") {
            needs_operand = true;
            continue;
        }
        let has_ended = !needs_operand && (cursor.starts_line() || cursor.sees("{"));
        needs_operand = matches!(cursor.peek_word(), "is" | "extends" | "keyof" | "readonly");
        if has_ended || matches!(cursor.peek(), b'=' | b';' | b',') || !(cursor.generics() || cursor.skip()) {
            return;
        }
    }
}

/// The text of JSX may hold a URL.
fn line_comment(text: &[u8], at: usize) -> Option<Range<usize>> {
    let is_url = text[..at].ends_with(b"http:") || text[..at].ends_with(b"https:");
    Some(at..if is_url { at + 2 } else { literals::line_end(text, at) })
}

/// The text of JSX may hold an apostrophe.
fn single_quoted(text: &[u8], at: usize) -> Option<Range<usize>> {
    if literals::follows_word(text, at) { None } else { literals::one_line(text, at) }
}
