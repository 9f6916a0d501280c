//! Takes out of a request what it shares with many others, such as a script's preamble or a form's headings.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::text::{self, TermHash, subject, term_hash};
use crate::memory::Network;

/// Templates open a text or frame it, and a longer one is mostly pasted output.
const MAX_WORDS: usize = 400;
const MIN_WORDS: usize = 12;
/// Fewer of a template's words in a row may be the request's own.
const MIN_RUN: usize = 3;

pub struct OwnText<'a> {
    /// With its template.
    pub request: &'a str,
    pub text: Cow<'a, str>,
    /// The terms that were taken out.
    pub template: Vec<String>,
}

struct Word<'a> {
    at: usize,
    text: &'a str,
    terms: Vec<TermHash>,
}

pub fn without_template<'a>(request: &'a str, network: &Network) -> OwnText<'a> {
    let whole = OwnText { request, text: Cow::Borrowed(request), template: Vec::new() };
    if network.prompts().is_empty() || text::words(request).nth(MIN_WORDS).is_none() {
        return whole;
    }
    let mut spelled: FxHashMap<TermHash, String> = FxHashMap::default();
    let mut words = Vec::new();
    for (at, word) in text::words(request).take(MAX_WORDS).filter(|(_, word)| !text::is_filler(&word.to_lowercase())) {
        let terms: Vec<String> = text::terms(word);
        words.push(Word { at, text: word, terms: terms.iter().map(|term| term_hash(term)).collect() });
        spelled.extend(terms.into_iter().map(|term| (term_hash(&term), term)));
    }
    let template = network.prompts().template_in(&spelled.keys().copied().collect());
    if template.is_empty() {
        return whole;
    }
    let own = cut_runs(request, &words, &template, &spelled);
    if !text::terms(&own).iter().any(|term| subject::is_subject(term)) {
        return whole;
    }
    let mut template: Vec<String> = template.iter().filter_map(|term| spelled.remove(term)).collect();
    template.sort();
    OwnText { request, text: Cow::Owned(own), template }
}

/// The text without its runs of a template's words. Words with no subject, which a cue may have left out, end no run.
fn cut_runs(
    request: &str,
    words: &[Word],
    template: &FxHashSet<TermHash>,
    spelled: &FxHashMap<TermHash, String>,
) -> String {
    let is_template = |word: &Word| word.terms.iter().any(|term| template.contains(term));
    let is_own = |word: &Word| !is_template(word) && word.terms.iter().any(|term| subject::is_subject(&spelled[term]));
    let (mut own, mut kept_to) = (String::new(), 0);
    for run in words.split(is_own).filter(|run| run.iter().filter(|word| is_template(word)).count() >= MIN_RUN) {
        let (Some(first), Some(last)) = (run.first(), run.iter().rfind(|word| is_template(word))) else { continue };
        if text::words(&request[kept_to..first.at]).any(|(_, word)| !text::is_filler(&word.to_lowercase())) {
            own.push_str(&request[kept_to..first.at]);
        }
        kept_to = last.at + last.text.len();
        kept_to = request.len()
            - request[kept_to..].trim_start_matches(|c: char| c.is_whitespace() || ".,:;!?".contains(c)).len();
    }
    own + &request[kept_to..]
}
