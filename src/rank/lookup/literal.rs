//! Text that a file may hold as it is: the whole query, or the lines and quotations in a longer one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::sites::{self, Spelling};
use crate::base::text;
use crate::index::gram_query::GramQuery;
use crate::index::{Contents, FileId};
use crate::rank::Scope;
use crate::rank::features::Claim;
use crate::rank::lead::{Lead, Member, Pointer};
use crate::rank::query::{Form, Query};

/// A shorter quotation is found by chance.
const MIN_QUOTE_BYTES: usize = 14;
const MAX_QUOTE_BYTES: usize = 199;
/// A quotation of this length has its full worth.
const TELLING_QUOTE_BYTES: f32 = 40.0;
const MAX_QUOTES: usize = 60;

/// The files that hold the whole query as it is, where it looks like code or is in quotes.
pub fn look_up(scope: &Scope, query: &Query) -> Option<Lead> {
    let unquoted = ['"', '\'', '`'].iter().find_map(|&quote| query.text.strip_prefix(quote)?.strip_suffix(quote));
    let is_statement =
        query.text.contains(' ') && (query.text.ends_with(':') || query.terms.iter().any(|term| term.as_code));
    let is_code = is_statement || query.text.contains(|c| "=(){}[]<>!&|*;$%".contains(c)) || query.text.contains("::");
    // A word that no file seems to hold may stand in the part of a long file whose words are not indexed.
    let is_unknown_word =
        !query.text.contains(' ') && query.terms.iter().any(|term| term.frequency == 0 && term.form >= Form::Word);
    let is_text = unquoted.is_some() || is_code || query.terms.is_empty();
    let wanted = unquoted.unwrap_or(query.text);
    if !(is_text || is_unknown_word) || wanted.is_empty() || !query.is_one_line() {
        return None;
    }
    let is_searched = |contents: Contents| if is_text { contents.is_text() } else { contents == Contents::LongText };
    let member = |(file, places): (FileId, Vec<(u32, u32)>)| {
        let pointers = places.into_iter().map(|(line, column)| Pointer::Line { line, column: Some(column) });
        Member::new(file, 1.0, "holds the text as it is").at(pointers)
    };
    let holders = sites::holders(scope, wanted, Spelling::Anywhere, is_searched);
    Lead::new(Claim::IsLiteral, holders.into_iter().map(member).collect())
}

/// A text's lines and quotations that a file may hold as they are, each once.
pub fn quotations(text: &str) -> impl Iterator<Item = &str> {
    let mut quotes: Vec<&str> = Vec::new();
    for line in text.lines().map(|line| line.trim_start_matches(['>', '+', '-', '.', ' ', '\t']).trim_end()) {
        quotes.push(line);
        quotes.extend(line.split_once(": ").map(|(_, message)| message));
        // A message's fixed words lie between the values that were filled into it.
        quotes.extend(line.split(['"', '\'', '`']).map(str::trim).filter(|piece| piece.len() < line.len()));
    }
    let mut seen = FxHashSet::default();
    let is_telling = |quote: &&str| {
        (MIN_QUOTE_BYTES..=MAX_QUOTE_BYTES).contains(&quote.len()) && text::words(quote).nth(1).is_some()
    };
    quotes.into_iter().filter(is_telling).filter(move |quote| seen.insert(*quote))
}

/// How much of a text's lines and quotations each candidate seems to hold. The n-gram filters decide, with no file
/// read, so a long file of prose can pass by chance: this is evidence for the model, and no reason to show.
pub fn quoted_in(scope: &Scope, text: &str, candidates: &[FileId]) -> FxHashMap<FileId, f32> {
    let quotes: Vec<&str> = quotations(text).take(MAX_QUOTES).collect();
    let mut scores = FxHashMap::default();
    let is_text = |file: &&FileId| !quotes.is_empty() && scope.index.file(**file).contents == Contents::Text;
    let filters: Vec<_> =
        candidates.iter().filter(is_text).filter_map(|&file| Some((file, scope.index.filter(file)?))).collect();
    for quote in quotes {
        let grams = GramQuery::literal(quote.as_bytes());
        let holders: Vec<&FileId> =
            filters.iter().filter(|(_, filter)| filter.passes(&grams)).map(|(file, _)| file).collect();
        let worth = (quote.len() as f32 / TELLING_QUOTE_BYTES).min(1.0) / holders.len() as f32;
        holders.into_iter().for_each(|&file| *scores.entry(file).or_default() += worth);
    }
    scores
}
