//! Files of `key = value` lines, which may stand under `[section]` headers: TOML, INI, `.properties` and `.env`.

use super::{Key, bare_name};
use crate::index::outline::literals::{
    self, DOUBLE_QUOTED, HASH_COMMENT, TRIPLE_QUOTED, TRIPLE_SINGLE_QUOTED, line_end, lines,
};
use crate::index::outline::mask::{Literal, mask};

pub fn toml_keys(text: &str) -> Vec<Key<'_>> {
    let literal_string = Literal::string("'", literals::raw);
    let code = mask(text, &[HASH_COMMENT, TRIPLE_QUOTED, DOUBLE_QUOTED, TRIPLE_SINGLE_QUOTED, literal_string]);
    let mut sections = Sections::default();
    let (mut start, mut open_brackets) = (0, 0usize);
    while start < code.len() {
        let end = line_end(&code, start);
        let line = code[start..end].trim_ascii_end();
        if !line.is_empty() {
            let last = start + line.len() - 1;
            let content = text[start..=last].trim_ascii_start();
            match memchr::memchr(b'=', line) {
                _ if open_brackets > 0 => {}
                Some(equals) => sections.add_key(&text[start..start + equals]),
                None if content.starts_with("[[") => sections.add_list_item(content),
                None if content.starts_with('[') => sections.add_section(content),
                None => {}
            }
            sections.extend_to(last);
        }
        for byte in line {
            match byte {
                b'[' | b'{' => open_brackets += 1,
                b']' | b'}' => open_brackets = open_brackets.saturating_sub(1),
                _ => {}
            }
        }
        start = end + 1;
    }
    sections.keys
}

pub fn ini_keys(text: &str) -> Vec<Key<'_>> {
    let mut sections = Sections::default();
    // A value goes on after a backslash, and on the lines that are indented further than its key.
    let (mut is_continued, mut key_indent) = (false, usize::MAX);
    for (start, line) in lines(text) {
        let content = line.trim_ascii_start();
        if content.is_empty() || content.starts_with(['#', ';', '!']) {
            continue;
        }
        let indent = line.len() - content.len();
        if !is_continued && indent <= key_indent {
            if content.starts_with('[') {
                sections.add_section(content);
                key_indent = usize::MAX;
            } else if let Some((key, _)) = content.trim_start_matches("export ").split_once(['=', ':']) {
                sections.add_key(key);
                key_indent = indent;
            }
        }
        sections.extend_to(start + line.len() - 1);
        is_continued = content.ends_with('\\');
    }
    sections.keys
}

#[derive(Default)]
struct Sections<'a> {
    keys: Vec<Key<'a>>,
    /// The places in `keys` of the current section and of its current key.
    section: Option<usize>,
    key: Option<usize>,
    is_in_list: bool,
}

impl<'a> Sections<'a> {
    fn add_section(&mut self, header: &'a str) {
        self.section = self.add(section_name(header), 0);
        self.key = None;
        self.is_in_list = false;
    }

    /// A run of `[[name]]` headers is one key.
    fn add_list_item(&mut self, header: &'a str) {
        let goes_on = self.section.is_some_and(|place| self.keys[place].name == bare_name(section_name(header)));
        if !goes_on {
            self.add_section(header);
        }
        self.is_in_list = true;
    }

    fn add_key(&mut self, key: &'a str) {
        if !self.is_in_list {
            self.key = self.add(key, usize::from(self.section.is_some()));
        }
    }

    fn add(&mut self, key: &'a str, depth: usize) -> Option<usize> {
        if key.contains('\n') {
            return None;
        }
        self.keys.push(Key { name: bare_name(key), depth, last: 0 });
        Some(self.keys.len() - 1)
    }

    fn extend_to(&mut self, last: usize) {
        for place in [self.section, self.key].into_iter().flatten() {
            self.keys[place].last = last;
        }
    }
}

fn section_name(header: &str) -> &str {
    header.trim_start_matches('[').split(']').next().unwrap_or("")
}
