//! What kind of line each line of a file is, judged by marks that hold across languages.

use crate::base::text::LineTable;

const TAB_WIDTH: u16 = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LineKind {
    #[default]
    Blank,
    /// Or a line of a docstring.
    Comment,
    /// A decorator, an attribute or a template's head, which belongs to what follows.
    Annotation,
    Import,
    Branch,
    /// It begins with a closing bracket, and so belongs to what came before.
    Closing,
    Other,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct LineFacts {
    pub kind: LineKind,
    pub indent: u16,
}

/// By line number, so the first is unused.
pub struct Layout(Vec<LineFacts>);

impl Layout {
    pub fn of(table: &LineTable) -> Self {
        let mut facts = Vec::with_capacity(table.count() as usize + 1);
        facts.push(LineFacts::default());
        let mut in_docstring = false;
        for line in (1..=table.count()).map(|number| table.line(number)) {
            let unindented = line.trim_ascii_start();
            let (margin, text) = (&line.as_bytes()[..line.len() - unindented.len()], unindented.trim_ascii_end());
            let indent =
                margin.iter().fold(0u16, |sum, &byte| sum.saturating_add(if byte == b'\t' { TAB_WIDTH } else { 1 }));
            let opens = text.trim_start_matches('r').starts_with("\"\"\"");
            let kind = if text.is_empty() {
                LineKind::Blank
            } else if in_docstring || opens {
                let is_one_line = !in_docstring && text.len() > 4 && text.ends_with("\"\"\"");
                in_docstring = if in_docstring { !text.contains("\"\"\"") } else { !is_one_line };
                LineKind::Comment
            } else {
                // A string that opens at the end of a line of code goes on as a docstring does.
                in_docstring = text.ends_with("\"\"\"") && text.matches("\"\"\"").count() == 1;
                kind_of(text)
            };
            facts.push(LineFacts { kind, indent });
        }
        Self(facts)
    }

    pub fn line_count(&self) -> u32 {
        self.0.len() as u32 - 1
    }

    /// A line past the end is blank.
    pub fn at(&self, line: u32) -> LineFacts {
        self.0.get(line as usize).copied().unwrap_or_default()
    }

    pub fn kind(&self, line: u32) -> LineKind {
        self.at(line).kind
    }
}

fn kind_of(text: &str) -> LineKind {
    match text.as_bytes() {
        [b'/', b'/' | b'*', ..] | [b'*', b' ' | b'/' | b'*', ..] | [b'*' | b'#'] => LineKind::Comment,
        [b'#', b' ' | b'#' | b':', ..] | [b'-', b'-', ..] | [b';', ..] | [b'<', b'!', b'-', ..] => LineKind::Comment,
        [b'@', ..] | [b'#', b'[', ..] => LineKind::Annotation,
        [b'[', b'A'..=b'Z', .., b']'] => LineKind::Annotation,
        [b'}' | b')' | b']', .., b'{'] => LineKind::Branch,
        [b'}' | b')' | b']', ..] => LineKind::Closing,
        _ => {
            let text = text.trim_start_matches('#');
            let word = &text[..text.bytes().position(|byte| !byte.is_ascii_lowercase()).unwrap_or(text.len())];
            let is_whole = !text[word.len()..].starts_with(|c: char| c.is_alphanumeric() || c == '_');
            match word {
                _ if !is_whole => LineKind::Other,
                "template" => LineKind::Annotation,
                "end" => LineKind::Closing,
                "if" | "else" | "elif" | "for" | "while" | "switch" | "case" | "match" => LineKind::Branch,
                "return" | "raise" | "throw" | "try" | "catch" | "except" => LineKind::Branch,
                "import" | "from" | "use" | "using" | "package" | "require" | "include" => LineKind::Import,
                _ => LineKind::Other,
            }
        }
    }
}
