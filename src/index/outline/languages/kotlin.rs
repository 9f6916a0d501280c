//! Kotlin.

use super::{Language, Layout};
use crate::index::outline::Kind;
use crate::index::outline::cursor::Cursor;
use crate::index::outline::literals::{self, CHARACTER, NESTED_COMMENT, RAW_TRIPLE_QUOTED, SLASH_COMMENT};
use crate::index::outline::mask::Literal;
use crate::index::outline::statement::{CodeScope, Statement};

pub static KOTLIN: Language = Language {
    literals: &[
        SLASH_COMMENT,
        NESTED_COMMENT,
        RAW_TRIPLE_QUOTED,
        Literal::string("\"", |text, at| literals::interpolated(text, at, b"${")),
        Literal::string("`", literals::one_line),
        CHARACTER,
    ],
    layout: Layout::Braces,
    recognise,
};

fn recognise<'a>(cursor: &mut Cursor<'a, '_>, scope: CodeScope) -> Option<Statement<'a>> {
    loop {
        cursor.annotations();
        let kind = match cursor.word()? {
            "public" | "private" | "protected" | "internal" | "open" | "abstract" | "final" | "override" | "sealed"
            | "data" | "enum" | "annotation" | "inner" | "value" | "inline" | "suspend" | "operator" | "infix"
            | "tailrec" | "external" | "const" | "lateinit" | "expect" | "actual" | "companion" => continue,
            "fun" if cursor.peek_word() == "interface" => continue,
            "import" if scope == CodeScope::Top => return Some(Statement::IMPORT),
            "object" if cursor.sees("{") || cursor.sees(":") => return Some(Statement::opens(CodeScope::Members)),
            "class" => {
                let name = name_after_receiver(cursor)?;
                return Some(Statement::defines(name, Kind::Type).holding(CodeScope::Record));
            }
            "interface" | "object" | "typealias" => Kind::Type,
            "fun" => Kind::Function,
            "val" | "var" if scope != CodeScope::Body => Kind::Value,
            _ => return None,
        };
        return name_after_receiver(cursor).map(|name| Statement::defines(name, kind));
    }
}

/// The `name` of `<T> List<T>?.name`.
fn name_after_receiver<'a>(cursor: &mut Cursor<'a, '_>) -> Option<&'a str> {
    cursor.generics();
    loop {
        let name = cursor.word().or_else(|| cursor.string()?.strip_prefix('`')?.strip_suffix('`'))?;
        cursor.generics();
        if !(cursor.eat(".") || cursor.eat("?.")) {
            return Some(name).filter(|name| !name.is_empty() && !name.contains('\n'));
        }
    }
}
