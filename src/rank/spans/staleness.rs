//! Where a remembered definition is today, and how much of it is still as it was.

use rustc_hash::FxHashSet;

use crate::base::text::{self, LineTable, term_hash};
use crate::index::{FileId, Marks};
use crate::memory::Symbol;
use crate::rank::Scope;

/// What is left of a synapse's strength when its symbol is gone, and when only its name is left.
const GONE: f32 = 0.7;
const REWRITTEN: f32 = 0.75;
/// A definition that has kept this share of its rare terms has only been edited.
const INTACT: f32 = 0.6;
/// Any two definitions share this much, in keywords and the like.
const UNRELATED: f32 = 0.3;
/// A name that more files define than this is too common to follow.
const MAX_DEFINERS: usize = 6;
/// The remembered terms come from the start of a long definition.
const MAX_COMPARED_BYTES: usize = 8 << 10;

pub struct Sighting {
    pub file: FileId,
    pub is_defined: bool,
    /// What is left of the synapse's strength.
    pub trust: f32,
}

/// Looks for a symbol in the file that it was learned in, and then in the others that define its name.
pub fn follow(scope: &Scope, symbol: &Symbol, file: Option<FileId>) -> Option<Sighting> {
    if let Some((file, kept)) = file.and_then(|file| Some((file, kept_share(scope, symbol, file)?))) {
        let trust = REWRITTEN
            + (1.0 - REWRITTEN) * kept.map_or(1.0, |kept| ((kept - UNRELATED) / (INTACT - UNRELATED)).clamp(0.0, 1.0));
        return Some(Sighting { file, is_defined: true, trust });
    }
    let moved = moved_to(scope, symbol).map(|file| Sighting { file, is_defined: true, trust: 1.0 });
    moved.or(file.map(|file| Sighting { file, is_defined: false, trust: GONE }))
}

/// The one other file that has the definition, name and body.
fn moved_to(scope: &Scope, symbol: &Symbol) -> Option<FileId> {
    let postings = scope.index.postings(text::terms(&symbol.name).last()?);
    let definers: Vec<FileId> = postings.iter().filter(|p| p.marks.has(Marks::DEFINED)).map(|p| p.file).collect();
    let is_intact = |file: &&FileId| kept_share(scope, symbol, **file).flatten().is_some_and(|kept| kept >= INTACT);
    let mut intact = definers.iter().filter(|_| definers.len() <= MAX_DEFINERS).filter(is_intact);
    intact.next().copied().filter(|_| intact.next().is_none())
}

/// None if the file does not define the symbol. Otherwise the share of its body's remembered terms that it still has,
/// if any were remembered.
fn kept_share(scope: &Scope, symbol: &Symbol, file: FileId) -> Option<Option<f32>> {
    let hashes = |text: &str| -> FxHashSet<_> {
        let parts = text::parts(&text[..text.floor_char_boundary(MAX_COMPARED_BYTES)]);
        parts.iter().map(|part| term_hash(&text::stem(part))).collect()
    };
    let (source, of_name) = (scope.text(file)?, hashes(&symbol.name));
    let lines = LineTable::new(&source);
    let of_body: Vec<_> = symbol.terms.iter().filter(|term| !of_name.contains(term)).collect();
    let namesakes =
        scope.index.definitions(file).into_iter().filter(|definition| definition.name(&lines) == Some(&symbol.name));
    let kept = namesakes.map(|definition| {
        let body = lines.range(definition.line, definition.end_line);
        let present = hashes(body);
        // A term that is missing from the start of a long body may well be further down.
        of_body.iter().filter(|term| body.len() > MAX_COMPARED_BYTES || present.contains(term)).count()
    });
    kept.max().map(|kept| (!of_body.is_empty()).then(|| kept as f32 / of_body.len() as f32))
}
