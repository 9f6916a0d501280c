//! Asks each case's question in every way, before the memory has seen its answer.

use anyhow::Result;

use super::{Case, Replay};
use crate::base::rel_path::RelPath;
use crate::protocol::{Answer, Asker, FindRequest, NextRequest};
use crate::rank::fitting::tally::{RESULTS, Row, Tally};
use crate::rank::{self, Scope};

/// `on_done` gets each case with the answer that the memory gave.
pub fn measure(replay: &mut Replay, cases: &[Case], mut on_done: impl FnMut(&Case, &Answer)) -> Result<Vec<Row>> {
    let [mut plain, mut content, mut memory, mut in_session, mut next] = <[Tally; 5]>::default();
    for case in cases {
        replay.move_to(case)?;
        let asker = replay.asker(case.session.as_deref());
        let find = |scope: &Scope, query: &str, asker: &Asker| {
            let (query, globs, asker) = (query.to_owned(), case.globs.clone(), asker.clone());
            rank::find(scope, &FindRequest { query, limit: RESULTS, globs, asker, ..FindRequest::default() })
                .map(|found| found.answer)
        };
        let mut answer = Answer::default();
        if !case.files.is_empty() {
            let by_bm25 = rank::plain_bm25(&replay.content_scope(), &case.query, &case.globs, RESULTS)?;
            plain.add(by_bm25.iter().map(|path| case.files.contains(path)), case.files.len(), None);
            count(&mut content, &find(&replay.content_scope(), &case.query, &Asker::default())?, &case.files);
            let opener = if case.session.is_some() { &asker } else { &Asker::default() };
            answer = find(&replay.scope(), &case.query, opener)?;
            count(&mut memory, &answer, &case.files);
        }
        replay.play(&asker, &case.steps, |scope, moment| {
            let (Some(wanted), true) = (moment.wanted.map(std::slice::from_ref), moment.is_new) else { return Ok(()) };
            let request = NextRequest { limit: RESULTS, asker: moment.asker.clone(), ..NextRequest::default() };
            match moment.search {
                Some(text) => count(&mut in_session, &find(scope, text, moment.asker)?, wanted),
                None => count(&mut next, &rank::next(scope, &request), wanted),
            }
            Ok(())
        })?;
        on_done(case, &answer);
    }
    let rows = [
        plain.row("plain BM25"),
        content.row("content alone"),
        memory.row("with memory"),
        in_session.row("find in mid-task"),
        next.row("next"),
    ];
    Ok(rows.into_iter().flatten().collect())
}

fn count(tally: &mut Tally, answer: &Answer, wanted: &[RelPath]) {
    tally.add(answer.hits.iter().map(|hit| wanted.contains(&hit.path)), wanted.len(), Some(answer.confidence));
}
