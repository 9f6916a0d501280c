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
        return name(cursor).map(|name| Statement::defines(name, kind));
    }
}

fn name<'a>(cursor: &mut Cursor<'a, '_>) -> Option<&'a str> {
    if cursor.sees_word() { cursor.run(|byte| is_word_byte(byte) || b"-?!".contains(&byte)) } else { None }
}
