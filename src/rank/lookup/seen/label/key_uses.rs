//! The places at which code asks for a text by its key.

use super::entry::Entry;
use crate::base::rel_path::RelPath;
use crate::base::text::LineTable;
use crate::index::gram_query::GramQuery;
use crate::index::{FileId, Role};
use crate::rank::Scope;
use crate::rank::lead::Pointer;
use crate::rank::lookup::seen::literals::is_name;

const MAX_READ_FILES: usize = 60;
const MAX_PLACES_A_FILE: usize = 12;
/// How many levels of a key may be a namespace.
const MAX_NAMESPACE_LEVELS: usize = 4;
const OPENING_WORDS: usize = 7;
const QUOTES: [char; 3] = ['"', '\'', '`'];

pub type Uses = Vec<(FileId, Vec<Pointer>)>;

/// One way in which code may write a key.
struct Spelling {
    text: String,
    form: Form,
}

enum Form {
    Whole,
    /// The end of the key, in a file that names the level above it, or whose path does.
    Under(String),
    /// The start of a key whose last level is computed.
    Computed,
    /// The first words of a sentence that is its own key, and that the code breaks over several lines.
    Opening,
}

/// The uses in the first spelling that has any.
pub fn uses(scope: &Scope, key: &str, catalog: &RelPath) -> Uses {
    let mut found = spellings(key, catalog).into_iter().map(|spelling| spelling.uses(scope));
    found.find(|uses| !uses.is_empty()).unwrap_or_default()
}

/// The surest first.
fn spellings(key: &str, catalog: &RelPath) -> Vec<Spelling> {
    let whole = |text: &str| Spelling { text: text.to_owned(), form: Form::Whole };
    if key.contains(' ') {
        let opening = key.match_indices(' ').nth(OPENING_WORDS - 1).map(|(end, _)| key[..end].to_owned());
        return [whole(key)].into_iter().chain(opening.map(|text| Spelling { text, form: Form::Opening })).collect();
    }
    // Rails puts the language above all keys, and Laravel the file's name.
    let is_language = |level: &str| catalog.as_str().split(['/', '.']).any(|part| part == level);
    let is_yaml = matches!(catalog.extension(), "yml" | "yaml");
    let key = key.split_once('.').filter(|(top, _)| is_yaml && is_language(top)).map_or(key, |(_, rest)| rest);
    let keys: Vec<&str> = [key].into_iter().chain(Entry::key_of_forms(key)).collect();
    let mut spellings = Vec::new();
    for key in &keys {
        spellings.extend([whole(&format!("{}.{key}", catalog.stem())), whole(key)]);
    }
    for key in &keys {
        for (dot, _) in key.match_indices('.').take(MAX_NAMESPACE_LEVELS) {
            let level = key[..dot].rsplit('.').next().unwrap_or("");
            spellings.push(Spelling { text: key[dot + 1..].to_owned(), form: Form::Under(level.to_owned()) });
        }
    }
    // Android's generated names have no dots.
    if catalog.extension() == "xml" {
        spellings.push(whole(&key.replace('.', "_")));
    }
    spellings.extend(key.rfind('.').map(|dot| Spelling { text: key[..=dot].to_owned(), form: Form::Computed }));
    spellings
}

impl Spelling {
    fn uses(&self, scope: &Scope) -> Uses {
        let grams = GramQuery::literal(self.text.as_bytes());
        let level = if let Form::Under(level) = &self.form { level.as_str() } else { "" };
        let level_grams = GramQuery::literal(level.as_bytes());
        let is_in_path = |file| scope.path(file).as_str().contains(level);
        let may_use = |file| {
            let role = scope.index.role(file);
            let is_aside = [Role::BULK, Role::TEST, Role::DOC, Role::LEDGER].into_iter().any(|kind| role.is(kind));
            !is_aside && (is_in_path(file) || scope.index.filter(file).is_some_and(|held| held.passes(&level_grams)))
        };
        let small_first = scope.index.filtered(&grams).map(|(file, info)| (file, 1.0 / (1.0 + info.words as f32)));
        let mut uses = Vec::new();
        for (file, _) in scope.best_allowed(small_first, MAX_READ_FILES, may_use) {
            let Some(text) = scope.text(file) else { continue };
            if !is_in_path(file) && !names_namespace(&text, level) {
                continue;
            }
            let offsets = text.match_indices(&self.text).map(|(at, _)| at);
            let offsets = offsets.filter(|&at| self.is_use(&text[..at], &text[at + self.text.len()..]));
            let lines = LineTable::new(&text);
            let place = |at: usize| {
                let line = lines.number_at(at);
                Pointer::Site { line, column: (at - lines.start_of(line)) as u32 }
            };
            let places: Vec<Pointer> = offsets.take(MAX_PLACES_A_FILE).map(place).collect();
            if !places.is_empty() {
                uses.push((file, places));
            }
        }
        uses
    }

    fn is_use(&self, before: &str, after: &str) -> bool {
        let is_closed = after.starts_with(QUOTES);
        match self.form {
            Form::Opening => before.ends_with(QUOTES),
            Form::Computed => before.ends_with(QUOTES) && (is_closed || after.starts_with(['$', '#', '{'])),
            // Rails marks a key that is relative to the view with a dot.
            Form::Under(_) => is_closed && before.strip_suffix('.').unwrap_or(before).ends_with(QUOTES),
            Form::Whole if is_closed && before.ends_with(['"', '\'', '`', ':']) => true,
            Form::Whole => {
                let runs_on = after.strip_prefix(['.', '-']).unwrap_or(after).starts_with(is_name);
                let is_resource = ["string.", "string/", "plurals.", "#{"].iter().any(|mark| before.ends_with(mark));
                // A plain word after a dot is any object's member, and in quotes it is the end of another key.
                let is_distinct = self.text.contains(|c: char| c.is_ascii_uppercase() || "._".contains(c));
                let is_member = is_distinct && before.ends_with('.') && !is_closed;
                !runs_on && (is_resource || is_member)
            }
        }
    }
}

/// As in `useTranslations("settings.bin")`.
fn names_namespace(text: &str, level: &str) -> bool {
    text.match_indices(level)
        .any(|(at, _)| text[..at].ends_with(['"', '\'', '`', '.']) && text[at + level.len()..].starts_with(QUOTES))
}
