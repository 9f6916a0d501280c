//! Which repository is a query about? A small fitted model over their bids.

use rustc_hash::FxHashMap;

use super::member::Member;
use crate::base::text;
use crate::protocol::{Answer, BID_FILES, Bid};

pub const FEATURES: [&str; 4] = ["coverage", "vocabulary", "confidence", "size"];
/// `benches/folders.py` fits them.
const WEIGHTS: [f32; 4] = [6.0, 1.0, 1.0, 0.3];
/// Keeps a logarithm finite.
const LEAST_CONFIDENCE: f32 = 0.001;
/// A repository's rate of a term is taken as if it had so many more files, with the folder's rate.
const PRIOR_FILES: f32 = 20.0;
/// How strongly a file holds the name of its repository's folder.
const FOLDER_STRENGTH: f32 = 0.5;

#[derive(Clone, Copy, Default)]
pub struct Share {
    /// The probability that the answer is in this repository.
    pub probability: f32,
    pub features: [f32; FEATURES.len()],
}

/// A term in the whole folder.
#[derive(Default)]
struct Term {
    emphasis: f32,
    files: usize,
}

/// One for each answer. An answer that has no bid, as to "who calls X", stands as it is.
pub fn shares(answers: &[(Member, Answer)]) -> Vec<Share> {
    let bids = || answers.iter().filter_map(|(_, answer)| answer.bid.as_ref());
    let mut terms: FxHashMap<&str, Term> = FxHashMap::default();
    for own in bids().flat_map(|bid| &bid.terms) {
        let term = terms.entry(&own.text).or_default();
        term.emphasis = term.emphasis.max(own.emphasis);
        term.files += own.files;
    }
    let all_files = bids().map(|bid| bid.files).sum();
    let rows: Vec<Option<[f32; 4]>> = answers
        .iter()
        .map(|(member, answer)| {
            let (bid, best) = (answer.bid.as_ref()?, answer.hits.first()?);
            let (coverage, vocabulary) = matches(member, bid, &terms, all_files);
            Some([coverage, vocabulary, best.confidence.max(LEAST_CONFIDENCE).ln(), (bid.files as f32).ln_1p()])
        })
        .collect();
    let score = |row: &[f32; 4]| row.iter().zip(WEIGHTS).map(|(value, weight)| value * weight).sum::<f32>();
    let best = rows.iter().flatten().map(score).fold(f32::MIN, f32::max);
    let total: f32 = rows.iter().flatten().map(|row| (score(row) - best).exp()).sum();
    let share = |(row, (_, answer)): (Option<[f32; 4]>, &(Member, Answer))| match row {
        Some(features) => Share { probability: (score(&features) - best).exp() / total, features },
        None if answer.hits.is_empty() => Share::default(),
        None => Share { probability: 1.0, ..Share::default() },
    };
    rows.into_iter().zip(answers).map(share).collect()
}

/// How much of the query the best of its first files holds, and how much more often its files have the query's words
/// than the folder's do. Terms are weighed by their rarity in the whole folder.
fn matches(member: &Member, bid: &Bid, terms: &FxHashMap<&str, Term>, all_files: usize) -> (f32, f32) {
    let named = member.at.as_ref().map_or(Vec::new(), |at| text::terms(at.as_str()));
    let (mut held, mut vocabulary, mut weights, mut emphases) = ([0.0; BID_FILES], 0.0, 0.0, 0.0);
    for (&text, term) in terms {
        let (own, is_named) = (bid.terms.iter().find(|own| own.text == text), named.iter().any(|name| name == text));
        if term.files == 0 && !is_named {
            continue;
        }
        let rate = (term.files as f32 + 0.5) / (all_files as f32 + 1.0);
        let weight = term.emphasis * -rate.ln();
        for (sum, strength) in held.iter_mut().zip(own.map_or([0.0; BID_FILES], |own| own.strengths)) {
            *sum += weight * if is_named { strength.max(FOLDER_STRENGTH) } else { strength };
        }
        let own_files = if is_named { bid.files } else { own.map_or(0, |own| own.files) };
        let own_rate = (own_files as f32 + PRIOR_FILES * rate) / (bid.files as f32 + PRIOR_FILES);
        vocabulary += term.emphasis * (own_rate / rate).ln();
        weights += weight;
        emphases += term.emphasis;
    }
    let coverage = held.into_iter().fold(0.0, f32::max) / weights.max(f32::MIN_POSITIVE);
    // A long text's words are far from independent witnesses.
    (coverage, vocabulary / emphases.max(1.0).sqrt())
}
