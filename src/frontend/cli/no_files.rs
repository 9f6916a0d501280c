//! Tells the user of `find` or `uses` when `-g` or `-t` is why nothing was found.

use anyhow::Result;

use super::{Outcome, warn};
use crate::frontend::grep::{self, Options};
use crate::workspace::location::Location;

/// Passes `outcome` on.
pub fn explain(outcome: Outcome, globs: Vec<String>, types: Vec<String>, location: &Location) -> Result<Outcome> {
    // Unlike those of `grep`, these globs start at the root.
    let at_root = Location { cwd: location.root.clone(), ..location.clone() };
    let options = Options { globs, types, ..Options::default() };
    if outcome == Outcome::NothingFound && grep::leaves_no_file(&at_root, &options)? {
        warn("no files were searched: the glob or type leaves none; a glob starts at the workspace's root");
    }
    Ok(outcome)
}
