//! A Jupyter notebook as the text of its cells, with each line where it is in the file.
//!
//! Outputs and metadata become empty lines. A header such as `# %% cell 3 [py]` takes the place of `"source":`. Where
//! one line of the file holds several of a cell, carriage returns stand between them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::base::rel_path::RelPath;

const HEADER: &str = "# %% ";

/// The header of a cell in the text.
pub struct Header<'a> {
    /// `cell 3`, counted from 1.
    pub name: &'a str,
    /// That of a file in the cell's language.
    pub extension: &'a str,
}

#[derive(Deserialize)]
struct Notebook<'a> {
    /// The keys are slices of the file, which tells where their values are.
    #[serde(borrow)]
    cells: Vec<BTreeMap<&'a str, IgnoredAny>>,
    #[serde(default)]
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
struct Metadata {
    language_info: Option<LanguageInfo>,
}

#[derive(Deserialize)]
struct LanguageInfo {
    file_extension: Option<String>,
}

pub fn is_notebook(path: &RelPath) -> bool {
    path.extension().eq_ignore_ascii_case("ipynb")
}

/// `None` if it is not a notebook of format 4.
pub fn cells_as_text(json: &str) -> Option<String> {
    let notebook: Notebook = serde_json::from_str(json).ok()?;
    let mut page = Page { json, passed: 0, text: String::new() };
    for (number, cell) in (1..).zip(&notebook.cells) {
        let Some((source, _)) = cell.get_key_value("source") else { continue };
        let (cell_type, _) = cell.get_key_value("cell_type")?;
        let extension = match first_value::<String>(page.value_of(cell_type)?)?.0.as_str() {
            "code" => notebook.metadata.extension(),
            "markdown" => "md",
            _ => "txt",
        };
        page.write(source, &format!("{HEADER}cell {number} [{extension}]\n"));
        page.write_source(page.value_of(source)?)?;
    }
    page.write(&json[json.len()..], "");
    Some(page.text)
}

impl<'a> Header<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (name, extension) = line.strip_prefix(HEADER)?.strip_suffix(']')?.split_once(" [")?;
        if name.starts_with("cell ") { Some(Self { name, extension }) } else { None }
    }
}

impl Metadata {
    fn extension(&self) -> &str {
        let given = self.language_info.as_ref().and_then(|info| info.file_extension.as_deref()?.strip_prefix('.'));
        given.filter(|extension| extension.len() <= 8 && extension.chars().all(char::is_alphanumeric)).unwrap_or("py")
    }
}

/// The text so far, which has as many line feeds as the JSON has up to `passed`.
struct Page<'a> {
    json: &'a str,
    passed: usize,
    text: String,
}

impl<'a> Page<'a> {
    /// A source is one string, or a list of them.
    fn write_source(&mut self, source: &str) -> Option<()> {
        let Some(mut rest) = source.strip_prefix('[') else {
            self.write(source, &first_value::<String>(source)?.0);
            return Some(());
        };
        loop {
            rest = rest.trim_start_matches([',', ' ', '\t', '\r', '\n']);
            if rest.starts_with(']') {
                return Some(());
            }
            let (piece, after) = first_value::<String>(rest)?;
            self.write(rest, &piece);
            rest = after;
        }
    }

    /// Puts text on the line on which `place`, a slice of the JSON, begins.
    fn write(&mut self, place: &str, piece: &str) {
        let offset = self.offset_of(place);
        let breaks = memchr::memchr_iter(b'\n', &self.json.as_bytes()[self.passed..offset]).count();
        self.passed = offset;
        if breaks > 0 && self.text.ends_with('\r') {
            self.text.pop();
        }
        self.text.extend(std::iter::repeat_n('\n', breaks));
        if piece.starts_with(HEADER) && !self.text.is_empty() && !self.text.ends_with(['\n', '\r']) {
            self.text.push('\r');
        }
        self.text.push_str(&piece.replace("\r\n", "\r").replace('\n', "\r"));
    }

    /// The JSON from the value of a key on.
    fn value_of(&self, key: &str) -> Option<&'a str> {
        let (_, value) = self.json[self.offset_of(key)..].split_once(':')?;
        Some(value.trim_ascii_start())
    }

    fn offset_of(&self, slice: &str) -> usize {
        slice.as_ptr().addr() - self.json.as_ptr().addr()
    }
}

/// The value with which some JSON begins, and what follows it.
fn first_value<T: DeserializeOwned>(json: &str) -> Option<(T, &str)> {
    let mut values = serde_json::Deserializer::from_str(json).into_iter();
    let value = values.next()?.ok()?;
    Some((value, &json[values.byte_offset()..]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz;

    const NOTEBOOK: &str = r##"{"cells": [
 {"cell_type": "code", "outputs": [{"text": "noise"}],
  "source": [
   "def f():\n",
   "\treturn \"caf\u00e9\""
  ]},
 {"source": "# A\r\nb", "cell_type": "markdown"}, {"cell_type": "raw", "source": []}
], "metadata": {"language_info": {"file_extension": ".jl"}}}
"##;

    #[test]
    fn cells_keep_their_lines_and_all_else_is_blank() {
        let text =
            "\n\n# %% cell 1 [jl]\ndef f():\n\treturn \"café\"\n\n# %% cell 2 [md]\r# A\rb\r# %% cell 3 [txt]\n\n";
        assert_eq!(cells_as_text(NOTEBOOK).as_deref(), Some(text));
    }

    #[test]
    fn a_damaged_notebook_keeps_its_lines_or_is_none() {
        fuzz::run(50, |mutator| {
            let json = mutator.text(NOTEBOOK, &["\"source\": \"a\",", "\\n", "[]"]);
            if let Some(text) = cells_as_text(&json) {
                assert_eq!(text.matches('\n').count(), json.matches('\n').count(), "{json}");
            }
        });
    }
}
