//! Text that a file may hold as it is: the whole query, or the lines and quotations in a longer one.

use grep_regex::RegexMatcherBuilder;
use grep_searcher::{SearcherBuilder, sinks};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{EXACT, MAX_MEMBERS};
use crate::base::text;
use crate::index::gram_query::GramQuery;
use crate::index::{Contents, FileId, MAX_FILE_BYTES};
use crate::rank::Scope;
use crate::rank::query::{Form, Query};
use crate::rank::ranking::{Lead, Member};

/// A shorter quotation is found by chance.
const MIN_QUOTE_BYTES: usize = 14;
const MAX_QUOTE_BYTES: usize = 199;
/// A quotation of this length has its full worth.
const TELLING_QUOTE_BYTES: f32 = 40.0;
const MAX_QUOTES: usize = 60;
/// The most files, and the most bytes, that one query reads to check a quotation.
const MAX_CHECKED_FILES: usize = 200;
const MAX_CHECKED_BYTES: usize = 48 << 20;

/// The files that hold the whole query as it is, where it looks like code or is in quotes.
pub fn look_up(scope: &Scope, query: &Query) -> Option<Lead> {
    let unquoted = ['"', '\'', '`'].iter().find_map(|&quote| query.text.strip_prefix(quote)?.strip_suffix(quote));
    let is_statement =
        query.text.contains(' ') && (query.text.ends_with(':') || query.terms.iter().any(|term| term.as_code));
    let is_code = is_statement || query.text.contains(|c| "=(){}[]<>!&|*;$%".contains(c)) || query.text.contains("::");
    // A word that no file seems to hold may stand in the part of a long file whose words are not indexed.
    let is_unknown_word =
        !query.text.contains(' ') && query.terms.iter().any(|term| term.frequency == 0 && term.form >= Form::Word);
    let wanted = unquoted.or(Some(query.text).filter(|_| is_code || is_unknown_word || query.terms.is_empty()));
    let wanted = wanted.filter(|wanted| !wanted.is_empty() && query.is_one_line())?;
    let matcher = RegexMatcherBuilder::new().fixed_strings(true).build(wanted).ok()?;
    let grams = GramQuery::literal(wanted.as_bytes());
    let is_searched = |contents: Contents| {
        if unquoted.is_some() || is_code || query.terms.is_empty() {
            contents.is_text()
        } else {
            contents == Contents::LongText
        }
    };
    let likely = scope.index.filtered(&grams).filter(|(_, info)| is_searched(info.contents));
    let small_first = likely.map(|(file, info)| (file, 1.0 / (1.0 + info.words as f32)));
    let mut searcher = SearcherBuilder::new().line_number(true).build();
    let (mut members, mut read) = (Vec::new(), 0);
    for (file, _) in scope.best(small_first, MAX_CHECKED_FILES) {
        let Ok(bytes) = scope.source.read(scope.path(file), MAX_FILE_BYTES) else { continue };
        let first_match = sinks::Bytes(|line, _| {
            members.push(Member { line: Some(line as u32), ..Member::new(file, 1.0, "holds the text as it is") });
            Ok(false)
        });
        searcher.search_slice(&matcher, &bytes, first_match).ok()?;
        read += bytes.len();
        if read > MAX_CHECKED_BYTES || members.len() >= 4 * MAX_MEMBERS {
            break;
        }
    }
    Lead::new(EXACT, members)
}

/// How much of a text's lines and quotations each candidate seems to hold. The n-gram filters decide, with no file
/// read, so a long file of prose can pass by chance: this is evidence for the model, and no reason to show.
pub fn quoted_in(scope: &Scope, text: &str, candidates: &[FileId]) -> FxHashMap<FileId, f32> {
    let mut quotes: Vec<&str> = Vec::new();
    for line in text.lines().map(|line| line.trim_start_matches(['>', '+', '-', '.', ' ', '\t']).trim_end()) {
        quotes.push(line);
        quotes.extend(line.split_once(": ").map(|(_, message)| message));
        // A message's fixed words lie between the values that were filled into it.
        quotes.extend(line.split(['"', '\'', '`']).map(str::trim).filter(|piece| piece.len() < line.len()));
    }
    quotes.retain(|quote| {
        (MIN_QUOTE_BYTES..=MAX_QUOTE_BYTES).contains(&quote.len()) && text::words(quote).nth(1).is_some()
    });
    let mut seen = FxHashSet::default();
    let mut scores = FxHashMap::default();
    let is_text = |file: &&FileId| !quotes.is_empty() && scope.index.file(**file).contents == Contents::Text;
    let filters: Vec<_> =
        candidates.iter().filter(is_text).filter_map(|&file| Some((file, scope.index.filter(file)?))).collect();
    for quote in quotes.into_iter().filter(|quote| seen.insert(*quote)).take(MAX_QUOTES) {
        let grams = GramQuery::literal(quote.as_bytes());
        let holders: Vec<&FileId> =
            filters.iter().filter(|(_, filter)| filter.passes(&grams)).map(|(file, _)| file).collect();
        let worth = (quote.len() as f32 / TELLING_QUOTE_BYTES).min(1.0) / holders.len() as f32;
        holders.into_iter().for_each(|&file| *scores.entry(file).or_default() += worth);
    }
    scores
}
