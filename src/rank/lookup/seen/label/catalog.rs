//! Reads the keys and texts of a translation file. What cannot be made out is passed over, so a broken file gives few
//! or none.

use super::entry::Entry;
use super::nested;
use crate::base::rel_path::RelPath;
use crate::base::text::LineTable;
use crate::rank::lookup::seen::literals::{indentation, literals};

/// A longer text is a page of prose, and too costly to match.
const MAX_TEXT_BYTES: usize = 2000;

pub fn is_known(path: &RelPath) -> bool {
    reader(path).is_some()
}

pub fn entries(path: &RelPath, text: &str) -> Vec<Entry> {
    let mut entries = reader(path).map_or(Vec::new(), |read| read(text));
    entries.retain(|entry| entry.text.len() + entry.key.len() <= MAX_TEXT_BYTES);
    entries
}

fn reader(path: &RelPath) -> Option<fn(&str) -> Vec<Entry>> {
    match path.extension() {
        "json" | "json5" | "arb" | "php" | "js" | "mjs" | "ts" => Some(nested::entries),
        "yaml" | "yml" => Some(yaml),
        "properties" | "ini" | "toml" | "ftl" | "strings" => Some(assignments),
        "po" | "pot" => Some(gettext),
        "xml" | "resx" => Some(resources),
        _ => None,
    }
}

/// The lines that are neither blank nor comments, with their numbers.
fn numbered(text: &str) -> impl Iterator<Item = (u32, &str)> {
    (1..).zip(text.lines()).filter(|(_, line)| line.trim_start().starts_with(|c| !"#;!/".contains(c)))
}

fn unquoted(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

fn yaml(text: &str) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut open: Vec<(usize, &str)> = Vec::new();
    // The indentation of the key whose text may go on below it.
    let mut continued = None;
    for (number, line) in numbered(text) {
        let depth = indentation(line);
        if let Some(entry) = entries.last_mut()
            && continued.is_some_and(|key_depth| depth > key_depth)
        {
            entry.text.extend([" ", line.trim()]);
            continue;
        }
        let Some((key, value)) = line.split_once(": ").or_else(|| line.trim_end().strip_suffix(':').zip(Some("")))
        else {
            continue;
        };
        open.retain(|&(outer, _)| outer < depth);
        open.push((depth, unquoted(key)));
        continued = None;
        if !value.trim().is_empty() && !value.starts_with(['&', '#']) {
            let path: Vec<&str> = open.iter().map(|&(_, key)| key).collect();
            entries.push(Entry::new(path.join("."), yaml_text(value).trim_start_matches(['|', '>', '-']), number));
            continued = Some(depth);
        }
    }
    entries
}

/// A value without its quotes, and without the comment after it.
fn yaml_text(value: &str) -> &str {
    let value = value.trim();
    let closed = value.chars().next().filter(|mark| "\"'".contains(*mark)).and_then(|mark| value[1..].rfind(mark));
    match closed {
        Some(length) => &value[1..1 + length],
        None => unquoted(value.split(" #").next().unwrap_or(value)),
    }
}

/// `key = text`, under a `[section]` or not.
fn assignments(text: &str) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut section = String::new();
    for (number, line) in numbered(text) {
        let header = line.trim_end().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let is_key = |(key, _): &(&str, &str)| key.starts_with('"') || !key.trim().contains(' ');
        match (header, line.split_once('=').or_else(|| line.split_once(':')).filter(is_key)) {
            (Some(name), _) => section = format!("{}.", unquoted(name)),
            // An attribute, in Fluent, which the code gets by its message's key.
            (_, Some((key, value))) if key.trim_start().starts_with('.') => {
                let attribute = entries.last().map(|message| Entry::new(&message.key, value, number));
                entries.extend(attribute);
            }
            (_, Some((key, value))) => entries.push(Entry::new(format!("{section}{}", unquoted(key)), value, number)),
            (_, None) => {
                if let Some(entry) = entries.last_mut() {
                    entry.text.extend([" ", line.trim()]);
                }
            }
        }
    }
    entries
}

/// The `msgid` is the key, and is the text of the source language too.
fn gettext(text: &str) -> Vec<Entry> {
    // Each keyword with its line and its strings joined.
    let mut fields: Vec<(&str, u32, String)> = Vec::new();
    for (number, line) in numbered(text) {
        let line = line.trim_start();
        if line.starts_with("msg") {
            fields.push((line.split([' ', '[']).next().unwrap_or(line), number, String::new()));
        }
        if let Some((_, _, joined)) = fields.last_mut() {
            joined.extend(literals(line).map(|literal| literal.text));
        }
    }
    let (mut entries, mut key) = (Vec::new(), "");
    for (keyword, number, text) in &fields {
        if *keyword == "msgid" {
            key = text;
        }
        if !key.is_empty() && *keyword != "msgctxt" {
            entries.push(Entry::new(key, text, *number));
        }
    }
    entries
}

/// Android's `<string name="key">` and the items of its plurals, and .NET's `<data name="key"><value>`.
fn resources(text: &str) -> Vec<Entry> {
    let lines = LineTable::new(text);
    let (mut entries, mut key) = (Vec::new(), "");
    for (at, _) in text.match_indices('<') {
        let element = &text[at + 1..text.floor_char_boundary(at + MAX_TEXT_BYTES)];
        let Some((tag, after)) = element.split_once('>') else { continue };
        if let Some((_, named)) = tag.split_once(" name=\"") {
            key = named.split('"').next().unwrap_or("");
        }
        let name = tag.split(' ').next().unwrap_or(tag);
        if matches!(name, "string" | "item" | "value") && !tag.ends_with('/') {
            let Some((inner, _)) = after.split_once(&format!("</{name}>")) else { continue };
            let inner = inner.trim().trim_start_matches("<![CDATA[");
            entries.push(Entry::new(key, inner, lines.number_at(at)));
        }
    }
    entries
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_comment_after_a_yaml_value_is_no_part_of_it() {
        let values = ["\"Room #1\" # as on the door", "'Room #1'", "Room#1 # plain", "\"\""];
        assert_eq!(values.map(super::yaml_text), ["Room #1", "Room #1", "Room#1", ""]);
    }
}
