//! Takes in the events that a client has vetted and left in the state folder.

use std::fs::{self, File};
use std::io::BufReader;

use anyhow::{Context, Result, ensure};

use crate::base::clock;
use crate::engine::repository::Repository;
use crate::protocol::{Merged, SPOOL_PREFIX};

pub fn from_spool(repository: &Repository, spool: &str) -> Result<Merged> {
    ensure!(spool.starts_with(SPOOL_PREFIX) && !spool.contains('/'), "{spool:?} is not a file of events to merge");
    let path = repository.state_dir.join(spool);
    let file = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
    // At once, so that a client that is killed leaves no copy for `forget` to miss.
    fs::remove_file(&path)?;
    let events = serde_json::Deserializer::from_reader(BufReader::new(file)).into_iter();
    repository.recorder()?.merge(events.collect::<Result<_, _>>()?, clock::now())
}
