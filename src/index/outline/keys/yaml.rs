//! YAML's block mappings.

use super::{Key, bare_name};
use crate::index::outline::literals::lines;

pub fn keys(text: &str) -> Vec<Key<'_>> {
    let mut keys: Vec<Key> = Vec::new();
    // The keys whose values go on, each as its place in `keys` and its indentation.
    let mut open: Vec<(usize, usize)> = Vec::new();
    // Lines that are indented further than this belong to a list's item or to a text.
    let mut opaque_beyond = usize::MAX;
    let mut last = 0;
    for (start, line) in lines(text) {
        let content = line.trim_ascii_start();
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        let indent = line.len() - content.len();
        if indent <= opaque_beyond {
            // A list may stand at the indentation of its key.
            let is_item = content == "-" || content.starts_with("- ");
            while let Some((place, _)) = open.pop_if(|(_, open)| *open >= indent + usize::from(is_item)) {
                keys[place].last = last;
            }
            opaque_beyond = indent;
            if !is_item && let Some((key, value)) = split_entry(content) {
                keys.push(Key { name: bare_name(key), depth: open.len(), last });
                open.push((keys.len() - 1, indent));
                if may_hold_keys(value) {
                    opaque_beyond = usize::MAX;
                }
            }
        }
        last = start + line.len() - 1;
    }
    for (place, _) in open {
        keys[place].last = last;
    }
    keys
}

fn split_entry(content: &str) -> Option<(&str, &str)> {
    let (key, value) = content.split_once(": ").or_else(|| Some((content.strip_suffix(':')?, "")))?;
    // The rest are flow collections, templates and merges.
    if key.starts_with(['{', '[', '<', '?', '*', '%']) { None } else { Some((key, value)) }
}

/// Whether no more than an anchor, a tag and a comment follow the key on its line.
fn may_hold_keys(value: &str) -> bool {
    value.split_whitespace().find(|word| !word.starts_with(['&', '!'])).is_none_or(|word| word.starts_with('#'))
}
