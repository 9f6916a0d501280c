//! C and C++, which share their headers. The layout reads the preprocessor's lines.

use std::ops::{ControlFlow, Range};

use super::{Language, Layout};
use crate::index::outline::Kind;
use crate::index::outline::cursor::Cursor;
use crate::index::outline::literals::{self, BLOCK_COMMENT, CHARACTER, DOUBLE_QUOTED, SLASH_COMMENT};
use crate::index::outline::mask::Literal;
use crate::index::outline::statement::{CodeScope, Statement};

pub static C: Language = Language {
    literals: &[BLOCK_COMMENT, SLASH_COMMENT, Literal::string("\"", raw_string), DOUBLE_QUOTED, CHARACTER],
    layout: Layout::BracesWithDirectives,
    recognise,
};

/// Also looks for local types, which C is spared for speed.
pub static CPP: Language = Language { recognise: recognise_with_local_types, ..C };

fn recognise_with_local_types<'a>(cursor: &mut Cursor<'a, '_>, scope: CodeScope) -> Option<Statement<'a>> {
    let statement = match (scope, cursor.peek_word()) {
        (CodeScope::Body, "struct" | "class" | "enum") => {
            cursor.word().and_then(|keyword| type_with_body(cursor, keyword))
        }
        (CodeScope::Body, "typedef") => recognise(cursor, CodeScope::Members),
        _ => recognise(cursor, scope),
    }?;
    Some(if statement.inner == CodeScope::Opaque { statement.holding(CodeScope::Body) } else { statement })
}

fn recognise<'a>(cursor: &mut Cursor<'a, '_>, scope: CodeScope) -> Option<Statement<'a>> {
    match scope {
        CodeScope::Body => return None,
        CodeScope::List(kind) => {
            let name = cursor.word()?;
            if cursor.sees("(") {
                return None;
            }
            return Some(Statement::defines(name, kind));
        }
        _ => {}
    }
    let mut head = Head::default();
    loop {
        let start = *cursor;
        let Some(word) = cursor.word() else {
            match cursor.peek() {
                b'*' | b'&' | b'~' => head.awaits_name = cursor.skip(),
                b':' if cursor.eat("::") => head.words = head.words.saturating_sub(1),
                b'<' if cursor.generics() => {}
                b'[' if cursor.sees("[[") && cursor.group(b'[') => {}
                b'(' => match head.parenthesis(cursor, scope) {
                    ControlFlow::Break(statement) => return statement,
                    ControlFlow::Continue(()) => {}
                },
                b'=' | b';' | b',' | b'[' => return head.variable(scope),
                _ => return None,
            }
            continue;
        };
        match word {
            "template" | "static" | "inline" | "const" | "constexpr" | "volatile" | "virtual" | "explicit" => {}
            "public" | "private" | "protected" if cursor.eat(":") && !cursor.starts_line() => {}
            "friend" => {}
            // Met only after a function's braces were miscounted.
            "if" | "else" | "for" | "while" | "switch" | "return" | "goto" => return None,
            "typedef" => head.is_typedef = true,
            "extern" if cursor.string().is_some() && cursor.sees("{") => return Some(Statement::opens(scope)),
            "extern" => head.is_extern = true,
            "namespace" => {
                let named = cursor.path(&["::"]).map(|name| Statement::defines(name, Kind::Block));
                return Some(named.unwrap_or(Statement::opens(CodeScope::Top)).holding(CodeScope::Top));
            }
            "using" => {
                return Some(match cursor.word() {
                    Some(alias) if cursor.sees("=") => Statement::defines(alias, Kind::Type),
                    _ => Statement::IMPORT,
                });
            }
            "struct" | "class" | "union" | "enum" => {
                if let Some(statement) = cursor.attempt(|cursor| type_with_body(cursor, word)) {
                    let alias = if head.is_typedef { name_after_body(*cursor) } else { None };
                    let statement = statement.with_alias(alias);
                    return Some(statement);
                }
                let _ = word == "enum" && cursor.keyword("class");
                head.push(cursor.word()?);
                head.awaits_name = true;
            }
            "operator" => {
                let _ = cursor.eat("()") || cursor.run(|byte| !b"(;{}\n".contains(&byte)).is_some();
                head.push(cursor.since(&start)?.trim_end());
            }
            _ => head.push(word),
        }
    }
}

/// What has been read of a declaration.
#[derive(Default)]
struct Head<'a> {
    /// The likeliest name so far.
    name: &'a str,
    /// The last word, which may be an attribute after the name.
    last: &'a str,
    /// How many words have come, of the type and the name.
    words: usize,
    awaits_name: bool,
    is_typedef: bool,
    is_extern: bool,
}

impl<'a> Head<'a> {
    fn push(&mut self, word: &'a str) {
        // As in `int count __read_mostly`.
        let is_attribute = word.starts_with("__") && self.words >= 2 && !self.awaits_name;
        if !is_attribute {
            self.name = word;
        }
        self.last = word;
        self.words += 1;
        self.awaits_name = matches!(word, "int" | "long" | "short" | "char");
    }

    fn variable(&self, scope: CodeScope) -> Option<Statement<'a>> {
        let is_kept = matches!(scope, CodeScope::Top | CodeScope::Members) && !self.is_extern;
        let is_defined = self.words >= 2 && (self.is_typedef || is_kept);
        let kind = if self.is_typedef { Kind::Type } else { Kind::Value };
        is_defined.then(|| Statement::defines(self.name, kind).holding(CodeScope::Opaque))
    }

    /// Reads a group in round brackets: parameters, a pointer's name, or the arguments of a macro.
    fn parenthesis(&mut self, cursor: &mut Cursor<'a, '_>, scope: CodeScope) -> ControlFlow<Option<Statement<'a>>> {
        let mut inside = *cursor;
        inside.eat("(");
        if self.words == 0 || !cursor.group(b'(') {
            return ControlFlow::Break(None);
        }
        let is_attribute = matches!(self.last, "__attribute__" | "__declspec" | "__aligned" | "alignas" | "decltype");
        if !is_attribute && (inside.sees("*") || self.is_typedef && cursor.sees("(")) {
            self.name = declared_name(&mut inside).unwrap_or(self.name);
            self.words += 1;
            let is_function = inside.sees("(");
            if is_function && cursor.group(b'(') && cursor.sees("{") {
                return ControlFlow::Break(Some(
                    Statement::defines(self.name, Kind::Function).holding(CodeScope::Opaque),
                ));
            }
            return ControlFlow::Break(if is_function { None } else { self.variable(scope) });
        }
        if !is_attribute && self.is_typedef {
            return ControlFlow::Break(self.variable(scope));
        }
        let is_bare_macro = self.words == 1 && is_capitals(self.last);
        if !is_attribute && cursor.attempt(|cursor| reach_body(cursor, is_bare_macro)).is_some() {
            // `SYSCALL_DEFINE2(name, …)`, `TEST(Suite, Name)` and `API(int name(…))` make a function of an argument.
            if is_bare_macro && self.last.starts_with("TEST") {
                inside.attempt(|inside| inside.word_before(","));
            }
            let name = match declared_name(&mut inside) {
                Some(argument) if is_bare_macro && scope == CodeScope::Top => argument,
                _ => self.last,
            };
            return ControlFlow::Break(Some(Statement::defines(name, Kind::Function).holding(CodeScope::Opaque)));
        }
        if is_bare_macro && scope == CodeScope::Top && self.last.starts_with("DEFINE_") {
            let name = inside.word();
            if !inside.sees(")") && !inside.sees(",") {
                return ControlFlow::Break(None);
            }
            return ControlFlow::Break(
                name.map(|name| Statement::defines(name, Kind::Value).holding(CodeScope::Opaque)),
            );
        }
        // A macro before the declaration proper, as in `__printf(1, 2) int log(…)`.
        if is_attribute || is_macro(self.last) && !cursor.starts_line() && cursor.sees_word() {
            self.words -= 1;
            return ControlFlow::Continue(());
        }
        ControlFlow::Break(None)
    }
}

/// The last word of `const char *name`.
fn declared_name<'a>(cursor: &mut Cursor<'a, '_>) -> Option<&'a str> {
    let words = std::iter::from_fn(|| {
        while cursor.eat("*") || cursor.eat("::") {}
        cursor.word()
    });
    words.last()
}

/// Goes from a function's parameters to its body. A prototype has none; a pure virtual method counts as having one.
fn reach_body(cursor: &mut Cursor, is_bare_macro: bool) -> Option<()> {
    loop {
        let is_next_declaration = is_bare_macro && cursor.starts_line();
        match cursor.peek() {
            b'{' => return Some(()),
            b'=' => return cursor.eat("= 0").then_some(()),
            b'&' => cursor.eat("&"),
            b'#' if cursor.eat("#endif") => continue,
            b'#' => return None,
            b':' | b'-' => return reach_body_after_initialisers(cursor),
            _ => match cursor.word()? {
                "requires" => return reach_body_after_initialisers(cursor),
                "const" | "volatile" | "noexcept" | "override" | "final" | "throw" | "try" => cursor.group(b'('),
                word if is_macro(word) && !is_next_declaration => cursor.group(b'('),
                _ => return None,
            },
        };
    }
}

/// Passes `: a(1), b{2}` or `-> Type`.
fn reach_body_after_initialisers(cursor: &mut Cursor) -> Option<()> {
    let is_list = cursor.sees(":");
    let mut follows_name = false;
    while !cursor.sees("{") || is_list && follows_name {
        follows_name = cursor.sees_word() || cursor.sees("<");
        if cursor.sees(";") || !(cursor.generics() || cursor.skip()) {
            // A list too long to read through is surely a constructor's.
            return (is_list && cursor.peek() == 0).then_some(());
        }
    }
    Some(())
}

/// Reads what follows `struct` or the like, if that is a definition.
fn type_with_body<'a>(cursor: &mut Cursor<'a, '_>, keyword: &str) -> Option<Statement<'a>> {
    let is_scoped = keyword == "enum" && (cursor.keyword("class") || cursor.keyword("struct"));
    let mut name: Option<&str> = None;
    while cursor.group(b'[') {}
    while let Some(word) = cursor.path(&["::"]) {
        if cursor.sees("(") {
            if name.is_some() || !is_macro(word) || !cursor.group(b'(') {
                return None;
            }
        } else if word != "final" && !(name.is_some() && word.starts_with("__")) {
            if !name.is_none_or(is_macro) {
                return None;
            }
            let is_outer = cursor.generics() && cursor.eat("::");
            name = (!is_outer).then_some(word);
        }
    }
    if cursor.eat(":") {
        while cursor.word().is_some() || cursor.generics() || cursor.eat("::") || cursor.eat(",") || cursor.eat("...") {
        }
    }
    if !cursor.sees("{") {
        return None;
    }
    let inner = match keyword {
        "enum" if !is_scoped => CodeScope::List(Kind::Value),
        "struct" | "union" => CodeScope::PlainStruct,
        _ => CodeScope::Members,
    };
    let statement = name.map_or(Statement::opens(inner), |name| Statement::defines(name, Kind::Type).holding(inner));
    Some(statement)
}

fn name_after_body<'a>(mut cursor: Cursor<'a, '_>) -> Option<&'a str> {
    if !cursor.group(b'{') {
        return None;
    }
    loop {
        cursor.eat("*");
        let word = cursor.word()?;
        if !(cursor.group(b'(') || word.starts_with("__") && cursor.sees_word()) {
            return Some(word);
        }
    }
}

fn is_macro(word: &str) -> bool {
    word.starts_with("__") || is_capitals(word)
}

fn is_capitals(word: &str) -> bool {
    word.len() > 1 && !word.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// `R"tag(…)tag"`, met at its first quote.
fn raw_string(text: &[u8], at: usize) -> Option<Range<usize>> {
    const MAX_TAG_BYTES: usize = 16;
    let prefix = text[..at].strip_suffix(b"R")?;
    if literals::follows_word(text, at - 1) && !prefix.ends_with(b"u8") {
        return None;
    }
    let tag_end = at + 1 + text[at + 1..].iter().take(MAX_TAG_BYTES + 1).position(|&byte| byte == b'(')?;
    let closer = [b")", &text[at + 1..tag_end], b"\""].concat();
    Some(at..literals::after(text, tag_end, &closer))
}
