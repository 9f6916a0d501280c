//! Java and C#, whose members are a type and then a name. Dart and Groovy are near enough.

use std::ops::Range;

use super::{Language, Layout};
use crate::index::outline::Kind;
use crate::index::outline::cursor::Cursor;
use crate::index::outline::literals::{
    self, BLOCK_COMMENT, DOUBLE_QUOTED, HASH_COMMENT, RAW_TRIPLE_QUOTED, SINGLE_QUOTED, SLASH_COMMENT, TRIPLE_QUOTED,
};
use crate::index::outline::mask::Literal;
use crate::index::outline::statement::{CodeScope, Statement};

pub static JAVA: Language = Language {
    literals: &[SLASH_COMMENT, BLOCK_COMMENT, TRIPLE_QUOTED, DOUBLE_QUOTED, SINGLE_QUOTED],
    layout: Layout::Braces,
    recognise,
};

pub static C_SHARP: Language = Language {
    literals: &[
        SLASH_COMMENT,
        BLOCK_COMMENT,
        HASH_COMMENT,
        Literal::string("\"", verbatim_string),
        RAW_TRIPLE_QUOTED,
        DOUBLE_QUOTED,
        SINGLE_QUOTED,
    ],
    layout: Layout::Braces,
    recognise,
};

fn recognise<'a>(cursor: &mut Cursor<'a, '_>, scope: CodeScope) -> Option<Statement<'a>> {
    while scope != CodeScope::Body && cursor.group(b'[') {}
    if matches!(scope, CodeScope::List(_)) {
        return record_component(cursor);
    }
    loop {
        cursor.annotations();
        cursor.eat("@");
        let mut ahead = *cursor;
        match ahead.word().unwrap_or("") {
            "static" | "const" | "public" | "private" | "protected" | "internal" | "abstract" | "final" | "sealed"
            | "virtual" | "override" | "default" | "native" | "strictfp" | "transient" | "volatile" | "readonly"
            | "partial" | "async" | "unsafe" | "extern" | "ref" | "required" | "event" | "delegate" | "global"
            | "implicit" | "explicit" => {}
            "synchronized" | "new" | "file" if scope != CodeScope::Body || ahead.peek_word() == "void" => {}
            "non" if ahead.eat("-") => {}
            "record" if matches!(ahead.peek_word(), "class" | "struct") => {}
            "import" | "using" if scope == CodeScope::Top => {
                return (!ahead.sees("(") && ahead.peek_word() != "var").then_some(Statement::IMPORT);
            }
            "namespace" if ahead.sees_word() => {
                *cursor = ahead;
                return cursor.path(&["."]).map(|name| Statement::defines(name, Kind::Block).holding(CodeScope::Top));
            }
            "record" if ahead.sees_word() => {
                *cursor = ahead;
                return cursor.word().map(|name| Statement::defines(name, Kind::Type).holding(CodeScope::Record));
            }
            "class" | "interface" | "enum" | "struct" if ahead.sees_word() => {
                *cursor = ahead;
                return cursor.word().map(|name| Statement::defines(name, Kind::Type));
            }
            "new" | "return" | "else" | "throw" | "await" | "yield" | "case" | "assert" | "package" | "where" => {
                return None;
            }
            _ => return member(cursor, scope),
        }
        *cursor = ahead;
    }
}

fn member<'a>(cursor: &mut Cursor<'a, '_>, scope: CodeScope) -> Option<Statement<'a>> {
    if cursor.generics() {
        cursor.annotations();
    }
    let first = if cursor.group(b'(') { None } else { Some(generic_path(cursor)?) };
    if cursor.group(b'(') {
        // An enum's constant may have arguments and a body too, but is in capitals.
        let name = first.filter(|name| name.len() == 1 || name.bytes().any(|byte| byte.is_ascii_lowercase()))?;
        let is_constructor = scope == CodeScope::Members && (has_body(cursor) || cursor.sees(":"));
        return is_constructor.then(|| Statement::defines(name, Kind::Function));
    }
    while cursor.group(b'[') || cursor.is_adjacent() && (cursor.eat("?") || cursor.eat("*")) {}
    cursor.annotations();
    let start = *cursor;
    let mut name = generic_path(cursor)?;
    if name == "operator" && cursor.run(|byte| b"=<>+-*/%&|^~!".contains(&byte)).is_some() {
        name = cursor.since(&start)?;
    }
    if cursor.group(b'(') {
        return (scope == CodeScope::Members || has_body(cursor)).then(|| Statement::defines(name, Kind::Function));
    }
    if scope == CodeScope::Members { Some(Statement::defines(name, Kind::Value)) } else { None }
}

fn record_component<'a>(cursor: &mut Cursor<'a, '_>) -> Option<Statement<'a>> {
    cursor.annotations();
    generic_path(cursor)?;
    while cursor.group(b'[') || cursor.eat("?") {}
    let name = cursor.word()?;
    if matches!(cursor.peek(), b',' | b')' | b'=') { Some(Statement::defines(name, Kind::Value)) } else { None }
}

/// The last word of `Outer<T>.Inner<U>`.
fn generic_path<'a>(cursor: &mut Cursor<'a, '_>) -> Option<&'a str> {
    loop {
        let word = cursor.word()?;
        cursor.generics();
        if !(cursor.eat(".") || cursor.eat("::")) {
            return Some(word);
        }
    }
}

fn has_body(cursor: &Cursor) -> bool {
    cursor.sees("{") || cursor.sees("=>") || matches!(cursor.peek_word(), "throws" | "where" | "async")
}

/// `@"…"`, met at its first quote. A quote inside is doubled.
fn verbatim_string(text: &[u8], at: usize) -> Option<Range<usize>> {
    if !matches!(text[..at], [.., b'@'] | [.., b'@', b'$']) {
        return None;
    }
    let mut end = at;
    while text.get(end) == Some(&b'"') {
        end = literals::after(text, end + 1, b"\"");
    }
    Some(at..end)
}
