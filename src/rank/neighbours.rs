//! How files stand to one another by their names and imports, in any language.

use super::Scope;
use crate::base::rel_path::RelPath;
use crate::base::text::{self, LineTable};
use crate::index::{FileId, Role, module_name};

/// How the name of a test is made from that of its source: what comes before it, and what after.
const TEST_NAMES: [(&str, &str); 9] = [
    ("test_", ""),
    ("test-", ""),
    ("unittest_", ""),
    ("", "_test"),
    ("", "_spec"),
    ("", ".test"),
    ("", ".spec"),
    ("", "test"),
    ("spec_", ""),
];
const MAX_COUNTERPARTS: usize = 3;
const MAX_IMPORTED_NAMES: usize = 80;

/// A source's tests, or a test's source. Of several with the right name, those with the most folders in common.
pub fn counterparts(scope: &Scope, file: FileId) -> Vec<FileId> {
    let info = scope.index.file(file);
    if !info.role.is(Role::CODE) {
        return Vec::new();
    }
    let name = module_name(&info.path, info.role).trim_start_matches('_').to_lowercase();
    let is_test = info.role.is(Role::TEST);
    let mut names: Vec<String> = if is_test {
        let bare = TEST_NAMES.iter().filter_map(|(before, after)| name.strip_prefix(before)?.strip_suffix(after));
        bare.flat_map(|bare| [bare.to_owned(), format!("_{bare}")]).collect()
    } else {
        TEST_NAMES.iter().map(|(before, after)| format!("{before}{name}{after}")).collect()
    };
    names.push(name);
    let is_other_side = |other: &FileId| {
        let role = scope.index.role(*other);
        role.is(Role::CODE) && role.is(Role::TEST) != is_test
    };
    let named = names.iter().flat_map(|name| scope.index.named(name)).filter(is_other_side);
    nearest(scope, &info.path, named.collect(), MAX_COUNTERPARTS)
}

/// The files with this one's name in an import.
pub fn importers(scope: &Scope, file: FileId) -> Vec<FileId> {
    let info = scope.index.file(file);
    let name = text::parts(module_name(&info.path, info.role)).concat();
    let mut importers = Vec::new();
    if info.role.is(Role::CODE) {
        scope.index.importers(&text::stem(&name)).for_each(|posting| importers.push(posting.file));
    }
    importers.retain(|&importer| importer != file);
    importers
}

/// The files that a file's imports name.
pub fn imports(scope: &Scope, file: FileId, text: &str, import_lines: &[u32]) -> Vec<FileId> {
    let (lines, path) = (LineTable::new(text), scope.path(file));
    let mut found = Vec::new();
    let mut names = 0;
    for line in import_lines.iter().map(|&line| lines.line(line)) {
        let words: Vec<&str> =
            line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-').filter(|w| w.len() > 1).collect();
        for word in words.iter().take(MAX_IMPORTED_NAMES.saturating_sub(names)) {
            names += 1;
            // Of the files with that name, the one whose folders the line also names, or else the nearest.
            let fit = |other: FileId| {
                let named = scope.path(other).folder().split('/').filter(|folder| words.contains(folder)).count();
                (other, 1.0 + 4.0 * named as f32 + shared_folders(path, scope.path(other)) as f32)
            };
            let code = scope
                .index
                .named(word)
                .into_iter()
                .filter(|&other| other != file && scope.index.role(other).is(Role::CODE));
            found.extend(scope.best(code.map(fit), 1).first().map(|&(other, _)| other));
        }
    }
    found.sort_unstable();
    found.dedup();
    found
}

/// How many folders' names two paths have in common, wherever they stand.
pub fn shared_folders(a: &RelPath, b: &RelPath) -> usize {
    a.folder().split('/').filter(|folder| b.folder().split('/').any(|other| other == *folder)).count()
}

fn nearest(scope: &Scope, path: &RelPath, files: Vec<FileId>, count: usize) -> Vec<FileId> {
    let mut best =
        scope.best(files.into_iter().map(|file| (file, 1.0 + shared_folders(path, scope.path(file)) as f32)), count);
    let most = best.first().map_or(0.0, |&(_, shared)| shared);
    best.retain(|&(_, shared)| shared == most);
    best.into_iter().map(|(file, _)| file).collect()
}
