//! What a repository says for its answer, when that is to be ranked with the answers of others.

use super::query::matches::bm25;
use super::query::{Form, Query, Term};
use super::{Scope, flag};
use crate::index::{FileId, Marks};
use crate::protocol::{BID_FILES, Bid, BidTerm, FindRequest, Hit};

/// What a term gains by being in a definition's name or in the path, where BM25 gives up to 1.
const NAME_BONUS: f32 = 0.5;

pub fn bid(scope: &Scope, request: &FindRequest, hits: &[Hit]) -> Bid {
    let best: Vec<FileId> =
        hits.iter().take(BID_FILES).filter_map(|hit| scope.index.id_of(hit.path.as_str())).collect();
    let query = Query::parse(&request.query, scope.index);
    let terms = query.terms.iter().filter(|term| term.form != Form::Joined);
    let session = scope.session(request.asker.session.as_deref());
    Bid {
        files: scope.index.len(),
        terms: terms.map(|term| bid_term(scope, term, &best)).collect(),
        is_in_use: session.is_some_and(|session| !session.visits.is_empty()),
    }
}

fn bid_term(scope: &Scope, term: &Term, best: &[FileId]) -> BidTerm {
    let holders = scope.index.holders(&term.text);
    let mut strengths = [0.0; BID_FILES];
    for (strength, &file) in strengths.iter_mut().zip(best) {
        holders.among(&[file], |posting| {
            let is_in_path = posting.marks.has(Marks::IN_FILE_NAME) || posting.marks.has(Marks::IN_FOLDER);
            *strength = bm25(posting.count().into(), scope.index.relative_lengths()[file as usize])
                + NAME_BONUS * (flag(is_in_path) + flag(posting.marks.definitions() > 0));
        });
    }
    let emphasis = term.prominence() * term.weight / term.rarity.max(f32::MIN_POSITIVE);
    BidTerm { text: term.text.clone(), emphasis, files: term.frequency, strengths }
}
