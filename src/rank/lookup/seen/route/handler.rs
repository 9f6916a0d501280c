//! From the name in a table's row to the definition that it means.

use crate::base::text::{self, LineTable};
use crate::index::{FileId, IndexedDefinition};
use crate::rank::lead::Pointer;
use crate::rank::{Scope, flag, saturate};

const MAX_DECORATOR_LINES: u32 = 30;
const MAX_DEFINERS: usize = 400;
/// Namesakes that nothing tells apart. With more, the row itself is the better answer.
const MAX_GUESSES: usize = 3;
/// What speaks for a definition.
const NAMED_AFTER_OWNER: f32 = 8.0;
const NAMED_EXACTLY: f32 = 7.0;
const IN_SAME_FILE: f32 = 4.0;
const IN_SAME_FOLDER: f32 = 2.0;
const SHARED_PATH_WORD: f32 = 0.5;

pub struct Wanted<'a> {
    pub table: FileId,
    pub owner: Option<&'a str>,
    pub name: &'a str,
    pub method: &'a str,
    /// The address's, which often name the handler's folders too.
    pub segments: &'a [&'a str],
}

impl Wanted<'_> {
    pub fn resolve(&self, scope: &Scope) -> Option<(FileId, Pointer)> {
        let table = scope.path(self.table);
        let mut context = text::terms(table.as_str());
        context.extend(self.segments.iter().flat_map(|segment| text::terms(segment)));
        let owner = self.owner.map_or(Vec::new(), subject_of);
        let score = |file: FileId, definition: &IndexedDefinition| {
            let path = scope.path(file);
            let folder = path.folder().rsplit('/').next().unwrap_or("");
            let is_owned = !owner.is_empty() && (subject_of(path.stem()) == owner || subject_of(folder) == owner);
            let words = text::terms(path.as_str());
            let shared = words.iter().filter(|word| context.contains(word)).count() as f32;
            let is_component = path.stem() == self.name && table.extension() != "proto";
            let is_handler = words.iter().any(|word| ROLES.contains(&word.as_str()));
            NAMED_AFTER_OWNER * flag(is_owned)
                + NAMED_EXACTLY * flag(Some(path.stem()) == self.owner || is_component)
                + IN_SAME_FILE * flag(file == self.table)
                + IN_SAME_FOLDER * flag(path.folder() == table.folder())
                + SHARED_PATH_WORD * (shared + flag(is_handler) - (words.len() as f32 - shared) / 10.0)
                // A wrapper is shorter than what it wraps.
                + SHARED_PATH_WORD * saturate((definition.end_line - definition.line) as f32, 10.0)
        };
        let is_written = |(file, _): &(FileId, IndexedDefinition)| {
            scope.index.role(*file).is_source() && scope.path(*file).extension() != "proto"
        };
        let definers = scope.index.definers(self.name).filter(is_written).take(MAX_DEFINERS);
        let mut scored: Vec<_> = definers.map(|(file, found)| (score(file, &found), file, found)).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| scope.path(a.1).cmp(scope.path(b.1))));
        // A component may be its file's default export, without a name, which the table loads under a name of its own.
        let elsewhere = scored.iter().find(|(_, file, _)| *file != self.table);
        if elsewhere.is_none()
            && let Some(found) = self.file_named(scope)
        {
            return Some(found);
        }
        let (best, file, definition) = scored.first()?;
        let is_sure = *best >= IN_SAME_FOLDER || scored.len() <= MAX_GUESSES;
        if is_sure { Some((*file, self.place(scope, *file, definition)?)) } else { None }
    }

    fn file_named(&self, scope: &Scope) -> Option<(FileId, Pointer)> {
        let mut files = scope.index.named(self.name);
        files.retain(|&file| scope.index.role(file).is_source() && scope.path(file).stem() == self.name);
        if let [file] = files[..] { Some((file, Pointer::Line { line: 1, column: None })) } else { None }
    }

    /// A class that handles a path has a method for each of HTTP's.
    fn place(&self, scope: &Scope, file: FileId, definition: &IndexedDefinition) -> Option<Pointer> {
        let text = scope.text(file)?;
        let lines = LineTable::new(&text);
        let mut inner = scope.index.definitions(file).into_iter().filter(|inner| definition.holds(inner.line));
        let method = inner.find(|inner| inner.name(&lines).is_some_and(|name| name.eq_ignore_ascii_case(self.method)));
        let meant = method.as_ref().unwrap_or(definition);
        Some(Pointer::Definition { name: meant.name(&lines)?.to_owned(), line: Some(meant.line) })
    }
}

/// The function under the decorator on a line.
pub fn decorated(scope: &Scope, file: FileId, line: u32) -> Option<Pointer> {
    let is_below = |definition: &IndexedDefinition| (line..line + MAX_DECORATOR_LINES).contains(&definition.line);
    let definition = scope.index.definitions(file).into_iter().find(is_below)?;
    let name = definition.name(&LineTable::new(&scope.text(file)?))?.to_owned();
    Some(Pointer::Definition { name, line: Some(definition.line) })
}

/// The stems of words that say what kind of code a file holds.
const ROLES: [&str; 3] = ["control", "handler", "view"];

/// `books`, `BooksController` and `book_controller` have the same.
fn subject_of(name: &str) -> Vec<String> {
    let mut stems: Vec<String> = text::parts(name).iter().map(|part| text::stem(part).into_owned()).collect();
    stems.retain(|stem| !ROLES.contains(&stem.as_str()));
    stems
}
