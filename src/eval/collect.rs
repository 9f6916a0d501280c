//! Replays cases, and keeps their candidates' features for the fitter.

use anyhow::Result;

use super::cases::Case;
use super::replay::Replay;
use crate::base::rel_path::RelPath;
use crate::protocol::NextRequest;
use crate::rank::features::{Feature, Table};
use crate::rank::fitting::examples::{CONTENT_ALONE, Example, Examples};
use crate::rank::{self, Scope};

/// Small talk and questions about other things, written for this project. They teach "none of these".
const UNANSWERABLE: &str = include_str!("unanswerable.txt");

pub fn collect(
    replay: &mut Replay,
    cases: &[Case],
    repository: &str,
    group: &str,
    mut on_done: impl FnMut(),
) -> Result<Examples> {
    let mut examples = Examples::new(repository);
    for case in cases {
        replay.move_to(&case.commit)?;
        // One model serves with and without a history, so it has to see both.
        for (scope, group) in
            [(replay.scope(), group.to_owned()), (replay.content_scope(), format!("{group}{CONTENT_ALONE}"))]
        {
            let table = rank::find_candidates(&scope, &case.query, &case.globs)?;
            examples.find.push(example(&scope, &table, &case.files, &group));
        }
        replay.play(case, |scope, moment| {
            if moment.search.is_none() {
                let table = rank::next_candidates(
                    scope,
                    &NextRequest { asker: moment.asker.clone(), ..NextRequest::default() },
                );
                examples.next.push(example(scope, &table, std::slice::from_ref(moment.wanted), group));
            }
            Ok(())
        })?;
        on_done();
    }
    // Every other line is asked with no history, and the number of cases decides which.
    let scopes = [replay.scope(), replay.content_scope()].into_iter().cycle().skip(cases.len());
    for (line, scope) in UNANSWERABLE.lines().zip(scopes) {
        examples.find.push(example(&scope, &rank::find_candidates(&scope, line, &[])?, &[], "unanswerable"));
    }
    Ok(examples)
}

fn example<F: Feature>(scope: &Scope, table: &Table<F>, wanted: &[RelPath], group: &str) -> Example {
    let rights = table.files.iter().map(|&file| wanted.contains(&scope.index.file(file).path)).collect();
    Example {
        group: group.to_owned(),
        rows: table.rows().flatten().copied().collect(),
        rights,
        kind: table.kind(),
        wanted: wanted.len(),
    }
}
