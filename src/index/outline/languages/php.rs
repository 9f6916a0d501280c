//! PHP.

use std::ops::Range;

use super::{Language, Layout};
use crate::index::outline::Kind;
use crate::index::outline::cursor::Cursor;
use crate::index::outline::literals::{self, BLOCK_COMMENT, LONG_DOUBLE_QUOTED, LONG_SINGLE_QUOTED};
use crate::index::outline::mask::Literal;
use crate::index::outline::statement::{CodeScope, Statement};

pub static PHP: Language = Language {
    literals: &[
        Literal::comment("//", line_comment),
        Literal::comment("#", hash_comment),
        BLOCK_COMMENT,
        // The page around the code.
        Literal::comment("?>", |text, at| Some(at..literals::after(text, at + 2, b"<?php"))),
        Literal::comment("<?php", |_, at| Some(at..at + "<?php".len())),
        LONG_DOUBLE_QUOTED,
        LONG_SINGLE_QUOTED,
        Literal::string("<<<", |text, at| literals::here_document(text, at + 3)),
    ],
    layout: Layout::Braces,
    recognise,
};

fn recognise<'a>(cursor: &mut Cursor<'a, '_>, scope: CodeScope) -> Option<Statement<'a>> {
    while cursor.eat("#") && cursor.group(b'[') {}
    let mut has_modifier = false;
    loop {
        let word = cursor.word()?;
        let kind = match word {
            "public" | "protected" | "private" | "static" | "abstract" | "final" | "readonly" | "var" => {
                has_modifier = true;
                cursor.run(|byte| byte == b'?' || byte == b'\\');
                continue;
            }
            "use" if scope == CodeScope::Top => return Some(Statement::IMPORT),
            "require" | "require_once" | "include" | "include_once" => return Some(Statement::IMPORT),
            "namespace" => {
                let named = cursor.path(&["\\"]).map(|name| Statement::defines(name, Kind::Block));
                return Some(named.unwrap_or(Statement::opens(CodeScope::Top)).holding(CodeScope::Top));
            }
            "class" | "interface" | "trait" | "enum" => Kind::Type,
            "function" => {
                cursor.eat("&");
                Kind::Function
            }
            "const" => {
                cursor.attempt(|cursor| {
                    let type_name = cursor.word()?;
                    cursor.sees_word().then_some(type_name)
                });
                Kind::Value
            }
            _ if has_modifier && scope == CodeScope::Members => return property(cursor, word),
            _ => {
                let is_anonymous_class = cursor.keyword("new") || cursor.assignment() && cursor.keyword("new");
                return (is_anonymous_class && cursor.keyword("class")).then(|| Statement::opens(CodeScope::Members));
            }
        };
        return cursor.word().map(|name| Statement::defines(name, kind));
    }
}

/// The `$name` that comes with or after `word`, the start of a property's type.
fn property<'a>(cursor: &mut Cursor<'a, '_>, mut word: &'a str) -> Option<Statement<'a>> {
    while !word.starts_with('$') {
        cursor.run(|byte| b"?|&\\".contains(&byte));
        word = cursor.word()?;
    }
    (word.len() > 1).then(|| Statement::defines(&word[1..], Kind::Value))
}

/// The end of the code ends a comment too.
fn line_comment(text: &[u8], at: usize) -> Option<Range<usize>> {
    let ends_at = |end: usize| text[end] == b'\n' || text[end..].starts_with(b"?>");
    Some(at..(at..text.len()).find(|&end| ends_at(end)).unwrap_or(text.len()))
}

/// `#[` opens an attribute.
fn hash_comment(text: &[u8], at: usize) -> Option<Range<usize>> {
    if text.get(at + 1) == Some(&b'[') { None } else { line_comment(text, at) }
}
