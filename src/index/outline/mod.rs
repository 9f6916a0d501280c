//! Finds what a file defines and imports, without parsing it.
//!
//! `mask` blanks comments and strings. A layout (`braces` or `indentation`) then walks the statements, asks the
//! language what each one is, and works out where it ends. See `docs/internals/definitions.md`.

mod braces;
mod builder;
mod cells;
mod cursor;
mod headings;
mod indentation;
mod keys;
mod languages;
mod literals;
mod mask;
mod statement;

use super::notebook::is_notebook;
use crate::base::rel_path::RelPath;
use builder::Builder;
use languages::Layout;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Definition<'a> {
    /// A slice of the scanned text: the bare name, or a heading's words.
    pub name: &'a str,
    /// The line that has the name, from 1.
    pub line: u32,
    /// Inclusive.
    pub end_line: u32,
    pub kind: Kind,
    /// How many definitions enclose this one.
    pub depth: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A class, struct, enum, trait, interface, module or type alias.
    Type,
    /// A function or method.
    Function,
    /// A constant, variable, field or macro that is not local to a function, or a key of a configuration file.
    Value,
    /// Names what is defined elsewhere too: Rust's `impl` and `mod name;`, Swift's `extension`, a namespace.
    /// A notebook's cell is one too.
    Block,
    Heading,
}

impl Kind {
    /// Whether this is where its name comes from, which an `impl`, a namespace or a heading is not.
    pub fn defines(self) -> bool {
        !matches!(self, Self::Block | Self::Heading)
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Outline<'a> {
    /// In order of `line`.
    pub definitions: Vec<Definition<'a>>,
    /// Every line of every import statement, in order.
    pub imports: Vec<u32>,
}

/// Takes time linear in the text, whatever it holds. Only code, documents and configuration have an outline.
pub fn scan<'a>(path: &RelPath, text: &'a str) -> Outline<'a> {
    if !is_notebook(path) {
        return scan_plain(path, text);
    }
    let mut builder = Builder::new(text);
    cells::scan(text, scan_plain, &mut builder);
    builder.finish()
}

fn scan_plain<'a>(path: &RelPath, text: &'a str) -> Outline<'a> {
    let mut builder = Builder::new(text);
    match path.extension().to_ascii_lowercase().as_str() {
        "md" | "markdown" | "mdx" | "mdc" | "qmd" | "rmd" => headings::markdown(text, &mut builder),
        "rst" | "rest" => headings::restructured_text(text, &mut builder),
        _ => {
            if let Some(language) = languages::by_name(path).or_else(|| languages::by_interpreter(text)) {
                let code = mask::mask(text, language.literals);
                match language.layout {
                    Layout::Braces | Layout::BracesWithDirectives => braces::walk(text, &code, language, &mut builder),
                    Layout::Indentation | Layout::End => indentation::walk(text, &code, language, &mut builder),
                }
            } else if let Some(format) = keys::Format::of(path) {
                keys::scan(format, text, &mut builder);
            }
        }
    }
    builder.finish()
}

/// A file that trips the scanner does without definitions, or nothing that reads it would ever succeed.
pub fn scan_or_skip<'a>(path: &RelPath, text: &'a str) -> Outline<'a> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| scan(path, text))).unwrap_or_default()
}

/// Whether the name is that of a source file in a programming language, or of a notebook.
pub fn is_code(path: &RelPath) -> bool {
    languages::by_name(path).is_some() || is_notebook(path)
}

/// Whether the name is that of a file in a format of configuration.
pub fn has_keys(path: &RelPath) -> bool {
    keys::Format::of(path).is_some()
}

#[cfg(test)]
mod fuzz;
#[cfg(all(test, feature = "oracle"))]
mod oracle;
#[cfg(test)]
mod tests;
