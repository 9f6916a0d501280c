//! `brainbox pin` and `unpin`: keep what is known of a file from fading, or let it.

use std::path::PathBuf;

use anyhow::Result;

use super::Outcome;
use crate::frontend::folder::Folder;
use crate::protocol::{Report, ReportKind};
use crate::workspace::location::Location;

#[derive(clap::Args)]
pub struct Args {
    /// The file
    path: PathBuf,
}

pub fn pin(args: Args, location: &Location) -> Result<Outcome> {
    record(ReportKind::Pin { path: location.name_of_file(&args.path)?, pinned: true }, location)
}

/// The file may have been deleted since it was pinned.
pub fn unpin(args: Args, location: &Location) -> Result<Outcome> {
    record(ReportKind::Pin { path: location.name_of(&args.path)?, pinned: false }, location)
}

fn record(kind: ReportKind, location: &Location) -> Result<Outcome> {
    Folder::new(location).record(vec![Report { session: None, agent: None, time: None, kind }])?;
    Ok(Outcome::Done)
}
