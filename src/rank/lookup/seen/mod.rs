//! From what a person sees to the code behind it: an address, a text on screen, or a printed message.
//!
//! The index knows none of these as such. Each look-up picks a few files by their words and n-grams, and reads them.

mod label;
mod literals;
mod message;
mod route;
mod sighting;
mod template;

use crate::base::text;
use crate::rank::Scope;
use crate::rank::lead::Lead;
use crate::rank::query::Query;
use sighting::Report;

/// A longer text quotes and links much that is beside its point, and the model weighs that with the rest.
const MAX_QUERY_WORDS: usize = 50;
const MAX_QUERY_BYTES: usize = 1000;

pub fn look_up(scope: &Scope, query: &Query) -> Option<Lead> {
    if query.text.len() > MAX_QUERY_BYTES || text::words(query.text).nth(MAX_QUERY_WORDS).is_some() {
        return route::look_up(scope, query.title);
    }
    let report = Report::new(query.text);
    let found = message::look_up(scope, query, &report).into_iter().chain(label::look_up(scope, query, &report));
    // Of two that are as strong, the label is taken. Either says more than the address at which it was seen.
    let best = found.max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, lead)| lead).or_else(|| route::look_up(scope, query.text))
}
