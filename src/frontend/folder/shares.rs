//! Which repository is a query about? A small fitted model over their bids.

use rustc_hash::FxHashMap;

use super::member::Member;
use crate::base::text;
use crate::protocol::{BID_FILES, Bid};

pub const FEATURES: [&str; 2] = ["coverage", "vocabulary"];
/// `benches/folders.py` fits them.
const WEIGHTS: [f32; 2] = [4.97, 0.20];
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

/// One for each repository. Those with nothing to offer have no share, unless none has anything.
pub fn shares(bidders: &[(&Member, Option<&Bid>)]) -> Vec<Share> {
    let bids = || bidders.iter().filter_map(|(_, bid)| *bid);
    let mut terms: FxHashMap<&str, Term> = FxHashMap::default();
    for own in bids().flat_map(|bid| &bid.terms) {
        let term = terms.entry(&own.text).or_default();
        term.emphasis = term.emphasis.max(own.emphasis);
        term.files += own.files;
    }
    let all_files = bids().map(|bid| bid.files).sum();
    let has_offer = |bid: &Bid| bid.matched > 0 || bid.has_claim || bid.is_in_use;
    let is_any_offer = bids().any(has_offer);
    let features_of = |&(member, bid): &(&Member, Option<&Bid>)| {
        let bid = bid.filter(|bid| if is_any_offer { has_offer(bid) } else { bid.files > 0 })?;
        Some(features(member, bid, &terms, all_files))
    };
    let rows: Vec<Option<[f32; 2]>> = bidders.iter().map(features_of).collect();
    let score = |row: &[f32; 2]| row.iter().zip(WEIGHTS).map(|(value, weight)| value * weight).sum::<f32>();
    let best = rows.iter().flatten().map(score).fold(f32::MIN, f32::max);
    let total: f32 = rows.iter().flatten().map(|row| (score(row) - best).exp()).sum();
    let share = |features: [f32; 2]| Share { probability: (score(&features) - best).exp() / total, features };
    rows.into_iter().map(|row| row.map(share).unwrap_or_default()).collect()
}

/// How much of the query the best of its files holds, and how much more often its files have the query's words
/// than the folder's do. Terms are weighed by their rarity in the whole folder.
fn features(member: &Member, bid: &Bid, terms: &FxHashMap<&str, Term>, all_files: usize) -> [f32; 2] {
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
    [coverage, vocabulary / emphases.max(1.0).sqrt()]
}
