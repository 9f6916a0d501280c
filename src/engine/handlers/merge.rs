//! Takes in the events that a client has vetted and left in the state folder.

use std::fs::{self, File};
use std::io::BufReader;

use anyhow::{Context, Result, ensure};

use crate::engine::{Shared, now};
use crate::protocol::{Merged, SPOOL_PREFIX};

impl Shared {
    pub fn merge(&self, spool: &str) -> Result<Merged> {
        ensure!(spool.starts_with(SPOOL_PREFIX) && !spool.contains('/'), "{spool:?} is not a file of events to merge");
        let path = self.state_dir.join(spool);
        let file = File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
        // At once, so that a client that is killed leaves no copy for `forget` to miss.
        fs::remove_file(&path)?;
        let events = serde_json::Deserializer::from_reader(BufReader::new(file)).into_iter();
        self.memory()?.merge(events.collect::<Result<_, _>>()?, now())
    }
}
