//! `uses`: complete without an index, at the cost of a scan. It teaches the memory nothing.

use anyhow::Result;

use super::grep::PATIENCE;
use crate::engine::snapshot::Draws;
use crate::engine::tree::WorkTree;
use crate::protocol::uses::{Uses, UsesRequest};
use crate::rank::uses::{uses, uses_among};
use crate::workspace;

pub fn handle(tree: &WorkTree, request: &UsesRequest) -> Result<Uses> {
    let snapshot = tree.catch_up(PATIENCE, Draws::ContentAlone)?;
    let (answer, shortfall) = if snapshot.is_fresh {
        (uses(&snapshot.scope(), request)?, snapshot.files.shortfall.clone())
    } else {
        let listing = workspace::list(&tree.root, tree.repository.max_files)?;
        let paths = listing.files.into_iter().map(|(path, _)| path).collect();
        (uses_among(&snapshot.scope(), request, paths)?, listing.shortfall)
    };
    let note = answer.note.into_iter().chain(shortfall).reduce(|first, second| format!("{first}; {second}"));
    Ok(Uses { note, ..answer })
}
