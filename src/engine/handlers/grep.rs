//! Chooses the files that a `grep` has to search, and their order. The client does the searching.

use std::time::Duration;

use anyhow::Result;

use crate::base::rel_path::RelPath;
use crate::base::text::secrets;
use crate::engine::bulk;
use crate::engine::snapshot::Draws;
use crate::engine::tree::WorkTree;
use crate::index::gram_query::GramQuery;
use crate::memory::event::{EventKind, clean_name};
use crate::protocol::{Bulk, GrepRequest, MAX_QUERY_BYTES};
use crate::{rank, workspace};

/// `grep` can do without the index, at the cost of a walk, so it waits less than other requests.
pub const PATIENCE: Duration = Duration::from_millis(200);

type Listed = (RelPath, Option<Bulk>);

/// The files, and what has been kept out of them.
pub fn files(tree: &WorkTree, request: &GrepRequest) -> Result<(Vec<Listed>, Vec<String>)> {
    let snapshot = tree.catch_up(PATIENCE, Draws::OnMemory)?;
    let (index, mut shortfall) = (&snapshot.files.index, snapshot.files.shortfall.clone());
    let mut unlisted = snapshot.files.gaps.unlisted.clone();
    let mut paths: Vec<RelPath> = match &request.filter {
        _ if !snapshot.is_fresh => {
            let listing = workspace::list(&tree.root, tree.repository.max_files)?;
            (shortfall, unlisted) = (listing.shortfall, listing.gaps.unlisted);
            listing.files.into_iter().map(|(path, _)| path).collect()
        }
        Some(regex) => index.to_search(&GramQuery::from_regex(regex)).map(|(_, file)| file.path.clone()).collect(),
        None => index.files().map(|(_, file)| file.path.clone()).collect(),
    };
    if !request.within.is_empty() {
        paths.retain(|path| request.within.iter().any(|folder| path.is_within(folder.as_str())));
    }
    let cue = rank::cue_of(secrets::start_of(&request.text, MAX_QUERY_BYTES), index);
    let session = clean_name(request.asker.session.as_deref());
    let paths = rank::favourites_first(&snapshot.scope(), paths, cue.as_ref(), session.as_deref());
    let with_kind = |path: RelPath| {
        let kind = bulk::of(index.role_at(&path));
        (path, kind)
    };
    let files = paths.into_iter().map(with_kind).collect();
    // Damage to the memory costs no match, only their order, so it needs a repair and no word.
    let _ = tree.check_memory(&snapshot.network);
    drop(snapshot);
    if request.asker.learn
        && let Some(cue) = cue
    {
        tree.log(&request.asker, EventKind::Grep(cue));
    }
    let gap = unlisted.gap_within(&request.within).map(|gap| gap.to_string());
    Ok((files, shortfall.into_iter().chain(gap).collect()))
}
