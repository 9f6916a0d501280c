//! `brainbox map`: a short overview of the repository.

use std::io::{self, Write};

use anyhow::Result;

use super::{Outcome, warn};
use crate::frontend::agents::hook::wording;
use crate::frontend::folder::Folder;
use crate::workspace::location::Location;

#[derive(clap::Args)]
pub struct Args {
    /// Add the files that this session's task has used
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let map = Folder::new(location).map(args.session)?;
    map.note.iter().for_each(|note| warn(note));
    if map.files == 0 {
        warn(&format!("there are no files in {}", location.root.display()));
        return Ok(Outcome::NothingFound);
    }
    write!(io::stdout(), "{}", wording::map(&map, location))?;
    Ok(Outcome::Done)
}
