//! `brainbox map`: a short overview of the repository.

use std::io::{self, Write};

use anyhow::{Result, bail};

use super::{Outcome, warn};
use crate::agents::hook::wording;
use crate::client::Client;
use crate::location::Location;
use crate::protocol::{Reply, Request};

#[derive(clap::Args)]
pub struct Args {
    /// Add the files that this session's task has used
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub fn run(args: Args, location: &Location) -> Result<Outcome> {
    let Reply::Map(map) = Client::new(location).request(Request::Map { session: args.session })? else {
        bail!("the daemon gave no map");
    };
    map.note.iter().for_each(|note| warn(note));
    write!(io::stdout(), "{}", wording::map(&map, location))?;
    Ok(if map.files == 0 { Outcome::NothingFound } else { Outcome::Done })
}
