//! Terraform, and other files in HCL.

use super::{Language, Layout};
use crate::index::outline::Kind;
use crate::index::outline::cursor::{Cursor, is_word_byte};
use crate::index::outline::literals::{self, BLOCK_COMMENT, HASH_COMMENT, SLASH_COMMENT};
use crate::index::outline::mask::Literal;
use crate::index::outline::statement::{CodeScope, Statement};

pub static TERRAFORM: Language = Language {
    literals: &[
        HASH_COMMENT,
        SLASH_COMMENT,
        BLOCK_COMMENT,
        Literal::string("\"", |text, at| literals::interpolated(text, at, b"${")),
        Literal::string("<<", |text, at| literals::here_document(text, at + 2)),
    ],
    layout: Layout::Braces,
    recognise,
};

/// A block is known by its last label, as in `resource "aws_s3_bucket" "logs"`. Its arguments define nothing.
fn recognise<'a>(cursor: &mut Cursor<'a, '_>, _: CodeScope) -> Option<Statement<'a>> {
    let word = name(cursor)?;
    if cursor.assignment() {
        return Some(Statement::defines(word, Kind::Value).holding(CodeScope::Opaque));
    }
    let label = std::iter::from_fn(|| cursor.quoted_name().or_else(|| name(cursor))).last();
    let kind = match word {
        _ if !cursor.sees("{") => return None,
        "locals" => return Some(Statement::opens(CodeScope::Members)),
        "variable" | "output" => Kind::Value,
        "provider" => Kind::Block,
        _ => Kind::Type,
    };
    let statement = label.map_or(Statement::opens(CodeScope::Opaque), |label| Statement::defines(label, kind));
    Some(statement.holding(CodeScope::Opaque))
}

fn name<'a>(cursor: &mut Cursor<'a, '_>) -> Option<&'a str> {
    if cursor.sees_word() { cursor.run(|byte| is_word_byte(byte) || byte == b'-') } else { None }
}
