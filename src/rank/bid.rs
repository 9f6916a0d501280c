//! What a repository says for itself before it is searched along with others. It takes only the rough scores.

use anyhow::Result;

use super::lessons::{self, Lessons};
use super::query::filter::Filter;
use super::query::matches::{Matches, bm25};
use super::query::{Form, Query};
use super::{Scope, flag};
use crate::index::{Marks, Posting};
use crate::memory::event::Cue;
use crate::protocol::{BID_FILES, Bid, BidTerm, FindRequest};

/// What a term gains by being in a definition's name or in the path, where BM25 gives up to 1.
const NAME_BONUS: f32 = 0.5;

pub fn bid(scope: &Scope, request: &FindRequest, cue: Option<&Cue>) -> Result<Bid> {
    let filter = Filter::new(&request.globs, &request.types)?.nested_at(request.nested_at.as_ref());
    let is_allowed = |file| filter.allows_all() || filter.allows(scope.path(file));
    let query = Query::parse(&request.query, scope.index);
    let matches = Matches::new(&query, scope.index, request.typing);
    let mut terms = Vec::new();
    for term in &query.terms {
        let emphasis = term.prominence() * term.weight / term.rarity.max(f32::MIN_POSITIVE);
        terms.push(BidTerm { text: term.text.clone(), emphasis, files: term.frequency, strengths: [0.0; BID_FILES] });
    }
    let best = matches.leaders(scope, is_allowed, BID_FILES);
    for (rank, held) in matches.held_by(&best).into_iter().take(BID_FILES).enumerate() {
        for (number, posting) in held {
            terms[number].strengths[rank] = strength(scope, &posting);
            // A half-typed word is in no file as it stands.
            terms[number].files = terms[number].files.max(1);
        }
    }
    let mut forms = query.terms.iter().map(|term| term.form);
    terms.retain(|_| forms.next() != Some(Form::Joined));

    let activations = cue.map_or(Vec::new(), |cue| lessons::activate(scope, query.text, cue));
    let lessons = Lessons::of(scope, &activations, is_allowed);
    let is_taught = lessons.all.first().is_some_and(|best| best.strength() >= scope.network.rates().hybrid_strength);
    let holds_name = query.terms.iter().any(|term| term.form == Form::Compound && term.frequency > 0);
    let is_quoted = query.text.contains(['"', '`', '\'']);
    let holds_quote = is_quoted && (0..BID_FILES).any(|rank| terms.iter().all(|term| term.strengths[rank] > 0.0));
    let session = scope.session(request.asker.session.as_deref());
    Ok(Bid {
        files: scope.index.len(),
        matched: matches.count(scope, &filter),
        terms,
        has_claim: is_taught || holds_name || holds_quote,
        is_in_use: session.is_some_and(|session| !session.visits.is_empty()),
    })
}

fn strength(scope: &Scope, posting: &Posting) -> f32 {
    let is_in_path = posting.marks.has(Marks::IN_FILE_NAME) || posting.marks.has(Marks::IN_FOLDER);
    bm25(posting.count().into(), scope.index.relative_length(posting.file))
        + NAME_BONUS * (flag(is_in_path) + flag(posting.marks.definitions() > 0))
}
