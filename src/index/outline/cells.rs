//! The cells of a notebook, in the text that `index::notebook` makes of it, each with what it defines.

use super::builder::Builder;
use super::literals::lines;
use super::{Kind, Outline};
use crate::base::rel_path::RelPath;
use crate::index::notebook::Header;

/// Scans a file of one language.
type Scanner = for<'a> fn(&RelPath, &'a str) -> Outline<'a>;

pub fn scan<'a>(text: &'a str, scanner: Scanner, builder: &mut Builder<'a>) {
    // A copy in which each line of a cell ends as a line does. Its offsets are those of the text.
    let unfolded = text.replace('\r', "\n");
    let original = |slice: &str| &text[slice.as_ptr().addr() - unfolded.as_ptr().addr()..][..slice.len()];
    let header_at = |(start, line)| Some((start, Header::parse(line)?));
    let mut headers = lines(&unfolded).filter_map(header_at).peekable();
    while let Some((start, header)) = headers.next() {
        let end = headers.peek().map_or(text.len(), |(next, _)| *next);
        let cell = unfolded[start..end].trim_ascii_end();
        let Some((first_line, source)) = cell.split_once('\n') else { continue };
        let pending = builder.define(original(header.name), Kind::Block, 0);
        builder.end(pending, start + cell.len() - 1);

        let Some(path) = RelPath::new(&format!("cell.{}", header.extension)) else { continue };
        let source_start = start + first_line.len() + 1;
        let line_starts: Vec<usize> = lines(source).map(|(offset, _)| source_start + offset).collect();
        let outline = scanner(&path, source);
        for definition in outline.definitions {
            let pending =
                builder.define(original(definition.name), definition.kind, definition.depth.saturating_add(1));
            builder.end(pending, line_starts[definition.end_line as usize - 1]);
        }
        for line in outline.imports {
            let offset = line_starts[line as usize - 1];
            let pending = builder.import(offset);
            builder.end(pending, offset);
        }
    }
}
