//! What is looked for in each file of an answer.

use memchr::memmem::Finder;

use crate::rank::lookup;
use crate::rank::query::{Form, Query, Term};

/// The heaviest terms of a long query decide.
pub const MAX_NEEDLES: usize = 40;
/// A shorter needle is found everywhere, and says next to nothing.
const MIN_NEEDLE_BYTES: usize = 2;
const MAX_QUOTES: usize = 24;

pub struct Wanted<'a> {
    pub query: &'a Query<'a>,
    pub needles: Vec<Needle<'a>>,
    /// The query's lines and quotations.
    pub quotes: Vec<Finder<'a>>,
    pub total_weight: f32,
}

pub struct Needle<'a> {
    pub term: &'a Term,
    pub weight: f32,
    pub finder: Finder<'a>,
}

impl<'a> Wanted<'a> {
    pub fn of(query: &'a Query<'a>) -> Self {
        let may_be_found = |term: &&Term| term.frequency > 0 || term.form == Form::Word;
        let terms = query.terms.iter().filter(may_be_found).filter(|term| term.needle.len() >= MIN_NEEDLE_BYTES);
        let needle = |term: &'a Term| Needle {
            term,
            weight: term.weight * term.prominence(),
            finder: Finder::new(&term.needle),
        };
        let mut needles: Vec<Needle> = terms.map(needle).collect();
        needles.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        needles.truncate(MAX_NEEDLES);
        let total_weight = needles.iter().map(|needle| needle.weight).sum::<f32>().max(1e-6);
        let quotes = lookup::quotations(query.text).take(MAX_QUOTES).map(Finder::new).collect();
        Self { query, needles, quotes, total_weight }
    }
}
