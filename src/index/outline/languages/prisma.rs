//! Prisma's schemas.

use super::{Language, Layout};
use crate::index::outline::Kind;
use crate::index::outline::cursor::Cursor;
use crate::index::outline::literals::{BLOCK_COMMENT, DOUBLE_QUOTED, SLASH_COMMENT};
use crate::index::outline::statement::{CodeScope, Statement};

pub static PRISMA: Language =
    Language { literals: &[SLASH_COMMENT, BLOCK_COMMENT, DOUBLE_QUOTED], layout: Layout::Braces, recognise };

fn recognise<'a>(cursor: &mut Cursor<'a, '_>, scope: CodeScope) -> Option<Statement<'a>> {
    let word = cursor.word()?;
    match word {
        _ if scope == CodeScope::Members => Some(Statement::defines(word, Kind::Value).holding(CodeScope::Opaque)),
        "model" | "enum" | "type" | "view" => Some(Statement::defines(cursor.word()?, Kind::Type)),
        "datasource" | "generator" => Some(Statement::defines(cursor.word()?, Kind::Block).holding(CodeScope::Opaque)),
        _ => None,
    }
}
