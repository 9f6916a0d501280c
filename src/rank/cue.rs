//! What the memory keeps of a query and of an edit. Both need the index, which the memory itself never sees.

use rustc_hash::FxHashMap;

use super::Scope;
use super::cleaning::{MAX_CUE_BYTES, cleaned};
use super::query::mentions::Mentions;
use super::query::template::{OwnText, without_template};
use super::query::{CUE_SCALE, Form, Query, Term};
use crate::base::rel_path::RelPath;
use crate::base::text::{self, LineTable, secrets, term_hash};
use crate::index::outline::{self, Kind};
use crate::index::{Index, Source, read_indexed_text};
use crate::memory::event::{Cue, Place};
use crate::memory::failure;
use crate::protocol::Lines;

const MAX_CUE_TERMS: usize = 32;
/// A term counts less once the prompts that have it have led to more files than this.
const MAX_DESTINATIONS: usize = 3;
const MAX_SYMBOL_TERMS: usize = 12;
/// The most terms of a definition whose rarity is looked up.
const MAX_WEIGHED_TERMS: usize = 150;

/// A text's cue, with its secrets taken out. Text that cannot be cleaned has none.
pub fn cue_of(text: &str, index: &Index) -> Option<Cue> {
    Some(cue_of_clean(&Query::parse(&cleaned(text, index)?, index)))
}

/// The cue that a text got when the workspace held all its words, or from the first release. It is never to be kept.
pub fn cue_as_typed(text: &str, index: &Index) -> Option<Cue> {
    Some(cue_of_clean(&Query::parse(&secrets::scrub(text)?.replace(secrets::PLACEHOLDER, "..."), index)))
}

/// The cue of a failure's message, without what differs from run to run. Its text ends with the trace's files.
pub fn cue_of_failure(message: &str, index: &Index) -> Option<Cue> {
    // Secrets go first, since one that has lost its digits may not be known for one.
    let gist = failure::gist(&cleaned(failure::without_frames(message), index)?);
    let cue = cue_of_clean(&Query::parse(&gist, index));
    let mentions = Mentions::of(message, index).files.into_iter();
    let mut frames: Vec<_> = mentions.filter_map(|(file, mention)| Some((mention.depth?, file))).collect();
    frames.sort_unstable();
    let files = frames.iter().map(|&(_, file)| index.file(file).path.as_str());
    Some(Cue { text: failure::with_frames(&cue.text, files, MAX_CUE_BYTES), ..cue })
}

/// The cue of a prompt or a search, in which the words that many prompts share count for little.
pub fn cue_of_request(scope: &Scope, text: &str) -> Option<Cue> {
    // Secrets go first, since the word that announces one may be the template's.
    Some(cue_of_clean_request(scope, &cleaned(text, scope.index)?))
}

/// The same, without parsing again a query that holds no secret.
pub(super) fn cue_of_parsed(scope: &Scope, own: &OwnText, query: &Query) -> Option<Cue> {
    let clean = cleaned(own.request, scope.index)?;
    Some(if clean == own.request { weighed_by_use(scope, own, query) } else { cue_of_clean_request(scope, &clean) })
}

fn cue_of_clean_request(scope: &Scope, clean: &str) -> Cue {
    let own = without_template(clean, scope.network);
    weighed_by_use(scope, &own, &Query::parse(&own.text, scope.index))
}

fn weighed_by_use(scope: &Scope, own: &OwnText, query: &Query) -> Cue {
    let mut cue = cue_of_clean(query);
    for (term, weight) in &mut cue.terms {
        let destinations = scope.network.prompts().destinations(term_hash(term));
        if destinations > MAX_DESTINATIONS {
            *weight = (usize::from(*weight) * MAX_DESTINATIONS / destinations).max(1) as u8;
        }
    }
    // With no weight, so that the template is still known once the first prompts that had it are forgotten.
    for term in &own.template {
        if cue.terms.len() < MAX_CUE_TERMS {
            cue.terms.entry(term.clone()).or_insert(0);
        }
    }
    cue
}

fn cue_of_clean(query: &Query) -> Cue {
    let weight = |term: &Term| match term.in_title {
        true if query.is_one_line() => term.weight,
        true => 2.0 * term.weight,
        // What no file holds is, in a long text, mostly the writer's own paths and names.
        false if term.frequency == 0 => 0.3 * term.weight,
        false => term.weight,
    };
    let mut terms: Vec<&Term> = query.terms.iter().filter(|term| term.form != Form::Joined).collect();
    terms.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    // The floor keeps a common word from counting for nothing: "request context" is not "request".
    let stored = |term: &Term| (term.text.clone(), (CUE_SCALE * (0.1 + weight(term))).round() as u8);
    Cue {
        text: query.text[..query.text.floor_char_boundary(MAX_CUE_BYTES)].to_owned(),
        terms: terms.into_iter().take(MAX_CUE_TERMS).map(stored).collect(),
    }
}

/// A place that was read, with the definition that its lines fit best. It needs no more than the index.
pub fn place_read(path: RelPath, lines: Option<Lines>, index: &Index) -> Place {
    let name = |lines: Lines| {
        let file = index.id_of(path.as_str())?;
        let definitions = index.definitions(file).into_iter().enumerate().filter(|(_, one)| one.kind != Kind::Block);
        let fits = definitions.map(|(position, one)| (position, fit(lines, one.line, one.end_line)));
        let (position, _) = fits.filter(|&(_, fit)| fit > 0.0).max_by(|a, b| a.1.total_cmp(&b.1))?;
        secrets::scrub(&index.names(file).get(position)?)
    };
    let symbol = lines.and_then(name);
    Place { symbol, ..Place::lines(path, lines.map(|lines| (lines.first, lines.last))) }
}

/// How well some lines fit a definition: a one-line edit is in its function, and not in the class around it.
fn fit(lines: Lines, first: u32, last: u32) -> f32 {
    let shared = (last.min(lines.last) + 1).saturating_sub(first.max(lines.first));
    shared as f32 / (last.max(lines.last) - first.min(lines.first)).saturating_add(1) as f32
}

/// A place with the definition that holds its lines, and that definition's rarest terms.
pub fn place_of(path: RelPath, lines: Option<Lines>, index: &Index, source: &dyn Source) -> Place {
    let mut place = Place::lines(path, lines.map(|lines| (lines.first, lines.last)));
    let (Some(lines), false) = (lines, secrets::is_secret_file(place.path.as_str())) else { return place };
    let Some(text) = read_indexed_text(source, &place.path) else { return place };
    let definitions = outline::scan(&place.path, &text).definitions;
    let fitting = definitions.iter().map(|definition| (definition, fit(lines, definition.line, definition.end_line)));
    let best = fitting
        .filter(|(definition, fit)| *fit > 0.0 && definition.kind != Kind::Block)
        .max_by(|a, b| a.1.total_cmp(&b.1));
    if let Some((definition, _)) = best {
        // An ignored file is where a password is kept, and it cannot vouch for its own words.
        let is_indexed = index.id_of(place.path.as_str()).is_some();
        let clean = |text: &str| if is_indexed { secrets::scrub(text) } else { cleaned(text, index) };
        let words = |text: &str| clean(text).unwrap_or_default().replace(secrets::PLACEHOLDER, "");
        let body = words(LineTable::new(&text).range(definition.line, definition.end_line));
        place.symbol = clean(secrets::start_of(definition.name, MAX_CUE_BYTES));
        place.symbol_terms = rare_terms(&words(definition.name), &body, index);
    }
    place
}

fn rare_terms(name: &str, body: &str, index: &Index) -> Vec<String> {
    let is_plain =
        |part: &String| part.len() > 2 && !text::is_filler(part) && !part.contains(|c: char| c.is_ascii_digit());
    let mut counts: FxHashMap<String, f32> = FxHashMap::default();
    for (text, worth) in [(name, 8.0), (body, 1.0)] {
        for part in text::parts(text).into_iter().filter(is_plain) {
            let term = text::stem(&part).into_owned();
            if counts.len() < MAX_WEIGHED_TERMS || counts.contains_key(&term) {
                *counts.entry(term).or_default() += worth;
            }
        }
    }
    let weigh = |(term, count): (String, f32)| (index.rarity(index.frequency(&term)) * (1.0 + count.ln() / 2.0), term);
    let mut terms: Vec<(f32, String)> = counts.into_iter().map(weigh).collect();
    terms.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
    terms.into_iter().take(MAX_SYMBOL_TERMS).map(|(_, term)| term).collect()
}
