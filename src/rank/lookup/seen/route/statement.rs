//! A line of code, together with the lines that carry on its arguments, as far as a route needs it.

use super::target::Target;
use crate::rank::lookup::seen::literals::{indentation, is_comment, is_name, literals};

const MAX_LINES: usize = 8;
const MAX_LINE_BYTES: usize = 600;
const COMPONENT_KEYS: [&str; 4] = ["element", "component", "Component", "lazy"];

pub struct Statement<'a> {
    /// Without its indentation.
    pub text: &'a str,
    /// From its start to the end of the file.
    onwards: &'a str,
    pub line: u32,
    pub depth: usize,
}

/// A string, with what stands around it: `receiver.label("text"after` or `label="text"after`.
pub struct Argument<'a> {
    pub receiver: &'a str,
    pub label: &'a str,
    pub text: &'a str,
    pub after: &'a str,
    /// Nothing stands between it and the bracket of the call.
    pub is_first: bool,
}

pub fn statements(text: &str) -> Vec<Statement<'_>> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let (mut statements, mut start) = (Vec::new(), 0);
    for (row, line) in lines.iter().enumerate() {
        let depth = indentation(line);
        if depth < line.len() && line.len() <= MAX_LINE_BYTES && !is_comment(line) {
            let following = &lines[row + 1..lines.len().min(row + MAX_LINES)];
            let is_open = line.trim_end().ends_with(['(', ',']);
            let is_carried_on =
                |next: &&&str| indentation(next) > depth && (is_open || next.trim_start().starts_with('.'));
            let length = line.len() + following.iter().take_while(is_carried_on).map(|next| next.len()).sum::<usize>();
            let (own, onwards) = (text[start + depth..start + length].trim_end(), &text[start + depth..]);
            statements.push(Statement { text: own, onwards, line: row as u32 + 1, depth });
        }
        start += line.len();
    }
    statements
}

impl<'a> Statement<'a> {
    /// Or an annotation, or an attribute.
    pub fn is_decorator(&self) -> bool {
        is_decorator(self.text)
    }

    pub fn opens_block(&self) -> bool {
        self.text.ends_with(['{', '[', '>']) || self.text.ends_with(" do")
    }

    /// The receiver and the name of the call that opens it.
    pub fn callee(&self) -> (&'a str, &'a str) {
        let head = self.text.trim_start_matches(['@', '#', '[']);
        last_names(head.split(['(', ' ', ']', '\n']).next().unwrap_or(head))
    }

    /// The variable that it sets.
    pub fn assigned(&self) -> Option<&'a str> {
        let (left, _) = self.text.split('(').next()?.split_once('=')?;
        Some(last_names(left.split(':').next()?.trim_end()).1)
    }

    pub fn arguments(&self) -> impl Iterator<Item = Argument<'a>> {
        let text = self.text;
        literals(text).map(move |literal| {
            // A raw string's mark.
            let before = &text[..literal.start];
            let before = before.strip_suffix('r').filter(|rest| !rest.ends_with(is_name)).unwrap_or(before).trim_end();
            let (receiver, label) = last_names(before.trim_end_matches(['(', '=', '>', ':', ' ', '\'', '"']));
            let is_first = before.trim_end_matches(['{', '[']).ends_with('(');
            Argument { receiver, label, text: literal.text, after: &text[literal.end..], is_first }
        })
    }

    /// The class that a decorator stands above.
    pub fn decorated_class(&self) -> Option<&'a str> {
        let below = self.onwards[self.text.len()..].lines().take(2 * MAX_LINES);
        let mut own_level = below.filter(|line| indentation(line) == self.depth).map(str::trim);
        let head = own_level.find(|line| line.starts_with(char::is_alphabetic))?;
        head.split([' ', '(', ':']).skip_while(|word| !matches!(*word, "class" | "interface")).nth(1)
    }

    /// Whether its `path` is that of a page in a router's table.
    pub fn names_component(&self) -> bool {
        self.after_component_key().is_some()
    }

    pub fn component(&self) -> Target {
        let mut words = self.after_component_key().unwrap_or("").split(|c| !is_name(c));
        words.rfind(|word| word.starts_with(char::is_uppercase)).map_or(Target::Here, |name| Target::named(None, name))
    }

    /// The key is on this line, or on one of the next two.
    fn after_component_key(&self) -> Option<&'a str> {
        self.onwards.lines().take(3).find_map(|line| {
            let (_, value) = COMPONENT_KEYS.iter().find_map(|key| line.split_once(key))?;
            value.strip_prefix([':', '='])?.split("/>").next()
        })
    }
}

fn is_decorator(text: &str) -> bool {
    text.starts_with('@') || ["#[", "[Http", "[Route"].iter().any(|mark| text.starts_with(mark))
}

/// The two names that end `a.b.c`, `b::c` or `b->c`. The first is empty where there is only one.
fn last_names(text: &str) -> (&str, &str) {
    let (rest, name) = text.split_at(text.trim_end_matches(is_name).len());
    let owner = [".", "::", "->"].iter().find_map(|joint| rest.strip_suffix(joint)).unwrap_or("");
    (&owner[owner.trim_end_matches(is_name).len()..], name)
}
