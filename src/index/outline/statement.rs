//! What a language and a layout tell each other about one statement.

use super::Kind;
use super::builder::{Builder, Pending};

/// Where a statement stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CodeScope {
    /// In a file, module or namespace.
    Top,
    /// In a type.
    Members,
    /// In a C struct or union, whose fields are left out. Linux has a million of them.
    PlainStruct,
    /// After the name of a type that may list fields in round brackets, before its members: `record Point(int x)`.
    Record,
    /// In a call that takes fields in braces: `z.object({ … })`.
    Schema,
    /// In a function, or in a block or literal of unknown purpose.
    Body,
    /// In a list of definitions without keywords: C's enumerators, Go's `const ( … )`.
    List(Kind),
    /// In round or square brackets. No statement starts here, but one may in braces further in.
    Arguments,
    /// Where nothing is ever defined, however deep.
    Opaque,
}

pub struct Statement<'a> {
    role: StatementRole<'a>,
    /// The scope of the statements inside this one.
    pub inner: CodeScope,
    /// A second type that the statement defines, as in `typedef struct name { … } alias;`.
    alias: Option<&'a str>,
}

enum StatementRole<'a> {
    Definition(&'a str, Kind),
    Import,
    Anonymous,
}

impl<'a> Statement<'a> {
    pub const IMPORT: Self = Self { role: StatementRole::Import, inner: CodeScope::Opaque, alias: None };

    pub fn defines(name: &'a str, kind: Kind) -> Self {
        let inner = if matches!(kind, Kind::Type | Kind::Block) { CodeScope::Members } else { CodeScope::Body };
        Self { role: StatementRole::Definition(name, kind), inner, alias: None }
    }

    /// A statement that defines nothing itself, such as `extern "C" { … }`.
    pub fn opens(inner: CodeScope) -> Self {
        Self { role: StatementRole::Anonymous, inner, alias: None }
    }

    pub fn holding(self, inner: CodeScope) -> Self {
        Self { inner, ..self }
    }

    pub fn with_alias(self, alias: Option<&'a str>) -> Self {
        Self { alias, ..self }
    }

    /// Enters the statement, which starts at the offset `start`, in the outline.
    pub fn record(&self, builder: &mut Builder<'a>, start: usize, depth: u8) -> Pending {
        let pending = match self.role {
            StatementRole::Definition(name, kind) => builder.define(name, kind, depth),
            StatementRole::Import => builder.import(start),
            StatementRole::Anonymous => Pending::Other,
        };
        if let Some(alias) = self.alias {
            builder.define(alias, Kind::Type, depth);
        }
        pending
    }
}
