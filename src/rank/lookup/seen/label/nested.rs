//! Catalogs that are nested in brackets: JSON, ARB, and the objects of JavaScript and the arrays of PHP.

use super::entry::Entry;
use crate::base::text::LineTable;
use crate::rank::lookup::seen::literals::{is_name, literal_at};

const MAX_DEPTH: usize = 32;

pub fn entries(text: &str) -> Vec<Entry> {
    let lines = LineTable::new(text);
    let mut entries = Vec::new();
    // The key of each open bracket, the name or string just read, and the key whose value is due.
    let (mut open, mut last, mut key): (Vec<Option<&str>>, _, _) = (Vec::new(), None, None);
    let mut at = 0;
    while at < text.len() && open.len() < MAX_DEPTH {
        let rest = &text[at..];
        let mut length = rest.ceil_char_boundary(1);
        match rest.as_bytes() {
            [b'"' | b'\'' | b'`', ..] => {
                let Some(literal) = literal_at(rest, 0) else { break };
                if let Some(key) = key.take() {
                    let path: Vec<&str> = open.iter().flatten().copied().chain([key]).collect();
                    // ARB describes a text under its key with an `@`.
                    if !path[0].starts_with('@') {
                        entries.push(Entry::new(path.join("."), literal.text, lines.number_at(at)));
                    }
                }
                (last, length) = (Some(literal.text), literal.end);
            }
            [b'/', b'/', ..] | [b'#', ..] => length = rest.find('\n').unwrap_or(rest.len()),
            [b'/', b'*', ..] => length = rest.find("*/").map_or(rest.len(), |end| end + 2),
            [b':', ..] | [b'=', b'>', ..] if !open.is_empty() => key = last.take(),
            [b'{' | b'[' | b'(', ..] => open.push(key.take()),
            [b'}' | b']' | b')', ..] => {
                open.pop();
                key = None;
            }
            [b',', ..] => key = None,
            _ if rest.starts_with(is_name) => {
                length = rest.find(|c| !is_name(c)).unwrap_or(rest.len());
                last = Some(&rest[..length]);
            }
            _ => {}
        }
        at += length;
    }
    entries
}
